"""PANDA (Glass et al. 2013) and LIONESS over it: regulatory networks from motifs, interactions and co-expression."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.checks import Table, usable_genes
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import LabelledPairs, pair_labels
from ssnkit.networks.panda_model import PandaModel, edge_matrix, edge_table
from ssnkit.networks.refit import Refit
from ssnkit.networks.store import stored_precision
from ssnkit.parallel import RunOptions, Workers

WEIGHTS_MEMORY = 2**28
"""Networks of more bytes than this go to a temporary folder, which leaves the memory to the fits."""


def panda(
    genes: Table, motif: pd.DataFrame, ppi: pd.DataFrame | None = None, *, precision: str = "auto"
) -> pd.DataFrame:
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
    precision
        Whether matrix products are in "single" or "double" precision. Single takes half the time and memory, and
        "auto" chooses it above 2,000 genes.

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
    table = usable_genes(genes, leave_one_out=False)
    return PandaModel(motif, ppi, table.columns, precision).network(table.to_numpy())


def lioness_panda(
    genes: Table,
    motif: pd.DataFrame,
    ppi: pd.DataFrame | None = None,
    *,
    precision: str = "auto",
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
    precision
        Whether matrix products are in "single" or "double" precision. Single takes half the time and memory, and
        "auto" chooses it above 2,000 genes. A folder of networks keeps the precision that it was started with.
    samples
        The samples whose networks are made; by default, all. The background is always the whole cohort.
    out
        A folder for the networks, from which an interrupted run resumes. By default they are kept in memory or,
        above 256 MiB, in a temporary folder.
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
    table = usable_genes(genes)
    if precision == "auto" and out is not None:
        precision = stored_precision(out) or precision
    model = PandaModel(motif, ppi, table.columns, precision)
    in_turn = model.size.takes_turns(executor)
    refit = Refit(
        "LIONESS, PANDA",
        partial(_Without, model),
        out,
        RunOptions(executor=executor, progress=progress),
        cost_per_pair=10 * (len(model.regulators) + 30),
        dtype=model.size.dtype,
        in_turn=in_turn,
        most_in_memory=WEIGHTS_MEMORY,
    )
    return refit(table, samples)


@dataclass(frozen=True)
class _Without:
    model: PandaModel
    table: pd.DataFrame

    def __call__(self, q: int | None, threads: Workers = None) -> pd.DataFrame:
        values = self.table.to_numpy()
        return self.model.network(values if q is None else np.delete(values, q, axis=0), threads)


def prior_weights(edges: LabelledPairs, motif: pd.DataFrame) -> np.ndarray:
    """Look up edges in PANDA's motif prior. An edge that has no motif has a weight of 0.

    Parameters
    ----------
    edges
        A table with the regulator as gene_a and its target as gene_b, or a list of such pairs.
    motif
        The motif prior, an edge table read by column order: regulator, gene, weight.

    Returns
    -------
    ndarray
        Each edge's weight in the prior.

    Examples
    --------
    >>> import pandas as pd
    >>> import ssnkit
    >>> motif = pd.DataFrame({"regulator": ["TP53"], "gene": ["MDM2"], "weight": [1]})
    >>> ssnkit.prior_weights([("TP53", "MDM2"), ("TP53", "ACTB")], motif).tolist()
    [1.0, 0.0]
    """
    (a, regulators), (b, targets) = (names.factorize() for names in pair_labels(edges))
    return edge_matrix(edge_table(motif, "motif"), regulators, targets)[a, b]
