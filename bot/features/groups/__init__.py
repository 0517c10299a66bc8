"""Groups: meetings, attendance, split payments, meeting days and holidays."""
