"""Samples that dominate the networks, and edges that rest on one sample."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table
from ssnkit.columns import centred, pair_correlations
from ssnkit.networks.base import RANDOM_EDGES, WEIGHTS_PER_CHUNK, SampleNetworks
from ssnkit.networks.layout import LabelledPairs, Layout, Pairs
from ssnkit.parallel import slices


def sample_influence(nets: SampleNetworks, *, seed: int = 0) -> pd.Series:
    """Find the samples that dominate the networks.

    Parameters
    ----------
    nets
        The samples' networks, such as those of `lioness`.
    seed
        Seeds the draw of the 20,000 edges.

    Returns
    -------
    Series
        Each sample's share of an edge's variance, averaged over random edges, highest first. 1 is an even share.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> genes = cohort.genes.copy()
    >>> genes.loc["S07"] += 5
    >>> ssnkit.sample_influence(ssnkit.lioness(genes)).index[0]
    'S07'
    """
    pairs = nets.layout.some(RANDOM_EDGES, seed)
    total = sum(shares.sum(axis=1) for shares in _shares(nets, pairs))
    influence = pd.Series(len(nets) * total / len(pairs[0]), index=nets.samples, name="influence")
    return influence.sort_values(ascending=False, kind="stable")


def edge_influence(nets: SampleNetworks, pairs: LabelledPairs) -> pd.DataFrame:
    """Check whether edges rest on one sample.

    Parameters
    ----------
    nets
        The samples' networks, such as those of `lioness`.
    pairs
        The edges: a list of (gene_a, gene_b), a MultiIndex, or a table with the columns gene_a and gene_b.

    Returns
    -------
    DataFrame
        A row for each edge: `gene_a`, `gene_b`; `top_sample`, the sample that holds most of the variance of the
        edge's weights; `top_share`, that share; and `rests_on_one_sample`, whether it is above one half.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> genes = cohort.genes.copy()
    >>> genes.loc["S07", ["GENE29", "GENE30"]] += 20
    >>> table = ssnkit.edge_influence(ssnkit.lioness(genes), [("GENE29", "GENE30")])
    >>> table[["top_sample", "rests_on_one_sample"]].to_numpy().tolist()
    [['S07', True]]
    """
    found = nets.layout.find(pairs)
    tops = [np.array([shares.argmax(axis=0), shares.max(axis=0)]) for shares in _shares(nets, found)]
    places, largest = np.hstack([np.empty((2, 0)), *tops])
    table = nets.layout.labels(*found).to_frame(index=False)
    return table.assign(
        top_sample=nets.samples[places.astype(int)],
        top_share=largest,
        rests_on_one_sample=lambda table: table.top_share > 0.5,
    )


def group_correlations(genes: Table, groups: pd.Series, pairs: LabelledPairs) -> pd.DataFrame:
    """Return the Pearson correlation of chosen gene pairs within each group.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData.
    groups
        Each sample's group, indexed by sample.
    pairs
        The gene pairs: a list of (gene_a, gene_b), a MultiIndex, or a table with the columns gene_a and gene_b.

    Returns
    -------
    DataFrame
        Pairs x groups, in the order of `pairs`, and with its index if it is a table. A correlation is NaN where a
        gene is constant in the group.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30, n_pairs=1, cor=0.9)
    >>> table = ssnkit.group_correlations(cohort.genes, cohort.samples["group"], [("GENE01", "GENE02")])
    >>> table.iloc[0].round(1).to_dict()
    {'A': 0.9, 'B': -0.9}
    """
    table = as_table(genes)
    a, b = Layout.of(table).find(pairs)
    found = {level: pair_correlations(part.to_numpy(), a, b) for level, part in table.groupby(groups, observed=True)}
    return pd.DataFrame(found, index=pairs.index if isinstance(pairs, pd.DataFrame) else None)


def _shares(nets: SampleNetworks, pairs: Pairs) -> Iterator[np.ndarray]:
    """Yield each sample's share of the edges' variances, for a few edges at a time."""
    for part in slices(len(pairs[0]), 8 * WEIGHTS_PER_CHUNK / len(nets)):
        squares = centred(nets.weights(pairs[0][part], pairs[1][part]))
        squares *= squares
        squares /= np.maximum(squares.sum(axis=0), 1e-20)
        yield squares
