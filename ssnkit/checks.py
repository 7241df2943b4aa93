"""Checks at the library's boundary: labelled tables come in, clean ones go on."""

import re
from collections.abc import Collection, Hashable, Iterable
from typing import Protocol, TypeAlias

import numpy as np
import pandas as pd

from ssnkit.errors import InputError, examples
from ssnkit.notes import note

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
MEMORY_LIMIT = 4 * 2**30
"""The largest single result, in bytes, that the library agrees to build in memory."""


class AnnDataLike(Protocol):
    """What the kit needs of AnnData, which is an optional package."""

    @property
    def shape(self) -> tuple[int, int]: ...

    def to_df(self) -> pd.DataFrame: ...


Table: TypeAlias = pd.DataFrame | np.ndarray | AnnDataLike
"""Samples x features."""


def as_table(data: Table, what: str = "genes") -> pd.DataFrame:
    """Return a DataFrame, array or AnnData as a finite float table of samples x features with unique labels."""
    if hasattr(data, "to_df"):
        require_fit(data.shape[0] * data.shape[1], f"The dense table of {what}", "Choose fewer features first.")
        data = data.to_df()
    if isinstance(data, np.ndarray) and data.ndim == 2:
        data = pd.DataFrame(data)
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"{what} must be a DataFrame, a 2-d array or AnnData with samples in rows, not {type(data)}.")
    if data.empty:
        raise InputError(f"The table of {what} is empty: {data.shape[0]} samples x {data.shape[1]} columns.")
    require_unique(data.index, f"samples of the {what}")
    require_unique(data.columns, what)
    text = [kind for kind in set(data.dtypes) if not pd.api.types.is_numeric_dtype(kind)]
    if text:
        names = examples(data.columns[data.dtypes.isin(text)])
        raise InputError(f"These columns of the {what} are not numeric: {names}. Drop them, or make them the index.")
    values = data.to_numpy(dtype=float, na_value=np.nan)
    finite = np.isfinite(values)
    if not finite.all():
        row, column = np.argwhere(~finite)[0]
        raise InputError(
            f"The {what} have {(~finite).sum():,} missing or infinite values, the first for {data.columns[column]} "
            f"in sample {data.index[row]}. Drop those columns (table.dropna(axis=1)) or impute them."
        )
    table = pd.DataFrame(values, index=data.index, columns=data.columns, copy=False)
    table.attrs = data.attrs
    return table


def require_unique(labels: pd.Index, what: str) -> None:
    if labels.has_duplicates:
        names = examples(labels[labels.duplicated()].unique())
        raise InputError(f"Some {what} are repeated: {names}. Keep one of each, or average them.")


def require_printable(names: Iterable[object]) -> None:
    """Figures and GraphML are XML, which cannot hold most control characters."""
    if odd := [repr(name) for name in names if isinstance(name, str) and _CONTROL.search(name)]:
        raise InputError(f"Some names hold an invisible control character: {examples(odd)}. Remove it.")


def require_fit(n_values: float, what: str, instead: str) -> None:
    """Refuse a result of so many floats that it would not fit in a laptop's memory."""
    if 8 * n_values > MEMORY_LIMIT:
        size = f"{8 * n_values / 2**30:,.1f} GiB"
        raise InputError(f"{what} would take {size}, and the limit is {MEMORY_LIMIT / 2**30:g} GiB. {instead}")


def require_choice(value: object, choices: tuple[object, ...], name: str) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def require_columns(table: pd.DataFrame, columns: list[str], what: str) -> None:
    if not isinstance(table, pd.DataFrame) or not set(columns) <= set(table.columns):
        found = examples(table.columns, 8) if isinstance(table, pd.DataFrame) else type(table).__name__
        raise InputError(f"{what} must be a table with the columns {', '.join(columns)}; found {found}.")


def positions(labels: pd.Index, names: Collection[Hashable], what: str) -> np.ndarray:
    """Return where each of `names` stands in `labels`; all must be there."""
    wanted = pd.Index(names, tupleize_cols=False)
    found = labels.get_indexer(wanted)
    if (found < 0).any():
        raise InputError(f"Unknown {what}: {examples(wanted[found < 0].unique())}. Known are {examples(labels)}.")
    return found


def drop_flat(table: pd.DataFrame, what: str = "genes", *, leave_one_out: bool = False) -> pd.DataFrame:
    """Drop constant columns; with `leave_one_out`, also those that are constant once one sample is left out."""
    values = table.to_numpy()
    low, high = values.min(axis=0), values.max(axis=0)
    rounding = 1e-13 * np.maximum(np.abs(low), np.abs(high))
    flat = high - low <= rounding
    if flat.any():
        note(f"Dropped constant {what}: {examples(table.columns[flat])}.")
    if leave_one_out:
        # Past this share, rounding error swamps the variance that is left without the outlying sample.
        near = np.maximum(rounding, 1e-5 * (high - low))
        others = np.minimum((values > low + near).sum(axis=0), (values < high - near).sum(axis=0))
        lone = (others <= 1) & ~flat
        if lone.any():
            note(f"Dropped {what} that vary in one sample only: {examples(table.columns[lone])}.")
        flat |= lone
    if flat.all():
        raise InputError(f"None of the {what} varies between samples. Check that samples are in rows.")
    return table.loc[:, ~flat] if flat.any() else table


def usable_genes(genes: Table, what: str = "genes", *, leave_one_out: bool = True) -> pd.DataFrame:
    """Check a table from which correlation networks are to be built."""
    table = as_table(genes, what)
    if len(table) < 4:
        raise InputError(f"Networks need at least 4 samples; the {what} have {len(table)}. Are samples in rows?")
    return drop_flat(table, what, leave_one_out=leave_one_out)


def shared_samples(first: pd.Index, second: pd.Index, names: tuple[str, str]) -> pd.Index:
    """Return the samples on both sides, in the order of the first, and warn of any on one side only."""
    shared = first[first.isin(second)]
    if shared.empty:
        raise InputError(
            f"The {names[0]} and the {names[1]} have no samples in common: {examples(first, 3)} against "
            f"{examples(second, 3)}. Samples must be in rows, under the same names."
        )
    for labels, name, other in ((first, *names), (second, *names[::-1])):
        if len(labels) > len(shared):
            note(f"Left out samples of the {name} that the {other} lack: {examples(labels[~labels.isin(shared)])}.")
    return shared


def require_share(value: float, name: str) -> float:
    if not 0 < value <= 1:
        raise InputError(f"{name} must be above 0 and at most 1, not {value}.")
    return value
