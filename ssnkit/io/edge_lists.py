"""Lists of weighted edges, such as PANDA's motif and interaction tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.errors import InputError, examples
from ssnkit.io.files import reading
from ssnkit.io.numbers import NUMBER, mostly_text, to_numbers
from ssnkit.io.tables import read_cells


def read_edges(path: str | Path, *, decimal: str | None = None) -> pd.DataFrame:
    r"""Read a list of weighted edges, such as PANDA's motif or interaction table.

    Parameters
    ----------
    path
        A table of three columns, with or without a header: two names and a weight.
    decimal
        The decimal mark, "." or ",". It settles numbers such as 1,234, and is needed only for those.

    Returns
    -------
    DataFrame
        A row for each edge: the names `source` and `target`, and the `weight`.

    Examples
    --------
    >>> from pathlib import Path
    >>> from ssnkit import io
    >>> _ = Path("motif.tsv").write_text("TP53\tMDM2\t1\nMYC\tCDK4\t0.5\n")
    >>> io.read_edges("motif.tsv").to_numpy().tolist()
    [['TP53', 'MDM2', 1.0], ['MYC', 'CDK4', 0.5]]
    """
    with reading(path) as file:
        cells = read_cells(file)
        if cells.shape[1] != 3:
            raise InputError(f"It must have three columns (two names and a weight), not: {examples(cells.columns)}.")
        if NUMBER.fullmatch(cells.columns[2]):  # the first edge, not a header
            cells = pd.DataFrame(np.vstack([cells.columns, cells.to_numpy(dtype=object)]))
        cells = cells.set_axis(["source", "target", "weight"], axis=1)
        if (gaps := (cells == "").any(axis=1)).any():
            row = ", ".join(cells[gaps].iloc[0])
            raise InputError(f"The row {row!r} lacks a name or a weight. Complete it, or remove it if it is no edge.")
        if mostly_text(list(cells.weight[:100])):
            raise InputError("Its third column must hold the weights, after the two names.")
        weights = to_numbers(cells[["weight"]].set_axis(cells.source + " / " + cells.target), decimal)
        if (unfit := ~np.isfinite(weights[:, 0])).any():
            row = ", ".join(cells[unfit].iloc[0])
            raise InputError(f"The row {row!r} has no finite weight. Correct it, or remove it if it is no edge.")
    return cells.assign(weight=weights[:, 0])
