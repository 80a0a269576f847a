"""The error that users see."""

from os import PathLike


class InputError(Exception):
    """Input that cannot be used, with its file, the place in it and the cause.

    >>> str(InputError("turn-1.vlog", "a move has too few fields", "step 12"))
    'turn-1.vlog, step 12: a move has too few fields'
    """

    def __init__(self, file: str | PathLike[str], cause: str, place: str = "") -> None:
        super().__init__(file, cause, place)
        self.file = str(file)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        return f"{self.file}, {self.place}: {self.cause}" if self.place else f"{self.file}: {self.cause}"


def printable(line: str) -> str:
    """Keeps a log's text from starting new lines or steering the terminal."""
    return line if line.isprintable() else "".join(mark if mark.isprintable() else " " for mark in line)
