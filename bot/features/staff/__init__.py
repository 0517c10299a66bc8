"""Access: staff, invites, API keys, sign-in, freezing and changes of phone number."""
