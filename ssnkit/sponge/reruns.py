"""Steps A to D again, on shuffled miRNAs and on subsets of the samples."""

from dataclasses import replace
from functools import cache
from typing import Unpack

import numpy as np
import pandas as pd

from ssnkit.checks import require_share
from ssnkit.columns import span
from ssnkit.covariates import regress_out
from ssnkit.errors import InputError
from ssnkit.notes import quietly
from ssnkit.parallel import RunOptions
from ssnkit.sponge.paired import paired
from ssnkit.sponge.pairs import edge_keys
from ssnkit.sponge.pipeline import Network

WORK_BUDGET = 4e11


def affordable_reruns(network: Network, *, budget: float = WORK_BUDGET) -> int:
    """Return how many reruns of the pipeline, from 1 to 20, the work budget allows (about 15 s on two cores)."""
    n_samples, n_genes = network.data.genes.shape
    step_a = 8e3 * network.regulators.attrs["n_candidates"] ** 2 / n_genes + 5e6 * n_genes
    step_b = network.regulators.gene.nunique() ** 2 * n_samples + 5e3 * network.n_tested
    return int(np.clip(budget / (step_a + step_b), 1, 20))


def shuffle_control(network: Network, *, n_shuffles: int = 20, seed: int = 0, **run: Unpack[RunOptions]) -> np.ndarray:
    """Return the number of edges that steps A to D call in each shuffle of the miRNAs' samples."""
    data, pipeline = network.data, network.pipeline
    rng = np.random.default_rng(seed)
    calls = []
    for _ in range(n_shuffles):
        mirnas = regress_out(data.mirnas.iloc[rng.permutation(len(data.mirnas))].set_axis(data.genes.index), data.basis)
        tally = quietly(pipeline.count, replace(data, mirnas=mirnas, raw_mirnas=mirnas), network.null, **run)[-1]
        calls.append(tally.n_called(pipeline.fdr))
    return np.array(calls, dtype=int)


def stability(
    network: Network,
    edges: pd.DataFrame | None = None,
    *,
    n_subsamples: int = 20,
    share: float = 0.8,
    seed: int = 0,
    **run: Unpack[RunOptions],
) -> pd.DataFrame:
    """Rerun steps A to D on random subsets of the samples.

    Returns `edges` (by default all) with `stability`, the share of reruns that call each again, and `mscor_sd`,
    its spread over those reruns.
    """
    data = network.data
    rng = np.random.default_rng(seed)
    size = round(require_share(share, "share") * len(data.genes))
    edges = network.edges if edges is None else edges
    if n_subsamples < 1:
        raise InputError(f"n_subsamples must be at least 1, not {n_subsamples}.")
    keys = edge_keys(edges, data)
    null_for = cache(lambda n_samples: replace(network.null, n_samples=n_samples, executor=None))
    found = np.full((len(edges), n_subsamples), np.nan)
    for column in found.T:
        rows = np.sort(rng.choice(len(data.genes), size, replace=False))
        covariates = pd.DataFrame(span(data.basis[rows])[:, 1:], index=data.genes.index[rows])  # a level may be gone
        part = quietly(paired, data.raw_genes.iloc[rows], data.raw_mirnas.iloc[rows], covariates)
        _, scan, runner, tally = quietly(network.pipeline.count, part, null_for(part.n_samples), **run)
        for again in network.pipeline.edges(scan, runner, tally):
            places = keys.get_indexer(edge_keys(again, data))
            column[places[places >= 0]] = again.mscor[places >= 0]
    return edges.assign(
        stability=np.isfinite(found).mean(axis=1), mscor_sd=pd.DataFrame(found, edges.index).std(axis=1)
    )
