"""The program's errors, with its messages."""


class Error(Exception):
    """The input is unusable. `path` is the file at fault, or empty."""

    def __init__(self, message: str, path: str = "") -> None:
        super().__init__(message)
        self.path = path


class FileError(Error, OSError):
    """Reading or writing failed, and may succeed later."""


class UsageError(Error, ValueError):
    """The request is wrong, whatever the files hold."""
