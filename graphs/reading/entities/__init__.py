"""Finding sums, dates, names, phones, receipts and QR codes in a message."""
