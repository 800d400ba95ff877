"""The one exception that blames the caller's input."""


class InputError(ValueError):
    """Bad input. The message names the argument, or the file and row, and the rule that it breaks."""
