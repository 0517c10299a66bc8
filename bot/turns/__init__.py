"""Processing a message, from the inbox to its one commit."""
