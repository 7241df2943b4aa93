"""Samples that dominate the networks, and edges that rest on one sample."""

from typing import Any

import numpy as np
import pandas as pd

from ssnkit.columns import centred
from ssnkit.networks.base import SampleNetworks


def sample_influence(nets: SampleNetworks, *, n_edges: int = 20_000, seed: int = 0) -> pd.Series:
    """Return each sample's share of an edge's variance, averaged over random edges; 1 is an even share."""
    shares = _shares(nets.weights(*nets.layout.some(n_edges, seed)))
    influence = pd.Series(len(nets) * shares.mean(axis=1), index=nets.samples, name="influence")
    return influence.sort_values(ascending=False, kind="stable")


def edge_influence(nets: SampleNetworks, pairs: Any) -> pd.DataFrame:
    """For each edge, return the sample that holds most of its weights' variance, and that share.

    `rests_on_one_sample` says that the share is above one half.
    """
    weights = nets.edges(pairs)
    shares = _shares(weights.to_numpy())
    table = weights.columns.to_frame(index=False)
    table["top_sample"], table["top_share"] = nets.samples[shares.argmax(axis=0)], shares.max(axis=0)
    return table.assign(rests_on_one_sample=table.top_share > 0.5)


def _shares(weights: np.ndarray) -> np.ndarray:
    squares = centred(weights) ** 2
    return squares / np.maximum(squares.sum(axis=0), 1e-20)
