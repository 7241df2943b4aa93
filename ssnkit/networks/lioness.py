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
    """Return each sample's network: e(q) = N·f(all) − (N − 1)·f(all but q).

    `network` is f: "pearson" (in closed form, for any number of genes), "spearman", "partial" (partial correlation
    with Ledoit-Wolf shrinkage), or a function from a table of samples x genes to a labelled matrix, square or not.
    With a second table, `regulators`, the Pearson networks are bipartite: regulators x genes.
    `samples` limits which networks are made, never the background. All but Pearson refit in parallel, into memory
    or into the folder `out`, from which an interrupted run resumes.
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
