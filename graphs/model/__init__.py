"""Reading with a model. It quotes words of the message, and code turns them into values."""
