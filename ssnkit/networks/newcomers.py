"""How a new sample's network compares with those of a cohort's own samples."""

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table, usable_genes
from ssnkit.columns import as_names, pair_correlations, unit
from ssnkit.networks.lioness import lioness
from ssnkit.networks.ssn import ssn
from ssnkit.parallel import slices

N_EDGES = 5000


def against_cohort(new: Table, genes: Table, *, seed: int = 0) -> pd.DataFrame:
    """Place new samples' Pearson networks among those of a cohort.

    Each new sample is added to the cohort alone, which gives it LIONESS weights. The cohort's own samples get theirs by
    being left out, so a new sample of the same kind is as likely to reach any percentile.

    Parameters
    ----------
    new
        The new samples x genes, on the same scale as the cohort's.
    genes
        The cohort's samples x genes. Only the genes of both tables are used.
    seed
        Chooses the 5,000 edges over which `deviation` is taken.

    Returns
    -------
    DataFrame
        A row for each new sample. `deviation` is the root mean square distance of its weights from the others'
        correlations, and `percentile` is the share of the cohort, from 0 to 100, that deviates less. Then comes a
        column for each gene, with the percentile of that gene's strength.

    Examples
    --------
    >>> import ssnkit
    >>> genes = ssnkit.datasets.simulate_rewiring(n_genes=30).genes
    >>> ssnkit.against_cohort(3 * genes[:1], genes[1:]).percentile.tolist()
    [100.0]
    """
    new, cohort = as_table(new, "new samples"), usable_genes(genes)
    shared = cohort.columns[cohort.columns.isin(new.columns)]
    shared = shared[np.argsort(as_names(shared))]  # so that their order does not choose the edges
    added = ssn(new[shared] if len(shared) else new, reference=cohort)
    own, n = lioness(cohort[shared]), len(cohort)
    a, b = own.layout.some(N_EDGES, seed)
    # A weight lies N times the sample's change from the correlation of the others, if it makes N with them.
    own_squares, new_squares = np.zeros(n), np.zeros(len(new))
    cor = pair_correlations(cohort[shared].to_numpy(), a, b)
    for part in slices(len(a), 256):
        own_squares += ((n / (n - 1) * (own.weights(a[part], b[part]) - cor[part])) ** 2).sum(axis=1)
        new_squares += (((n + 1) * added.weights(a[part], b[part])) ** 2).sum(axis=1)
    profiles = unit(cohort[shared].to_numpy())
    strength = profiles.sum(axis=1) @ profiles - 1 + (n + 1) * added.strength()
    percentiles = _percentiles(np.column_stack([new_squares, strength]), np.column_stack([own_squares, own.strength()]))
    table = pd.DataFrame(percentiles, new.index, ["percentile", *shared])
    table.insert(0, "deviation", np.sqrt(new_squares / len(a)))
    return table


def _percentiles(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    return 100 * np.array([(among < row).mean(axis=0) for row in values])
