"""Each patient's ceRNA network: LIONESS over mscor, with the regulators held fixed."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ssnkit.checks import Table, drop_flat
from ssnkit.columns import unit
from ssnkit.compiled import compiled
from ssnkit.errors import InputError
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.layout import LabelledPairs, Layout, pair_labels
from ssnkit.notes import note
from ssnkit.sponge.mscor import DEPENDENT, list_shared, longest
from ssnkit.sponge.paired import paired
from ssnkit.sponge.pairs import scan_chosen


def sample_networks(
    genes: Table,
    mirnas: Table,
    regulators: pd.DataFrame,
    pairs: LabelledPairs,
    *,
    covariates: pd.DataFrame | pd.Series | None = None,
) -> SampleNetworks:
    """Estimate each sample's own ceRNA network, by applying LIONESS to the mscor of the given pairs.

    Among N samples, the weight of sample q is N·mscor(all) − (N − 1)·mscor(all but q). Leaving out q takes ε_qa·ε_qb/(1
    − leverage_q) from the genes' residual cross-products, so nothing is refitted.

    Parameters
    ----------
    genes
        Gene expression as samples x genes, on a log scale.
    mirnas
        miRNA expression as samples x miRNAs. Samples are matched to those of `genes` by name.
    regulators
        Each gene's miRNAs (gene, mirna), as from `select_mirnas`. They are the same for all samples.
    pairs
        The edges: a list of gene pairs, or a table with gene_a and gene_b. Pairs that share no regulator, or that have
        no partial correlation without some sample, are left out.
    covariates
        Values for each sample, such as batch, that are regressed out once, from the whole cohort.

    Returns
    -------
    SampleNetworks
        One network for each sample. `.edges()` gives the weights as samples x pairs.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(100)
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets, n_draws=10_000)
    >>> nets = sponge.sample_networks(cohort.genes, cohort.mirnas, network.regulators, network.best(3))
    >>> nets.edges().shape
    (100, 3)
    """
    data = paired(genes, mirnas, covariates)
    scan, table = scan_chosen(data, regulators, pairs)
    if len(table):
        usable = drop_flat(data.genes[scan.genes], leave_one_out=True).columns
        table = table[table.gene_a.isin(usable) & table.gene_b.isin(usable) & (table.n_mirnas <= data.n_samples - 4)]
    if table.empty:
        raise InputError("None of the pairs shares a regulator and has a partial correlation, so there is no network.")
    if missing := len(set(map(frozenset, zip(*pair_labels(pairs), strict=True)))) - len(table):
        note(f"Left out {missing:,} pairs that share no regulator, or have no partial correlation without some sample.")
    used, ends = np.unique([table.gene_a.cat.codes, table.gene_b.cat.codes], return_inverse=True)
    a, b = ends.reshape(2, -1).astype(np.int32)
    layout = Layout(scan.genes[used], scan.genes[used], undirected=True, listed=(a, b))
    nets = MscorNetworks(layout, scan.bits[used], data.genes[layout.rows], data.mirnas[scan.mirnas])
    # The rewiring test adjusts each group anew, since slopes fitted across groups absorb the groups' means.
    raw = data.raw_genes[layout.rows], data.raw_mirnas[scan.mirnas]
    # Measured: each table is ranked again, and each edge's miRNAs are made orthogonal to one another.
    cost = len(nets) * (200 * sum(own.shape[1] for own in raw) + (25 + 4 * table.n_mirnas + table.n_mirnas**2).sum())
    basis = pd.DataFrame(data.basis, index=nets.samples)
    nets.recipe = replace(nets.recipe, tables=raw, cost=float(cost), covariates=basis)
    return nets


class MscorNetworks(SampleNetworks):
    def __init__(self, layout: Layout, bits: np.ndarray, genes: pd.DataFrame, mirnas: pd.DataFrame) -> None:
        recipe = Recipe("mscor", partial(MscorNetworks, layout, bits), (genes, mirnas))
        super().__init__(genes.index, layout, recipe)
        self.bits = bits
        self.z, self.x = (np.ascontiguousarray(unit(table.to_numpy()).T) for table in (genes, mirnas))

    def weights(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        a, b = a.astype(np.int32), b.astype(np.int32)
        weights = _pseudo_values(self.z, self.x, a, b, *list_shared(self.bits, a, b)).T
        return weights if np.array_equal(self.chosen, np.arange(len(weights))) else weights[self.chosen]


@compiled(fastmath=True)
def _dot(x: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for q in range(len(x)):
        total += x[q] * y[q]
    return total


@compiled(fastmath=True)
def _remove(vector: np.ndarray, direction: np.ndarray) -> None:
    size = _dot(vector, direction)
    for q in range(len(vector)):
        vector[q] -= size * direction[q]


@compiled(fastmath=True)
def _add_correlations(x: np.ndarray, y: np.ndarray, leverage: np.ndarray, sign: float, out: np.ndarray) -> None:
    """Add the jackknife pseudo-values of the correlation of two residual vectors."""
    n = len(x)
    xx, xy, yy = _dot(x, x), _dot(x, y), _dot(y, y)
    whole = n * xy / np.sqrt(xx * yy)
    for q in range(n):
        # A miRNA may vary in this sample only. Then its residuals are zero, and leaving it out changes nothing.
        free = 1 - leverage[q] if leverage[q] < 1 - DEPENDENT else 1.0
        left = (free * xx - x[q] * x[q]) * (free * yy - y[q] * y[q])
        out[q] += sign * (whole - (n - 1) * (free * xy - x[q] * y[q]) / np.sqrt(max(left, (free * DEPENDENT) ** 2)))


@compiled()
def _orthonormal(x: np.ndarray, mirnas: np.ndarray, directions: np.ndarray) -> int:
    """Write an orthonormal basis of these miRNAs to `directions`, and return its size."""
    rank = 0
    for mirna in mirnas:
        direction = directions[rank]
        for q in range(len(direction)):
            direction[q] = x[mirna, q]
        for earlier in range(rank):
            _remove(direction, directions[earlier])
        left = _dot(direction, direction)
        if left > DEPENDENT:
            direction *= 1 / np.sqrt(left)
            rank += 1
    return rank


@compiled()
def _pseudo_values(
    z: np.ndarray, x: np.ndarray, a: np.ndarray, b: np.ndarray, starts: np.ndarray, mirnas: np.ndarray
) -> np.ndarray:
    n = z.shape[1]
    weights = np.zeros((len(a), n))
    directions = np.empty((longest(starts), n))
    first, second, leverage = np.empty(n), np.empty(n), np.empty(n)
    for e in np.flatnonzero(a != b):
        for q in range(n):
            first[q], second[q], leverage[q] = z[a[e], q], z[b[e], q], 1 / n
        _add_correlations(first, second, leverage, 1.0, weights[e])
        for k in range(_orthonormal(x, mirnas[starts[e] : starts[e + 1]], directions)):
            _remove(first, directions[k])
            _remove(second, directions[k])
            for q in range(n):
                leverage[q] += directions[k, q] ** 2
        _add_correlations(first, second, leverage, -1.0, weights[e])
    return weights
