"""Warnings that say what was done to the input, and why. A study collects them into its account."""

import warnings
from collections.abc import Collection

from ssnkit.errors import examples


class InputNote(UserWarning):
    """Its two arguments are what was done, and why."""

    def __str__(self) -> str:
        return " ".join(self.args).strip()


def note(what: str, why: str = "") -> None:
    warnings.warn(InputNote(what, why), stacklevel=3)


def note_dropped(names: Collection, noun: str, why: str) -> None:
    if len(names):
        note(f"Left out {count(len(names), noun)}: {examples(names)}.", why)


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
