"""The model path: the model points at words of the message, and code works out what they are worth."""
