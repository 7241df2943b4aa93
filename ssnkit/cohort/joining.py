"""Join tables of the same samples and different genes, such as lncRNAs and mRNAs."""

import numpy as np
import pandas as pd

from ssnkit.errors import InputError, counted, examples
from ssnkit.io.matching import match_samples
from ssnkit.io.transform import scale_of
from ssnkit.notes import note, note_dropped

SCALES = {"counts": "counts", "linear": "linear values such as TPM", "log": "logarithms", None: "an unclear scale"}


def join_genes(tables: dict[str, pd.DataFrame], transform: str) -> pd.DataFrame:
    """Return all genes of the samples that are in every table, under the first table's sample names."""
    tables = _same_samples(tables)
    _require_one_scale(tables, transform)
    joined, *later = tables.values()
    for table in later:
        joined = pd.concat([joined, _without_copies(table, joined)], axis=1)
    note(f"Joined {len(tables)} tables: {counted(len(joined), 'sample')}, {counted(joined.shape[1], 'feature')}.")
    return joined


def _same_samples(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    shared = next(iter(tables.values())).index
    matches = {}
    for name, table in tables.items():
        if table.index.has_duplicates:
            repeated = examples(table.index[table.index.duplicated()].unique())
            raise InputError(f"{name} repeats samples ({repeated}), so it cannot be joined. Keep one of each.")
        matches[name] = match_samples(shared, table.index)
        if not matches[name]:
            raise InputError(
                f"No sample of {name} ({examples(table.index, 3)}) is among those before it ({examples(shared, 3)}). "
                "A list under genes joins different genes of the same samples. Put further samples into one table."
            )
        shared = shared[shared.isin(matches[name])]
    aligned = {}
    for name, table in tables.items():
        rows = [matches[name][sample] for sample in shared]
        note_dropped(table.index.difference(rows, sort=False), "sample", f"They are in {name}, but not in every table.")
        aligned[name] = table.loc[rows].set_axis(shared)
    return aligned


def _require_one_scale(tables: dict[str, pd.DataFrame], transform: str) -> None:
    scales = {name: scale_of(table) for name, table in tables.items()}
    found = set(scales.values())
    if len(found) == 1 or found == {"counts", None}:  # rare genes may have only small counts
        return
    told = "; ".join(f"{name} holds {SCALES.get(scale, scale)}" for name, scale in scales.items())
    problem = f"Tables on different scales cannot be joined: {told}. Give the same measure in all, at best counts."
    if {"counts", "log"} <= found:
        raise InputError(problem)
    if transform == "auto":  # low TPM can pass for logarithms, and estimated counts for TPM
        raise InputError(f"{problem} If they are the same measure after all, set transform.")
    note(f"The joined tables seem to differ in scale: {told}.", f"They are taken alike, as transform is {transform}.")


def _without_copies(table: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """A gene that both tables list with the same values must not count twice."""
    again = table.columns.intersection(earlier.columns)
    copies = [name for name in again if np.array_equal(table[name], earlier[name], equal_nan=True)]
    note_dropped(copies, "repeated feature", "An earlier table has them with the same values.")
    return table.drop(columns=copies)
