"""The names of people in a cohort's account, which a shared page must leave out."""

from collections.abc import Iterable

import pandas as pd

from ssnkit.io.matching import PATIENT_COLUMN
from ssnkit.io.numbers import mostly_text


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
    return names


def mentioned(names: Iterable[str], account: pd.DataFrame) -> list[str]:
    text = " ".join(account.to_numpy().ravel())
    return sorted(name for name in names if name and name in text)
