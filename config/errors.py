"""The one error that is meant for a person's eyes."""


class UserError(Exception):
    """Something that whoever runs the program can put right. The message names the cause, and no traceback is shown."""
