"""Samples that dominate the networks, and edges that rest on one sample."""

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table
from ssnkit.columns import centred, pair_correlations
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import LabelledPairs, Layout


def sample_influence(nets: SampleNetworks, *, seed: int = 0) -> pd.Series:
    """Return each sample's share of an edge's variance, averaged over random edges; 1 is an even share."""
    shares = _shares(nets.random_edges(seed=seed).to_numpy())
    influence = pd.Series(len(nets) * shares.mean(axis=1), index=nets.samples, name="influence")
    return influence.sort_values(ascending=False, kind="stable")


def edge_influence(nets: SampleNetworks, pairs: LabelledPairs) -> pd.DataFrame:
    """For each edge, return the sample that holds most of its weights' variance, and that share.

    `rests_on_one_sample` says that the share is above one half.
    """
    weights = nets.edges(pairs)
    shares = _shares(weights.to_numpy())
    return weights.columns.to_frame(index=False).assign(
        top_sample=nets.samples[shares.argmax(axis=0)],
        top_share=shares.max(axis=0),
        rests_on_one_sample=lambda table: table.top_share > 0.5,
    )


def group_correlations(genes: Table, groups: pd.Series, pairs: LabelledPairs) -> pd.DataFrame:
    """Return each pair's Pearson correlation within each group; NaN where a gene is constant in it."""
    table = as_table(genes)
    a, b = Layout.of(table).find(pairs)
    found = {level: pair_correlations(part.to_numpy(), a, b) for level, part in table.groupby(groups, observed=True)}
    return pd.DataFrame(found, index=pairs.index if isinstance(pairs, pd.DataFrame) else None)


def _shares(weights: np.ndarray) -> np.ndarray:
    squares = centred(weights) ** 2
    return squares / np.maximum(squares.sum(axis=0), 1e-20)
