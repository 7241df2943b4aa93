"""Small operations on the columns of a table of samples x features."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.checks import as_table
from ssnkit.errors import InputError
from ssnkit.kernels import kernel


def most_variable(genes: Any, n: int) -> pd.DataFrame:
    """Keep the n genes of highest standard deviation, highest first (all of them, if there are fewer)."""
    if n < 1:
        raise InputError(f"The number of genes to keep must be at least 1, not {n}.")
    table = as_table(genes)
    return table.iloc[:, np.argsort(-table.to_numpy().std(axis=0), kind="stable")[:n]]


def centred(values: np.ndarray) -> np.ndarray:
    once = values - values.mean(axis=0)
    once -= once.mean(axis=0)  # a large offset leaves rounding error in the first mean
    return once


def lengths(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("qi,qi->i", values, values))


def unit(values: np.ndarray) -> np.ndarray:
    """Centre each column and scale it to length 1, so that correlations are dot products."""
    values = centred(values)
    values /= lengths(values)
    return values


def residuals(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Remove from each column its projection on an orthonormal basis."""
    return values - basis @ (basis.T @ values)


def normal_scores(values: np.ndarray, tie_breaks: np.ndarray | None = None) -> np.ndarray:
    """Replace each column by Blom's normal scores of its ranks. Ties follow `tie_breaks`, else the row order."""
    n = len(values)
    order = np.argsort(values.T, axis=1) if tie_breaks is None else np.lexsort((tie_breaks.T, values.T), axis=1)
    scores = np.empty(order.shape)
    np.put_along_axis(scores, order, special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25)), axis=1)
    return scores.T


def residual_scores(table: pd.DataFrame, basis: np.ndarray, seed: int) -> np.ndarray:
    """Return the normal scores of each column's residuals from a basis that spans the constant."""
    values = centred(table.to_numpy())
    tied = (np.diff(np.sort(values, axis=0), axis=0) == 0).mean(axis=0)
    breaks = tie_breaks(table, seed) if tied.any() else None
    if basis.shape[1] > 1:
        if breaks is not None:
            # Regression would order tied values (zero counts, say) by the covariates, alike in every column.
            values[:, tied > 0.1] = normal_scores(values[:, tied > 0.1], breaks[:, tied > 0.1])
        values = residuals(values, basis)
    return normal_scores(values, breaks)


def tie_breaks(table: pd.DataFrame, seed: int) -> np.ndarray:
    """Random numbers that follow from the labels, so that the order of samples and genes does not matter."""
    rows, columns = (pd.util.hash_array(axis.astype(str).to_numpy(dtype=object)) for axis in table.axes)
    mixed = rows[:, None] * np.uint64(2 * seed + 3) + columns
    return pd.util.hash_array(mixed.ravel()).reshape(mixed.shape)


def span(columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis of the constant and these columns, of which some may be redundant."""
    directions, sizes, _ = np.linalg.svd(centred(columns), full_matrices=False)
    return np.column_stack([np.full(len(columns), len(columns) ** -0.5), directions[:, sizes > 1e-8]])


@kernel(fastmath=True)
def pair_dots(left: np.ndarray, right: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the dot products of rows left[a] and right[b]."""
    dots = np.empty(len(a))
    for e in range(len(a)):
        x, y, total = left[a[e]], right[b[e]], 0.0
        for q in range(len(x)):
            total += x[q] * y[q]
        dots[e] = total
    return dots
