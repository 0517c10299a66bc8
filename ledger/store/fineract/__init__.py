"""What ties this book to the lender's Fineract: its names, its loans, and what it holds of each receipt."""
