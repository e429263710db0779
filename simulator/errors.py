"""The one exception that users are meant to see."""


class LoadError(Exception):
    """The target cannot start. `file` and `line` point into the user's source, where there is such a place."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message, file, line)
        self.message, self.file, self.line = message, file, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.message}" if place else self.message
