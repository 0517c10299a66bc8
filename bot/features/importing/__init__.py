"""Moving a lender's spreadsheet into the book, and taking the book live."""
