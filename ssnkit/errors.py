"""The error for bad input, and the wording that messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the way out."""


def examples(names: Iterable[object], limit: int = 5) -> str:
    """List the first few names, and say how many more there are."""
    names = list(names)
    shown = ", ".join(str(name) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def joined(names: Iterable[object], word: str = "and") -> str:
    """Name all, as in "age, sex and batch"."""
    *first, last = [*map(str, names)] or [""]
    return f"{', '.join(first)} {word} {last}" if first else last


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def did_you_mean(name: object, known: Iterable[object], *, cutoff: float = 0.6) -> str:
    """Return a sentence, with a space before it, that names the nearest known name; nothing if none is near."""
    by_lower = {str(option).lower(): option for option in known}
    close = get_close_matches(str(name).lower(), by_lower, n=1, cutoff=cutoff)
    return f" Did you mean {by_lower[close[0]]!r}?" if close else ""
