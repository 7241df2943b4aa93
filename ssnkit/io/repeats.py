"""Merge the rows that a sample table has for one sample, such as the GDC's row for each diagnosis and treatment."""

from collections.abc import Collection, Mapping

import pandas as pd

from ssnkit.errors import InputError, counted, examples
from ssnkit.io.labels import as_labels, match_labels, narrow
from ssnkit.io.outcomes import is_follow_up
from ssnkit.notes import note, note_dropped, quietly


def one_row_per_name(
    table: pd.DataFrame, key: str, needed: Collection[str] | None, keep: Mapping[str, object]
) -> pd.DataFrame:
    """Merge the rows that meet `keep`. A column in which they disagree is left out, or is an error if it is needed."""
    table = _meeting(_longest_follow_up(table), keep)
    if table.index.is_unique:
        return table
    rows = table.groupby(level=0, sort=False)
    differ = rows.nunique() > 1
    disputed = list(table.columns[differ.any()])
    merged = rows.first().drop(columns=disputed)
    if needed is None:  # if nothing is left to tell the samples apart, these are hardly their names
        needed = [] if (merged.nunique() > 1).any() else disputed
    for name in disputed:
        if name in needed:
            raise InputError(
                f"Some samples have several rows, which differ in {name}: {examples(differ.index[differ[name]])}. "
                f"Leave one row for each (a study's keep chooses rows), or check that {key} holds the sample names."
            )
    repeated = table.index[table.index.duplicated()].unique()
    note(f"Merged the repeated rows of {examples(repeated)}.", "A value that only some of the rows give counts.")
    note_dropped(disputed, "column", "A sample's rows disagree in them.")
    return merged


def _longest_follow_up(table: pd.DataFrame) -> pd.DataFrame:
    """The last contact is the patient's, whichever diagnosis or visit it is listed with."""
    for name in filter(is_follow_up, table.columns):
        days = pd.to_numeric(table[name].map(narrow, na_action="ignore"), errors="coerce")
        if days.count() < table[name].count():  # text has no longest, so it must agree like any other column
            continue
        if len(several := days.groupby(level=0, sort=False).nunique().loc[lambda n: n > 1]):
            note(f"Took the longest {name} of {examples(several.index)}.", "Their rows give several.")
        by_length = table[name].iloc[days.reset_index(drop=True).sort_values().index]
        table = table.assign(**{name: by_length.groupby(level=0).last().reindex(table.index)})
    return table


def _meeting(table: pd.DataFrame, keep: Mapping[str, object]) -> pd.DataFrame:
    """Return the rows that meet `keep`. A sample without any retains one row, for which it is left out later."""
    if not keep:
        return table
    meets = pd.Series(True, index=table.index)
    for name, wanted in keep.items():
        column = quietly(as_labels, table[name])
        meets &= column.isin(match_labels(wanted, column)).to_numpy()
    served = meets.groupby(level=0).transform("any")
    if len(others := table.index[served & ~meets]):
        what = f"Left out {counted(len(others), 'repeated row')}, of {examples(others.unique())}."
        note(what, f"They do not meet keep in {examples(keep)}.")
    return table[meets | (~served & ~table.index.duplicated())]
