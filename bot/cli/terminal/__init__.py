"""The terminal channel, for people and for programs."""
