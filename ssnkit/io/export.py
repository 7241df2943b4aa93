"""Results in the shapes that other programs expect."""

from typing import TYPE_CHECKING

import pandas as pd

from ssnkit.checks import require_columns
from ssnkit.io.tables import import_anndata
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import LabelledPairs

if TYPE_CHECKING:
    from anndata import AnnData

SPONGE_NAMES = {"gene_a": "geneA", "gene_b": "geneB", "n_mirnas": "df", "p_value": "p.val", "p_adj": "p.adj"}


def to_lionessr(nets: SampleNetworks, *, pairs: LabelledPairs | None = None) -> pd.DataFrame:
    """Lay out single-sample networks as the R package lionessR does.

    Parameters
    ----------
    nets
        The networks, as from `ssnkit.lioness`.
    pairs
        The edges to take, as a list of gene pairs or a table with gene_a and gene_b; by default, all.

    Returns
    -------
    DataFrame
        A row for each edge of `nets.edges(pairs)`: its genes, `reg` and `tar`, and a column of weights per sample.

    Examples
    --------
    >>> from ssnkit import datasets, io, lioness
    >>> nets = lioness(datasets.simulate_rewiring(n_genes=20).genes)
    >>> list(io.to_lionessr(nets, pairs=[("GENE01", "GENE02")]).columns[:4])
    ['reg', 'tar', 'S01', 'S02']
    """
    edges = nets.edges(pairs).T.rename_axis(index=["reg", "tar"], columns=None)
    return edges.reset_index(allow_duplicates=True)


def to_sponge(table: pd.DataFrame) -> pd.DataFrame:
    """Give ceRNA interactions the column names that the R package SPONGE uses.

    Parameters
    ----------
    table
        A network's edges, or the result of `sponge.interactions` or `sponge.p_values`.

    Returns
    -------
    DataFrame
        The same table with `geneA`, `geneB`, `df` (the number of miRNAs), `cor`, `pcor`, `mscor`, `p.val`, `p.adj` and
        `miRNA`, as far as it has them. Other columns keep their names.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import io
    >>> edges = pd.DataFrame({"gene_a": ["PTEN"], "gene_b": ["PTENP1"], "n_mirnas": [2], "p_adj": [0.01]})
    >>> list(io.to_sponge(edges).columns)
    ['geneA', 'geneB', 'df', 'p.adj']
    """
    require_columns(table, ["gene_a", "gene_b"], "The interactions")
    return table.rename(columns=SPONGE_NAMES | {"mirna": "miRNA"})


def to_anndata(
    nets: SampleNetworks,
    *,
    pairs: LabelledPairs | None = None,
    samples: pd.DataFrame | None = None,
) -> "AnnData":
    """Put single-sample networks into an AnnData object, for scanpy and its kin.

    It needs the extra package anndata: pip install "ssnkit[anndata]".

    Parameters
    ----------
    nets
        The networks, as from `ssnkit.lioness`.
    pairs
        The edges to take, as a list of gene pairs or a table with gene_a and gene_b; by default, all.
    samples
        A sample table to go with the weights, matched by name.

    Returns
    -------
    AnnData
        The weights as samples x edges. `.var` holds gene_a and gene_b, and `.obs` the rows of `samples`.

    Examples
    --------
    >>> from ssnkit import datasets, io, lioness
    >>> cohort = datasets.simulate_rewiring(n_genes=20)
    >>> io.to_anndata(lioness(cohort.genes), pairs=cohort.truth, samples=cohort.samples).shape
    (53, 10)
    """
    edges = nets.edges(pairs)
    obs = pd.DataFrame(index=edges.index) if samples is None else samples.reindex(edges.index)
    var = edges.columns.to_frame(index=False).astype(str)
    return import_anndata().AnnData(edges.to_numpy(), obs=_storable(obs), var=_storable(var))


def _storable(table: pd.DataFrame) -> pd.DataFrame:
    """anndata cannot write the text type of pandas 3."""
    table = table.astype({name: object for name, kind in table.dtypes.items() if isinstance(kind, pd.StringDtype)})
    return table.set_axis(table.index.map(str).astype(object))
