"""Work that the clock starts. A chore must be safe to run again, and on several machines at once."""
