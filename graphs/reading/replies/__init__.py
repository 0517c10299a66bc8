"""Reading an answer, a correction, or a yes or no."""
