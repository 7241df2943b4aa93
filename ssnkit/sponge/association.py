"""Is a selected miRNA associated with its gene at all, given how many were tried?"""

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.columns import unit
from ssnkit.compiled import compiled
from ssnkit.normal import scored_residuals
from ssnkit.parallel import slices
from ssnkit.sponge.paired import Expression


def association_p(
    data: Expression, genes: np.ndarray, mirnas: np.ndarray, *, sign: int = 0, n_tried: int = 0
) -> np.ndarray:
    """Return p-values of the links' rank correlations: for one `sign`, or with 0 for either.

    If the links were selected from `n_tried`, each p is multiplied by the number tried for each one selected. That
    makes them valid, on average, among the selected (Benjamini and Yekutieli 2005).
    """
    if not len(genes):
        return np.zeros(0)
    used_genes, rows = np.unique(genes, return_inverse=True)
    used_mirnas, columns = np.unique(mirnas, return_inverse=True)
    of_genes = profiles(data.raw_genes[data.genes.columns[used_genes]], data.basis)
    of_mirnas = profiles(data.raw_mirnas[data.mirnas.columns[used_mirnas]], data.basis)
    z = _robust_z(of_genes, of_mirnas, rows, columns) * np.sqrt(data.n_samples - 3)
    df = 3 * data.n_samples
    p_values = special.stdtr(df, -sign * z) if sign else 2 * special.stdtr(df, -np.abs(z))
    return np.minimum(p_values * max(n_tried / len(genes), 1), 1.0)


def profiles(table: pd.DataFrame, basis: np.ndarray) -> np.ndarray:
    """Return features x samples of normal scores, whose dot products are rank correlations given the covariates."""
    found = np.empty(table.shape[::-1])
    for part in slices(table.shape[1], 2**20 / len(table)):  # bounds the memory that sorting takes
        found[part] = unit(scored_residuals(table.iloc[:, part], basis, basis, 0)[1]).T
    return found


@compiled(fastmath=True)
def _robust_z(genes: np.ndarray, mirnas: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Fisher's z, made smaller where the samples' influences on it scatter more widely than in normal data."""
    z, n = np.empty(len(rows)), genes.shape[1]
    for e in range(len(rows)):
        x, y = genes[rows[e]], mirnas[columns[e]]
        r = scatter = 0.0
        for q in range(n):
            r += x[q] * y[q]
        r = min(max(r, 1 / n - 1), 1 - 1 / n)
        for q in range(n):
            scatter += (x[q] * y[q] - r * (x[q] ** 2 + y[q] ** 2) / 2) ** 2
        z[e] = np.arctanh(r) / np.sqrt(max(1.0, n * scatter / (1 - r * r) ** 2))
    return z
