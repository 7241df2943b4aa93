"""Notes say what was done to the input, and why. They are warnings, unless a caller collects them."""

import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from ssnkit.errors import counted, examples

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_collected: ContextVar[list[tuple[str, str]] | None] = ContextVar("collected", default=None)

ANNOUNCEMENT = "ssnkit: "
"""Starts a line of a notebook's stderr that `ssnkit run` repeats on the terminal."""


class InputNote(UserWarning):
    """Something was done to the input, where only one treatment was sensible."""


def note(what: str, why: str = "") -> None:
    collected = _collected.get()
    if collected is None:
        warnings.warn(f"{what} {why}".strip(), InputNote, stacklevel=3)
    else:
        collected.append((what, why))


def note_dropped(names: Collection, noun: str, why: str) -> None:
    if len(names):
        note(f"Left out {counted(len(names), noun)}: {examples(names)}.", why)


@contextmanager
def collecting() -> Iterator[list[tuple[str, str]]]:
    """Yield a list that receives each note as (what, why), in place of its warning."""
    notes: list[tuple[str, str]] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)


def quietly(function: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
    """Call without notes: for reruns and simulations, whose input is not the user's."""
    with collecting():
        return function(*arguments, **options)
