"""Reports, officers' lists, the daily digest, and closing a period."""
