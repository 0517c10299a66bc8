"""The error whose message is shown to the user."""


class UserError(Exception):
    """Something that whoever runs the program can put right. The message names the cause, and no traceback is shown."""
