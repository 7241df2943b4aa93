"""The error for bad input, and the wording that messages share."""

import warnings
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from itertools import islice
from typing import Any

_quiet = ContextVar("quiet", default=False)


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the way out."""


def examples(names: Iterable[object], limit: int = 5) -> str:
    """List the first few names, and say how many more there are."""
    names = list(names)
    shown = ", ".join(str(name) for name in islice(names, limit))
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def warn(message: str) -> None:
    """Say what was done to the input, where only one treatment was sensible."""
    if not _quiet.get():
        warnings.warn(message, UserWarning, stacklevel=3)


def quietly(function: Callable, *arguments: Any, **options: Any) -> Any:
    """Call without `warn`: for reruns and simulations, whose input is not the user's."""
    token = _quiet.set(True)
    try:
        return function(*arguments, **options)
    finally:
        _quiet.reset(token)
