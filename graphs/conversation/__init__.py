"""A person's conversation: one LangGraph thread, which reads a message and ends with commands."""
