"""Priors with the real one's shape and none of its knowledge, to see whether binding sites matter."""

from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.errors import InputError
from ssnkit.notes import quietly
from ssnkit.parallel import RunOptions
from ssnkit.sponge.candidates import candidates
from ssnkit.sponge.pipeline import Network

FEWEST_DECOYS = 3
N_ROUNDS = 40


class Decoys(NamedTuple):
    """What `decoy_control` returns.

    Attributes
    ----------
    n_edges
        The number of edges with each decoy prior.
    p_value
        The chance that one more decoy would give as many edges as the real prior did.
    """

    n_edges: np.ndarray
    p_value: float


def decoy_control(network: Network, *, n_decoys: int = 20, seed: int = 0, **run: Unpack[RunOptions]) -> Decoys:
    """Count the edges that the whole pipeline finds when the prior's binding sites are dealt out at random.

    Every gene keeps its number of miRNAs, and every miRNA its number of targets. The expression is real, so a decoy's
    edges are true correlations too. Only an excess over them shows that the binding sites matter.

    Parameters
    ----------
    network
        The result of `network`, whose data and options are used again. It must have a prior.
    n_decoys
        How many decoy priors to try, at least 3.
    seed
        Fixes the decoys.
    executor, progress
        Where the work runs (a `concurrent.futures` executor or a Dask client; by default, a thread on each CPU), and
        whether to show a progress bar.

    Returns
    -------
    Decoys
        `.n_edges` has each decoy's count, and `.p_value` is small if the real prior did better.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulated_cerna()
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets)
    >>> sponge.decoy_control(network, n_decoys=5).p_value < 0.05
    True
    """
    data, pipeline = network.data, network.pipeline
    if pipeline.targets is None or n_decoys < FEWEST_DECOYS:
        raise InputError(f"A comparison with decoys needs a network with a prior, and at least {FEWEST_DECOYS} decoys.")
    varying = pipeline.selection.varying(data)
    genes, mirnas = varying.genes.columns, varying.mirnas.columns
    prior = quietly(candidates, pipeline.targets, genes, mirnas)
    rng = np.random.default_rng(seed)
    counts = []
    for _ in range(n_decoys):
        rows, columns = np.nonzero(dealt_again(prior, rng))
        decoy = replace(pipeline, targets=pd.DataFrame({"gene": genes[rows], "mirna": mirnas[columns]}))
        counts.append(quietly(decoy.rerun, data, network.null, **run)[-1].n_called(pipeline.fdr))
    return Decoys(np.array(counts), _p_value(network.n_edges, np.array(counts)))


def dealt_again(prior: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shuffle genes x miRNAs, and keep all row and column sums: two miRNAs at a time trade the targets of only one."""
    targets = prior.T.copy()
    for _ in range(N_ROUNDS):
        order = rng.permutation(len(targets))
        for first, second in zip(order[::2], order[1::2], strict=False):
            traded = np.flatnonzero(targets[first] != targets[second])
            targets[first, traded] = rng.permutation(targets[first, traded])
            targets[second, traded] = ~targets[first, traded]
    return targets.T


def _p_value(real: int, decoys: np.ndarray) -> float:
    """Student's t, so that a few decoys can give a verdict. Edges grow as the square of links, hence the roots."""
    roots = np.sqrt(decoys)
    spread = max(roots.std(ddof=1), 0.5) * np.sqrt(1 + 1 / len(roots))  # 0.5 is the spread of a Poisson count's root
    return float(special.stdtr(len(roots) - 1, (roots.mean() - np.sqrt(real)) / spread))
