"""Puts a refusal at the user's line."""

from pathlib import Path

from simulator.errors import LoadError
from simulator.frontends.user_code import where_raised


def located(error: LoadError, cause: BaseException, source: Path) -> LoadError:
    """The line is that from which the cause came, unless the error has a place."""
    if error.file:
        return error
    where = where_raised(cause, source)
    return type(error)(error.message, *((where.file, where.line) if where else (str(source),)))
