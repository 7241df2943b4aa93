"""The names of people in a cohort's account, which a shared page must leave out."""

import re
from collections.abc import Collection, Iterable, Iterator

import pandas as pd

from ssnkit.io.clinical import is_feature
from ssnkit.io.matching import PATIENT_COLUMN, match_samples
from ssnkit.io.numbers import mostly_text

LEFT_OUT = re.compile(r"Left out [\d,]+ (?:\w+ )?(sample|row|column|line)s?: (.+?)(?: and [\d,]+ more)?\.")
"""As `note_dropped` words it."""


def possible_names(tables: Iterable[pd.DataFrame | None], sheets: Iterable[pd.DataFrame], blocks: str | None) -> set:
    """The samples of the expression tables, and whatever tells the people of a sample table apart."""
    samples = {str(name) for table in tables if table is not None for name in table.index}
    unpadded = {name.lstrip("0") for name in samples}
    names = set(samples)
    for label, column in (item for cells in sheets for item in cells.items()):
        values = [str(value) for value in column.dropna().unique()]
        named = label == blocks or PATIENT_COLUMN.fullmatch(str(label))
        distinct = 2 * len(values) > max(column.count(), 4)
        # Ages are distinct too, so numbers count only if some sample goes by one of them.
        if named or (distinct and (mostly_text(values[:50]) or any(own.lstrip("0") in unpadded for own in values))):
            names.update(values)
        elif len(values) > 2 and mostly_text(values[:50]):  # with several rows each, people are not distinct
            names.update(match_samples(samples, values, per_patient=True).values())
    return names


def mentioned(names: Iterable[str], account: pd.DataFrame, headings: Collection[str]) -> list[str]:
    text = " ".join(account.to_numpy().ravel())
    return sorted(name for name in {*names, *_left_out(account["what"], headings)} if name and name in text)


def _left_out(notes: Iterable[str], headings: Collection[str]) -> Iterator[str]:
    """Whoever was left out while the files were read is in no table.

    A row or a column may have been a sample too. Plain words, such as "gene", must stay readable all over the page.
    """
    for found in filter(None, map(LEFT_OUT.fullmatch, notes)):
        for name in found[2].split(", "):
            if found[1] == "sample" or (re.search(r"\d", name) and not is_feature(name) and name not in headings):
                yield name
