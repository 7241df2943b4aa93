"""The read counts behind a table. Log-CPM values carry their library sizes, so their counts can be had back."""

import json

import numpy as np
import pandas as pd

LIBRARIES = "libraries"
"""The key in `.attrs`. Its value is JSON text, which pandas copies, compares and saves at no cost."""
FEWEST_GENES, FEWEST_WITHOUT_SIZES = 200, 20
"""Among few genes, the median follows their own co-expression. It is still better than no library size at all."""


def logged(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.log2(counts / sizes * 1e6 + 1)


def note_libraries(table: pd.DataFrame, counts: np.ndarray, sizes: np.ndarray) -> None:
    both = np.column_stack([sizes, _depths(counts, sizes, FEWEST_GENES)]).tolist()
    samples = dict(zip(map(str, table.index), both, strict=True))
    table.attrs[LIBRARIES] = json.dumps({"whole": _whole_share(counts) > 0.5, "samples": samples})


def counts_of(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the counts and each sample's depth, if the table holds counts or came from `log_cpm`."""
    values = table.to_numpy()
    if values.min() < 0:
        return None
    if _are_counts(values):
        if values.shape[1] < FEWEST_WITHOUT_SIZES:
            return values, np.ones(len(values))
        return values, _depths(values, values.sum(axis=1) + 1, FEWEST_WITHOUT_SIZES)
    known = json.loads(table.attrs.get(LIBRARIES, '{"samples": {}}'))
    found = [known["samples"].get(str(name)) for name in table.index]
    if None in found or values.max() > np.log2(1e6 + 1):
        return None
    sizes, depths = np.transpose(found)
    counts = (np.exp2(values) - 1) * sizes[:, None] / 1e6
    # pandas keeps the note through arithmetic, after which it is no longer true.
    return None if known["whole"] and _whole_share(counts) < 0.1 else (counts, depths)


def _are_counts(values: np.ndarray) -> bool:
    """Counts are whole; and unlike rounded logarithms, they vary at least as much as Poisson's."""
    if (values[0] % 1).any() or (values % 1).any():
        return False
    return bool(np.median(values.var(axis=0) - 0.9 * values.mean(axis=0)) > 0)


def _whole_share(counts: np.ndarray) -> float:
    some = counts[:, :: 1 + counts.shape[1] // 200]
    some = some[some > 0]
    return float((np.abs(some - np.rint(some)) < 1e-3).sum() / max(len(some), 1))


def _depths(counts: np.ndarray, sizes: np.ndarray, fewest: int) -> np.ndarray:
    """Library sizes as the median gene sees them (Anders and Huber 2010).

    A few genes can take much of a library. Where they vary, every other gene's CPM moves against them.
    """
    counted = counts[:, (counts >= 10).mean(axis=0) > 0.75]
    if counted.shape[1] < fewest:
        return sizes
    rates = np.log((counted + 0.5) / sizes[:, None])
    return sizes * np.exp(np.median(rates - rates.mean(axis=0), axis=1))
