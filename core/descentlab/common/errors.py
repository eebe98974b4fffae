"""The errors that users meet. Each message is a sentence that names the cause."""


class InputError(ValueError):
    """Something that the user gave cannot be used."""


class DataError(InputError):
    """A file, table or array cannot be used."""


class OptionError(InputError):
    """A setting is out of range, unknown, or does not suit the problem."""


class DataWarning(UserWarning):
    """A result rests on an assumption, such as a value that was filled in or a category that training never saw."""
