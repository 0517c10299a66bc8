"""Help, language, and hand-overs to a person."""
