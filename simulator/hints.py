"""Help for a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches


def did_you_mean(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A clause to end an error message with."""
    by_lower_case = {name.lower(): name for name in known}
    if near := get_close_matches(word.lower(), by_lower_case, n=1):
        return f"; did you mean {by_lower_case[near[0]]!r}?"
    return f"; {otherwise}" if otherwise else ""
