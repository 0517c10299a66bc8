"""What an action declares, and the shared code that recognises it and fills its arguments."""
