"""The read counts behind a table. Log-CPM values carry their library sizes, so their counts can be had back."""

import json

import numpy as np
import pandas as pd

LIBRARY_SIZES = "library_sizes"
"""The key in `.attrs`. Its value is JSON text, which pandas copies, compares and saves at no cost."""
FEWEST_GENES = 200
"""Among fewer well-counted genes, the median would follow their own co-expression."""


def logged(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.log2(counts / sizes * 1e6 + 1)


def unlogged(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return (np.exp2(values) - 1) * sizes / 1e6


def note_library_sizes(table: pd.DataFrame, counts: np.ndarray, sizes: np.ndarray) -> None:
    both = np.column_stack([sizes, _depths(counts, sizes)]).tolist()
    table.attrs[LIBRARY_SIZES] = json.dumps(dict(zip(map(str, table.index), both, strict=True)))


def library_sizes(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the samples' library sizes and depths, if the table came from `log_cpm` and can still be log-CPM."""
    known = json.loads(table.attrs.get(LIBRARY_SIZES, "{}"))
    found = [known.get(str(name)) for name in table.index]
    if None in found or table.min(axis=None) < 0 or table.max(axis=None) > np.log2(1e6 + 1):
        return None
    sizes, depths = np.transpose(found)
    return sizes, depths


def _depths(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Library sizes as the median gene sees them (Anders and Huber 2010).

    A few genes can take much of a library. Where they vary, every other gene's CPM moves against them.
    """
    counted = counts[:, (counts >= 10).mean(axis=0) > 0.75]
    if counted.shape[1] < FEWEST_GENES:
        return sizes
    rates = np.log((counted + 0.5) / sizes[:, None])
    shifts = np.median(rates - rates.mean(axis=0), axis=1)
    return sizes * np.exp(shifts)


def are_counts(table: pd.DataFrame) -> bool:
    """Counts are whole and not negative; and unlike rounded logarithms, they vary at least as much as Poisson's."""
    values = table.to_numpy()
    if (values[0] % 1).any() or values.min() < 0 or (values % 1).any():
        return False
    return bool(np.median(values.var(axis=0) - 0.9 * values.mean(axis=0)) > 0)
