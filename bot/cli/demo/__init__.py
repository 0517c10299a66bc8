"""`hesabu demo`: the real bot on a throwaway book."""
