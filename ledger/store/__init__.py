"""Storage. A function that reads takes any `Reader`; one that writes takes the transaction's `Connection`."""
