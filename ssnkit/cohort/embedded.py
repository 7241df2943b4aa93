"""An expression table that is its own sample table, or shares columns with one."""

from collections.abc import Collection, Sequence

import pandas as pd

from ssnkit.cohort.options import CohortOptions, as_list
from ssnkit.errors import examples
from ssnkit.io.clinical import is_feature, is_stranger
from ssnkit.io.expression import fixed_orientation
from ssnkit.io.files import reading
from ssnkit.io.numbers import mostly_text
from ssnkit.io.tables import read_cells
from ssnkit.notes import note, note_dropped


def with_rows_as_sheet(options: CohortOptions) -> CohortOptions | None:
    """If `samples` names the expression file, and its samples are columns, give its clinical rows in its place."""
    sheets = as_list(options.samples)
    own = [isinstance(sheet, str) and isinstance(options.genes, str) and sheet == options.genes for sheet in sheets]
    if not any(own) or options.orientation == "samples_in_rows":
        return None
    with reading(str(options.genes)) as file:
        if fixed_orientation(file):
            return None
        cells = read_cells(file)
    rows = cells.iloc[:, 1:].set_axis(cells.iloc[:, 0].tolist())
    labels = any(mostly_text(row) for row in rows.head(100).to_numpy().tolist())
    if options.orientation == "auto" and not labels and _known(rows.index) <= _known(rows.columns) + 0.3:
        return None
    asked = [options.group, options.blocks, *options.covariates, *options.keep]
    sheet = rows.loc[[name in asked or is_stranger(name) for name in rows.index]].T.rename_axis("sample")
    sheets[own.index(True)] = sheet
    return options.model_copy(update={"samples": sheets})


def without_clinical(
    table: pd.DataFrame, sheets: Sequence[pd.DataFrame], asked: Collection[str], *, own: bool
) -> pd.DataFrame:
    """Leave out the features that the study, or a sample table proper, takes for something known of the samples.

    `own` says that a sheet was made from the table's rows.
    """
    # Only among known genes does an unknown name say anything.
    known = _known(table.columns) > 0.5
    shared = {name for cells in sheets if known and not (own or _holds(cells, table)) for name in cells}
    named = {name for cells in sheets for name in cells if name in asked and not is_feature(name)}
    found = [name for name in table.columns if name in named or (name in shared and is_stranger(name))]
    note_dropped(found, "feature", "The sample table has them, so they describe the samples.")
    table = table.drop(columns=found) if found else table
    if known and (doubtful := _outer_strangers(table.columns)):
        why = "No gene is known by these names. If they describe the samples, remove them or name them as covariates."
        note(f"Kept as features: {examples(doubtful, 10)}.", why)
    return table


def without_features(cells: pd.DataFrame, table: pd.DataFrame, asked: Collection[str]) -> pd.DataFrame:
    """Return a sample table without the genes, if it is the expression table over again."""
    if not _holds(cells, table):
        return cells
    return cells.drop(columns=[n for n in cells if n in table.columns and n not in asked and not is_stranger(n)])


def _holds(cells: pd.DataFrame, table: pd.DataFrame) -> bool:
    return bool(table.columns.isin(cells.columns).all())


def _known(names: pd.Index) -> float:
    some = names[:: 1 + len(names) // 500]
    return sum(map(is_feature, some)) / max(len(some), 1)


def _outer_strangers(names: pd.Index) -> list[str]:
    """Clinical data are pasted before the genes, or after them."""
    found = []
    for side in (names, names[::-1]):
        found += side[: next(i for i, name in enumerate(side) if is_feature(name))].tolist()
    return list(filter(is_stranger, found))
