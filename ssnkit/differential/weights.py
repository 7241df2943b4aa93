"""The weights behind the rewiring test, for plots and for export."""

from collections.abc import Hashable, Sequence

import pandas as pd

from ssnkit.differential.edges import DEFAULT_METHOD, EdgeTest
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import LabelledPairs
from ssnkit.parallel import Workers


def rewiring_weights(
    nets: SampleNetworks,
    outcome: pd.Series,
    *,
    pairs: LabelledPairs,
    contrast: Sequence[Hashable] | None = None,
    covariates: pd.DataFrame | pd.Series | None = None,
    blocks: pd.Series | None = None,
    keep_outliers: bool = False,
    seed: int = 0,
    executor: Workers = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Return the samples' weights that the rewiring test compares, for chosen edges.

    The weights of `nets.edges` also respond to expression, so their groups can differ in the other direction from
    the test. These cannot: given the same arguments, the groups' means differ by the `effect` of
    `differential_edges`. They were made with the labels, so do not use them to predict the labels.

    Parameters
    ----------
    nets
        The samples' networks, such as those of `lioness`.
    outcome
        Each sample's group, or a continuous outcome, indexed by sample.
    pairs
        The edges: a list of (gene_a, gene_b), a MultiIndex, or a table with the columns gene_a and gene_b.
    contrast, covariates, blocks, keep_outliers, seed
        As in `differential_edges`. Each group's weights are shifted by what the covariates and blocks explain of
        its mean. The samples that a patient has in one group share one weight, which counts once in that mean.
    executor, progress
        Where the work runs (a `concurrent.futures.Executor` or a Dask client; by default, a thread on each CPU),
        and whether to show a progress bar.

    Returns
    -------
    DataFrame
        Samples x edges, with columns labelled by (gene_a, gene_b). Only the samples that were tested have a row.
        For Pearson networks, the weights are on the scale of Fisher's z.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30, n_pairs=1, cor=0.9)
    >>> nets, groups = ssnkit.lioness(cohort.genes), cohort.samples["group"]
    >>> edges = ssnkit.differential_edges(nets, groups, contrast=("A", "B"), top=3)
    >>> means = ssnkit.rewiring_weights(nets, groups, contrast=("A", "B"), pairs=edges).groupby(groups).mean()
    >>> (means.loc["A"] - means.loc["B"]).round(6).tolist() == edges["effect"].round(6).tolist()
    True
    """
    test = EdgeTest(
        nets,
        outcome,
        contrast=contrast,
        covariates=covariates,
        blocks=blocks,
        method=DEFAULT_METHOD,
        keep_outliers=keep_outliers,
        seed=seed,
        executor=executor,
        progress=progress,
    )
    return test.weights(pairs)
