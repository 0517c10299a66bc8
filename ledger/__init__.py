"""The rules of lending, with no I/O; and `store`, which keeps the book."""
