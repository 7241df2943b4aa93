"""LIONESS (Kuijjer et al. 2019): each sample's network, from what leaving it out does to the cohort's."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table, require_choice, require_fit, shared_samples, usable_genes
from ssnkit.columns import unit
from ssnkit.errors import InputError
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.pearson import lioness_pearson
from ssnkit.networks.refit import Matrix, Refit, Without
from ssnkit.parallel import RunOptions, Workers


def lioness(
    genes: Table,
    *,
    network: str | Callable[[pd.DataFrame], Matrix] = "pearson",
    regulators: Table | None = None,
    samples: Iterable[Hashable] | None = None,
    out: str | Path | None = None,
    executor: Workers = None,
    progress: bool = False,
) -> SampleNetworks:
    """Estimate each sample's network from what leaving the sample out does to the cohort's (LIONESS).

    With N samples and a network function f, sample q has the weights e(q) = N·f(all) − (N − 1)·f(all but q).
    Pearson networks have a closed form, for any number of genes. All others are fitted again without each sample,
    in parallel. Genes that are constant, or vary in one sample only, are dropped.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData.
    network
        The function f: "pearson", "spearman", "partial" (partial correlation with Ledoit-Wolf shrinkage), or your
        own function from a table of samples x genes to a labelled matrix, square or not.
    regulators
        A second table, samples x regulators, for Pearson networks only. They are then bipartite: regulators x
        genes.
    samples
        The samples whose networks are made; by default, all. The background is always the whole cohort.
    out
        A folder for refitted networks, from which an interrupted run resumes. By default they are kept in memory.
        Pearson networks take none.
    executor, progress
        Where the work runs (a `concurrent.futures.Executor` or a Dask client; by default, a thread on each CPU),
        and whether to show a progress bar.

    Returns
    -------
    SampleNetworks
        One network for each sample.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> nets = ssnkit.lioness(cohort.genes)
    >>> nets
    SampleNetworks (LIONESS, Pearson): 53 samples, 30 genes, 435 edges each
    >>> nets.sample("S01").shape
    (30, 30)
    """
    if network != "pearson" and regulators is not None:
        raise InputError("regulators= needs network='pearson'. Otherwise join the tables, and pass a function.")
    if network == "pearson":
        if out is not None:
            raise InputError("Pearson networks are computed on demand and need no out=. Save nets.edges() instead.")
        nets = lioness_pearson(*([usable_genes(genes)] if regulators is None else _paired(regulators, genes)))
        return nets if samples is None else nets.select(samples)
    table = usable_genes(genes)
    if isinstance(network, str):
        require_choice(network, ("pearson", *FUNCTIONS), "network")
        require_fit(4 * table.shape[1] ** 2, f"One {network} fit of {table.shape[1]:,} genes", "Use most_variable().")
        network = FUNCTIONS[network]
    name = getattr(network, "__name__", "a function").replace("_", " ")
    return Refit(f"LIONESS, {name}", partial(Without, network), out, RunOptions(executor=executor, progress=progress))(
        table, samples
    )


def spearman(table: pd.DataFrame) -> np.ndarray:
    from scipy.stats import rankdata

    ranks = unit(rankdata(table.to_numpy(), axis=0))
    return ranks.T @ ranks


def partial_correlation(table: pd.DataFrame) -> np.ndarray:
    from sklearn.covariance import ledoit_wolf

    precision = np.linalg.inv(ledoit_wolf(unit(table.to_numpy()), assume_centered=True)[0])
    scale = precision.diagonal() ** -0.5
    return 2 * np.eye(len(scale)) - precision * np.outer(scale, scale)


FUNCTIONS = {"spearman": spearman, "partial": partial_correlation}


def _paired(regulators: Table, genes: Table) -> list[pd.DataFrame]:
    rows, columns = as_table(regulators, "regulators"), as_table(genes)
    shared = shared_samples(columns.index, rows.index, ("genes", "regulators"))
    return [usable_genes(rows.loc[shared], "regulators"), usable_genes(columns.loc[shared])]
