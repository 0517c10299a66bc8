"""Money that comes in: payment requests, confirmations, suspense and bank statements."""
