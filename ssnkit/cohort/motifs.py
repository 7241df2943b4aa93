"""PANDA's priors in a cohort's own names, and the genes that a PANDA study takes by default."""

from collections.abc import Sequence
from typing import TypeAlias

import pandas as pd

from ssnkit import io
from ssnkit.checks import usable_genes
from ssnkit.columns import most_variable
from ssnkit.networks.panda_model import edge_table, no_shared_gene
from ssnkit.networks.refit import inputs_of
from ssnkit.networks.store import read_manifest
from ssnkit.notes import note, quietly

Edges: TypeAlias = pd.DataFrame | str
EARLIER_DEFAULT = 500
"""So many of the most variable genes are in a folder that version 0.1.0 wrote by default."""


def read_prior(edges: Edges, what: str) -> pd.DataFrame:
    return edge_table(edges, what) if isinstance(edges, pd.DataFrame) else io.read_edges(edges)


def matched_motif(motif: Edges, genes: pd.Index) -> pd.DataFrame:
    """Give the targets the names that they have among the genes. A genome's prior has millions of rows."""
    table = read_prior(motif, "motif")
    codes, names = pd.factorize(table.target)
    found = io.match_genes(names, genes)
    own, distinct = pd.Index([found.get(name, name) for name in names]).factorize()
    return table.assign(target=pd.Categorical.from_codes(own[codes], distinct))


def default_genes(genes: pd.DataFrame, motif: Edges, also: Sequence[str], out: str | None) -> pd.DataFrame:
    """Take the prior's genes, unless `out` already holds networks of the most variable ones."""
    if out and (stored := read_manifest(out)):
        earlier = genes[list(dict.fromkeys([*most_variable(genes, EARLIER_DEFAULT).columns, *also]))]
        if stored.get("inputs") == inputs_of(quietly(usable_genes, earlier)):
            note(
                f"network_folder holds networks of the {earlier.shape[1]:,} most variable genes, so those are used. "
                "For all the prior's genes, name a new folder."
            )
            return earlier
    targets = read_prior(motif, "motif").target.unique()
    known = genes.columns[genes.columns.isin(list(io.match_genes(targets, genes.columns).values()))]
    if known.empty:
        raise no_shared_gene(targets, genes.columns)
    return genes[list(dict.fromkeys([*known, *also]))]
