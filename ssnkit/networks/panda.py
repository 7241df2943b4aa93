"""PANDA (Glass et al. 2013) and LIONESS over it: regulatory networks from motifs, interactions and co-expression."""

from collections.abc import Hashable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.checks import Table, require_fit, usable_genes
from ssnkit.columns import unit
from ssnkit.errors import InputError, examples
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.message_passing import normalised, pass_messages
from ssnkit.networks.refit import Refit
from ssnkit.notes import note
from ssnkit.parallel import RunOptions, Workers


def panda(genes: Table, motif: pd.DataFrame, ppi: pd.DataFrame | None = None) -> pd.DataFrame:
    """Estimate the cohort's regulatory network from motifs, protein interactions and co-expression (PANDA).

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData. The network has these genes.
    motif
        The motif prior, an edge table read by column order: regulator, gene, weight. The network has these
        regulators. A gene with no motif has prior weights of 0, so its edges rest on co-expression. Edges to other
        genes are ignored.
    ppi
        Interactions between the regulators, an edge table read by column order: regulator, regulator, weight. Edges
        to other regulators are ignored. By default, there are no interactions.

    Returns
    -------
    DataFrame
        The edge weights, regulators x genes. A higher weight means more support for the regulation.

    Examples
    --------
    >>> import pandas as pd
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> motif = pd.DataFrame({"regulator": ["TF1", "TF2", "TF3"] * 10, "gene": cohort.genes.columns, "weight": 1})
    >>> ssnkit.panda(cohort.genes, motif).shape
    (3, 30)
    """
    return _PandaFit(motif, ppi, usable_genes(genes, leave_one_out=False))(None)


def lioness_panda(
    genes: Table,
    motif: pd.DataFrame,
    ppi: pd.DataFrame | None = None,
    *,
    samples: Iterable[Hashable] | None = None,
    out: str | Path | None = None,
    executor: Workers = None,
    progress: bool = False,
) -> SampleNetworks:
    """Estimate each sample's regulatory network, by `lioness` with `panda` as the network function.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData. The network has these genes.
    motif
        The motif prior, an edge table read by column order: regulator, gene, weight. The network has these
        regulators. A gene with no motif has prior weights of 0, so its edges rest on co-expression. Edges to other
        genes are ignored.
    ppi
        Interactions between the regulators, an edge table read by column order: regulator, regulator, weight. Edges
        to other regulators are ignored. By default, there are no interactions.
    samples
        The samples whose networks are made; by default, all. The background is always the whole cohort.
    out
        A folder for the networks, from which an interrupted run resumes. By default they are kept in memory.
    executor, progress
        Where the work runs (a `concurrent.futures.Executor` or a Dask client; by default, a thread on each CPU),
        and whether to show a progress bar.

    Returns
    -------
    SampleNetworks
        One network of regulators x genes for each sample. `.strength()` gives the genes' targeting scores, and
        `.strength(of="regulators")` the regulators'.

    Examples
    --------
    >>> import pandas as pd
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> motif = pd.DataFrame({"regulator": ["TF1", "TF2", "TF3"] * 10, "gene": cohort.genes.columns, "weight": 1})
    >>> nets = ssnkit.lioness_panda(cohort.genes, motif, samples=["S01", "S02"])
    >>> nets.strength(of="regulators").shape
    (2, 3)
    """
    cost = 10 * (_edge_table(motif, "motif").source.nunique() + 30)
    return Refit(
        "LIONESS, PANDA", partial(_PandaFit, motif, ppi), out, RunOptions(executor=executor, progress=progress), cost
    )(usable_genes(genes), samples)


class _PandaFit:
    """What all refits share. Leaving a sample out changes the co-expression by rank one."""

    def __init__(self, motif: pd.DataFrame, ppi: pd.DataFrame | None, table: pd.DataFrame) -> None:
        require_fit(4 * table.shape[1] ** 2, f"PANDA on {table.shape[1]:,} genes", "Use most_variable().")
        motif = _edge_table(motif, "motif")
        self.genes = table.columns
        self.regulators = pd.Index(sorted(set(motif.source), key=str))
        absent = ~self.genes.isin(motif.target)
        if absent.all():
            raise InputError(
                f"No gene of the motif table ({examples(motif.target.unique(), 3)}) is in the expression table "
                f"({examples(self.genes, 3)}). Its columns must be regulator, gene, weight, named alike."
            )
        if absent.any():
            note(f"Genes with no motif get prior weights of 0: {examples(self.genes[absent])}.")
        self.motif = normalised(_matrix(motif, self.regulators, self.genes))
        self.interaction = normalised(_interactions(ppi, self.regulators))
        self.z = unit(table.to_numpy())
        self.r = self.z.T @ self.z

    def __call__(self, q: int | None) -> pd.DataFrame:
        r = self.r
        if q is not None:
            r = r - np.outer(self.z[q] * len(self.z) / (len(self.z) - 1), self.z[q])
            scale = r.diagonal() ** -0.5
            r *= scale
            r *= scale[:, None]
        network = pass_messages(self.motif, self.interaction, normalised(r))
        return pd.DataFrame(network, index=self.regulators, columns=self.genes)


def _edge_table(table: pd.DataFrame, what: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or table.shape[1] != 3:
        raise InputError(f"The {what} table must have three columns: two names and a weight.")
    table = table.set_axis(["source", "target", "weight"], axis=1)
    table = table.assign(weight=pd.to_numeric(table.weight, errors="coerce"))
    if (bad := table.isna().any(axis=1) | np.isinf(table.weight)).any():
        raise InputError(f"Row {bad.to_numpy().argmax() + 1} of the {what} table lacks a name or a finite weight.")
    return table


def _matrix(edges: pd.DataFrame, rows: pd.Index, columns: pd.Index) -> np.ndarray:
    """An edge that is listed more than once takes its highest weight."""
    weights = edges.groupby(["source", "target"], observed=True).weight.max().unstack(fill_value=0)
    return weights.reindex(index=rows, columns=columns, fill_value=0).to_numpy(dtype=float, copy=True)


def _interactions(ppi: pd.DataFrame | None, regulators: pd.Index) -> np.ndarray:
    if ppi is None:
        return np.eye(len(regulators))
    ppi = _edge_table(ppi, "interaction")
    if not (ppi.source.isin(regulators) & ppi.target.isin(regulators)).any():
        raise InputError(
            f"No interaction ({examples(ppi.source.unique(), 3)}) joins two regulators of the motif table "
            f"({examples(regulators, 3)}). Use the same kind of names."
        )
    mirrored = ppi.rename(columns={"source": "target", "target": "source"})
    matrix = _matrix(pd.concat([ppi, mirrored]), regulators, regulators)
    np.fill_diagonal(matrix, 1)
    return matrix
