"""The one error that callers are expected to handle."""


class InputError(ValueError):
    """A file, text, score or setting that cannot be used. The message says what to change."""


class AmbiguityError(InputError):
    """Input that has more than one reading. The message names the setting that picks one."""
