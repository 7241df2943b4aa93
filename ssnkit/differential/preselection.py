"""The published recipe, which tests only the edges whose correlation differs most, and its shuffle control."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table, drop_flat, require_fit
from ssnkit.columns import unit
from ssnkit.differential.design import make_design
from ssnkit.differential.moderated import moderated_t
from ssnkit.errors import InputError
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import Layout
from ssnkit.notes import quietly
from ssnkit.parallel import Runner, RunOptions

MIN_DIFFERENCE = 0.5
"""The published threshold for a difference of correlations."""


def correlation_difference(genes: Table, groups: pd.Series, *, contrast: Sequence[Hashable]) -> pd.Series:
    """Return how much the Pearson correlation of every gene pair differs between two groups.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData.
    groups
        Each sample's group, indexed by sample.
    contrast
        The two groups to compare. `(a, b)` gives a − b.

    Returns
    -------
    Series
        r in the first group less r in the second, indexed by (gene_a, gene_b). Genes that are constant within
        either group are dropped.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30, n_pairs=1, cor=0.9)
    >>> ssnkit.correlation_difference(cohort.genes, cohort.samples["group"], contrast=("A", "B")).idxmax()
    ('GENE01', 'GENE02')
    """
    table = as_table(genes)
    design = make_design(table.index, groups, contrast=contrast)
    if len(design.levels) != 2:
        raise InputError(f"A difference of correlations needs a contrast of two groups, not {design.levels}.")
    require_fit(4 * table.shape[1] ** 2, f"All differences of {table.shape[1]:,} genes", "Call differential_edges().")
    members = [design.samples[design.groups == place] for place in range(2)]
    for level, samples in zip(design.levels, members, strict=True):
        table = table[drop_flat(table.loc[samples], f"genes within the group {level}").columns]
    first, second = (unit(table.loc[samples].to_numpy()) for samples in members)
    a, b = np.triu_indices(table.shape[1], 1)
    return pd.Series(
        (first.T @ first - second.T @ second)[a, b], index=Layout.of(table).labels(a, b), name="difference"
    )


def preselected_edges(
    nets: SampleNetworks, groups: pd.Series, *, contrast: Sequence[Hashable], min_difference: float = MIN_DIFFERENCE
) -> pd.DataFrame:
    """Test only the edges whose correlation differs most between two groups, as Kuijjer et al. (2019) do.

    The chosen edges' weights get a `moderated_t`. The labels choose the edges and then test them, so p_adj is not a
    false discovery rate: see `shuffled_calls`.

    Parameters
    ----------
    nets
        The samples' networks, of all genes with all genes.
    groups
        Each sample's group, indexed by sample.
    contrast
        The two groups to compare. `(a, b)` gives a − b.
    min_difference
        An edge is tested if its correlation differs between the groups by more than this: |Δr| > `min_difference`.

    Returns
    -------
    DataFrame
        A row for each chosen edge, best first: `gene_a`, `gene_b`; `difference`, its Δr; and `effect`, `mean`, `t`,
        `p_value` and `p_adj`, as from `moderated_t`.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30, n_pairs=1, cor=0.9)
    >>> nets = ssnkit.lioness(cohort.genes)
    >>> edges = ssnkit.preselected_edges(nets, cohort.samples["group"], contrast=("A", "B"))
    >>> edges.loc[0, ["gene_a", "gene_b"]].tolist()
    ['GENE01', 'GENE02']
    """
    if not nets.layout.undirected or nets.layout.listed is not None:
        raise InputError("Pre-selection by correlation needs networks of all genes with all genes.")
    difference = correlation_difference(nets.recipe.tables[0].loc[nets.samples], groups, contrast=contrast)
    kept = difference[difference.abs() > min_difference]
    table = moderated_t(nets.edges(kept.index), groups, contrast=contrast)
    table.insert(0, "difference", kept.to_numpy())
    return table.sort_values("p_value", kind="stable").reset_index()


def shuffled_calls(
    nets: SampleNetworks,
    groups: pd.Series,
    *,
    contrast: Sequence[Hashable],
    min_difference: float = MIN_DIFFERENCE,
    fdr: float = 0.15,
    n_shuffles: int = 100,
    seed: int = 0,
    **run: Unpack[RunOptions],
) -> np.ndarray:
    """Count the edges that `preselected_edges` calls when the labels are shuffled, and so mean nothing.

    Parameters
    ----------
    nets
        The samples' networks, of all genes with all genes.
    groups
        Each sample's group, indexed by sample.
    contrast
        The two groups to compare. `(a, b)` gives a − b.
    min_difference
        An edge is tested if its correlation differs between the groups by more than this: |Δr| > `min_difference`.
    fdr
        An edge is called if its p_adj is below this.
    n_shuffles
        How many times to shuffle the labels.
    seed
        Seeds the shuffles.
    executor, progress
        Where the work runs (a `concurrent.futures.Executor` or a Dask client; by default, a thread on each CPU),
        and whether to show a progress bar.

    Returns
    -------
    ndarray
        The number of calls in each shuffle. All of them are false.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> nets = ssnkit.lioness(cohort.genes)
    >>> calls = ssnkit.shuffled_calls(nets, cohort.samples["group"], contrast=("A", "B"), n_shuffles=5)
    >>> len(calls), bool(calls.mean() > 10)
    (5, True)
    """
    groups = groups.loc[make_design(nets.samples, groups, contrast=contrast).samples]
    rng = np.random.default_rng(seed)
    shuffles = [groups.iloc[rng.permutation(len(groups))].set_axis(groups.index) for _ in range(n_shuffles)]
    test = partial(preselected_edges, nets.select(groups.index), contrast=contrast, min_difference=min_difference)
    return np.fromiter(Runner(test, **run).map(partial(_n_called, fdr=fdr), shuffles, "Shuffled labels"), dtype=int)


def _n_called(test: Callable[[pd.Series], pd.DataFrame], groups: pd.Series, fdr: float) -> int:
    return int((quietly(test, groups).p_adj < fdr).sum())
