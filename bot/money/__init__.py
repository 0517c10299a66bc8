"""What the gateways' word does to the book: payouts settled, money booked, suspense, and statements."""
