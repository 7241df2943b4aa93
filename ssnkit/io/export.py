"""Results in the shapes that other programs expect."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from ssnkit.checks import require_columns
from ssnkit.io.tables import import_anndata
from ssnkit.networks.base import SampleNetworks

if TYPE_CHECKING:
    from anndata import AnnData

SPONGE_NAMES = {"gene_a": "geneA", "gene_b": "geneB", "n_mirnas": "df", "p_value": "p.val", "p_adj": "p.adj"}


def to_lionessr(
    nets: SampleNetworks, *, pairs: pd.DataFrame | Iterable[Sequence[Hashable]] | None = None
) -> pd.DataFrame:
    """Return lionessR's table: reg, tar and a column per sample. Rows are the edges of `nets.edges(pairs)`."""
    edges = nets.edges(pairs).T.rename_axis(index=["reg", "tar"], columns=None)
    return edges.reset_index(allow_duplicates=True)


def to_sponge(table: pd.DataFrame) -> pd.DataFrame:
    """Return ceRNA interactions under SPONGE's column names: geneA, geneB, df, cor, pcor, mscor, p.val, p.adj."""
    require_columns(table, ["gene_a", "gene_b"], "The interactions")
    return table.rename(columns=SPONGE_NAMES | {"mirna": "miRNA"})


def to_anndata(
    nets: SampleNetworks,
    *,
    pairs: pd.DataFrame | Iterable[Sequence[Hashable]] | None = None,
    samples: pd.DataFrame | None = None,
) -> "AnnData":
    """Return AnnData of samples x edges. `.var` holds gene_a and gene_b, and `.obs` the rows of `samples`."""
    edges = nets.edges(pairs)
    obs = pd.DataFrame(index=edges.index) if samples is None else samples.reindex(edges.index)
    var = edges.columns.to_frame(index=False).astype(str)
    return import_anndata().AnnData(edges.to_numpy(), obs=_storable(obs), var=_storable(var))


def _storable(table: pd.DataFrame) -> pd.DataFrame:
    """anndata cannot write the text type of pandas 3."""
    table = table.astype({name: object for name, kind in table.dtypes.items() if isinstance(kind, pd.StringDtype)})
    return table.set_axis(table.index.map(str).astype(object))
