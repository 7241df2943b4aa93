"""Steps A to D again, on shuffled miRNAs and on subsets of the samples."""

from dataclasses import replace
from functools import cache
from typing import Unpack

import numpy as np
import pandas as pd

from ssnkit.checks import require_share
from ssnkit.columns import name_order, span
from ssnkit.covariates import regress_out
from ssnkit.errors import InputError
from ssnkit.notes import quietly
from ssnkit.parallel import RunOptions
from ssnkit.sponge.paired import paired
from ssnkit.sponge.pairs import edge_keys
from ssnkit.sponge.pipeline import Network

WORK_BUDGET = 4e11


def affordable_reruns(network: Network, *, budget: float = WORK_BUDGET, shuffled: bool = False) -> int:
    """Say how many reruns of a network's pipeline fit in a work budget.

    The answer rests on the size of the problem and not on a clock, so it is the same on every machine.

    Parameters
    ----------
    network
        The result of `network`.
    budget
        The work allowed. The default takes about 15 s on two cores.
    shuffled
        Whether the reruns are shuffles. Under the default rule these have no links, and so end early.

    Returns
    -------
    int
        A number from 1 to 20, for `shuffle_control`, `decoy_control` or `stability`.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(100)
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets, n_draws=10_000)
    >>> sponge.affordable_reruns(network)
    20
    """
    n_samples, n_genes = network.data.genes.shape
    n_candidates = network.regulators.attrs["n_candidates"]
    links = (2e3 * n_genes + 20 * n_candidates) * n_samples
    if shuffled and network.pipeline.method != "sponge":
        return int(np.clip(budget / links, 1, 20))
    step_a = 8e3 * n_candidates**2 / n_genes + 5e6 * n_genes
    step_b = network.regulators.gene.nunique() ** 2 * n_samples + 5e3 * network.n_tested
    return int(np.clip(budget / (links + step_a + step_b), 1, 20))


def shuffle_control(network: Network, *, n_shuffles: int = 20, seed: int = 0, **run: Unpack[RunOptions]) -> np.ndarray:
    """Count the edges that the whole pipeline finds when the miRNAs' samples are shuffled.

    Shuffling cuts every link between miRNAs and genes, so any edge that steps A to D then call is false.

    Parameters
    ----------
    network
        The result of `network`, whose data and options are used again.
    n_shuffles
        How many times to shuffle.
    seed
        Fixes the shuffles.
    executor, progress
        Where the work runs (a `concurrent.futures` executor or a Dask client; by default, a thread on each CPU), and
        whether to show a progress bar.

    Returns
    -------
    ndarray
        The number of edges in each shuffle.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(100)
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets, n_draws=10_000)
    >>> sponge.shuffle_control(network, n_shuffles=2).tolist()
    [0, 0]
    """
    data, pipeline = network.data, network.pipeline
    rng = np.random.default_rng(seed)
    by_name = name_order(data.genes.index)
    calls = []
    for _ in range(n_shuffles):
        rows = by_name[rng.permutation(len(by_name))][by_name.argsort()]
        mirnas = regress_out(data.mirnas.iloc[rows].set_axis(data.genes.index), data.basis)
        tally = quietly(pipeline.rerun, replace(data, mirnas=mirnas, raw_mirnas=mirnas), network.null, **run)[-1]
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
    """See how often each edge is found again when steps A to D are rerun on random subsets of the samples.

    Parameters
    ----------
    network
        The result of `network`, whose data and options are used again.
    edges
        The edges to follow; by default, all of the network's.
    n_subsamples
        How many subsets to draw.
    share
        The share of the samples in each subset.
    seed
        Fixes the subsets.
    executor, progress
        Where the work runs (a `concurrent.futures` executor or a Dask client; by default, a thread on each CPU), and
        whether to show a progress bar.

    Returns
    -------
    DataFrame
        `edges` with `stability`, the share of reruns that call each edge again, and `mscor_sd`, the standard deviation
        of its mscor over those reruns (missing if there are fewer than two).

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(100)
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets, n_draws=10_000)
    >>> sponge.stability(network, network.best(2), n_subsamples=2).stability.tolist()
    [1.0, 1.0]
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
    by_name = name_order(data.genes.index)
    for column in found.T:
        rows = by_name[np.sort(rng.choice(len(by_name), size, replace=False))]
        covariates = pd.DataFrame(span(data.basis[rows])[:, 1:], index=data.genes.index[rows])  # a level may be gone
        part = quietly(paired, data.raw_genes.iloc[rows], data.raw_mirnas.iloc[rows], covariates)
        scan, runner, tally = quietly(network.pipeline.rerun, part, null_for(part.n_samples), **run)
        for again in network.pipeline.edges(scan, runner, tally):
            places = keys.get_indexer(edge_keys(again, data))
            column[places[places >= 0]] = again.mscor[places >= 0]
    return edges.assign(
        stability=np.isfinite(found).mean(axis=1), mscor_sd=pd.DataFrame(found, edges.index).std(axis=1)
    )
