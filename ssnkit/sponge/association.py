"""Is a selected miRNA associated with its gene at all, given how many were tried?"""

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.columns import unit
from ssnkit.compiled import compiled
from ssnkit.normal import scored_residuals
from ssnkit.sponge.paired import Expression


def association_p(data: Expression, genes: np.ndarray, mirnas: np.ndarray, tried_per_pair: float) -> np.ndarray:
    """Return two-sided p-values of the pairs' rank correlations, times the pairs tried for each one selected.

    That factor makes them valid, on average, among the selected pairs (Benjamini and Yekutieli 2005).
    """

    def scores(table: pd.DataFrame) -> np.ndarray:
        return np.ascontiguousarray(unit(scored_residuals(table, data.basis, data.basis, 0)[1]).T)

    used_genes, rows = np.unique(genes, return_inverse=True)
    used_mirnas, columns = np.unique(mirnas, return_inverse=True)
    of_genes = scores(data.raw_genes[data.genes.columns[used_genes]])
    of_mirnas = scores(data.raw_mirnas[data.mirnas.columns[used_mirnas]])
    z = _robust_z(of_genes, of_mirnas, rows, columns) * np.sqrt(data.n_samples - 3)
    return np.minimum(2 * special.stdtr(3 * data.n_samples, -np.abs(z)) * tried_per_pair, 1.0)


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
