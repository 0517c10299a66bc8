"""A message's way from the inbox to its one commit."""
