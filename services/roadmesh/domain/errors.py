"""The errors that users are meant to read."""


class InputError(Exception):
    """A file, option or setting is at fault. The message names it and the cause, and says what to do."""


class DeniedError(InputError):
    """The caller may not do this."""


class NotFoundError(InputError):
    """What was named does not exist, or the caller may not know that it does."""


class UnavailableError(Exception):
    """Something that the work depends on has failed. The input is sound, so the work can be tried again."""
