"""People, their chat accounts and their credentials."""
