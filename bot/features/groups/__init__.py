"""Groups: meetings, split payments and holidays."""
