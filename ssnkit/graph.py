"""Edge tables as undirected graphs, and their centralities (SPONGE's step D)."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from ssnkit.checks import require_columns
from ssnkit.errors import InputError

if TYPE_CHECKING:
    import igraph

ENDS = ["gene_a", "gene_b"]
PATH_BUDGET = 2e8
"""Betweenness is exact up to this many genes x edges. Beyond, paths start from a random subset of the genes."""


def to_igraph(edges: pd.DataFrame) -> "igraph.Graph":
    """Turn a table of edges into an undirected igraph graph.

    Parameters
    ----------
    edges
        A table with a row for each edge, and the columns gene_a and gene_b.

    Returns
    -------
    igraph.Graph
        The genes are the vertices' names, and the table's further columns are edge attributes.

    Examples
    --------
    >>> import pandas as pd
    >>> import ssnkit
    >>> edges = pd.DataFrame({"gene_a": ["TP53", "TP53"], "gene_b": ["MDM2", "ATM"], "weight": [0.8, 0.5]})
    >>> graph = ssnkit.to_igraph(edges)
    >>> graph.vs["name"], graph.es["weight"]
    (['TP53', 'MDM2', 'ATM'], [0.8, 0.5])
    """
    import igraph  # it loads matplotlib

    require_columns(edges, ENDS, "edges")
    ends, genes = pd.factorize(edges[ENDS].to_numpy(dtype=object).ravel())
    attributes = {str(name): column.tolist() for name, column in edges.drop(columns=ENDS).items()}
    pairs = list(zip(ends[::2].tolist(), ends[1::2].tolist(), strict=True))
    return igraph.Graph(len(genes), pairs, vertex_attrs={"name": list(genes)}, edge_attrs=attributes)


def partners(edges: pd.DataFrame, gene: Hashable) -> list:
    """List the genes that share an edge with one gene.

    Parameters
    ----------
    edges
        A table with a row for each edge, and the columns gene_a and gene_b.
    gene
        The gene's name. It may stand at either end of an edge.

    Returns
    -------
    list
        The gene at the other end of each of its edges; empty if it has none.

    Examples
    --------
    >>> import pandas as pd
    >>> import ssnkit
    >>> edges = pd.DataFrame({"gene_a": ["TP53", "TP53"], "gene_b": ["MDM2", "ATM"], "weight": [0.8, 0.5]})
    >>> ssnkit.partners(edges, "TP53")
    ['MDM2', 'ATM']
    """
    return [*edges.gene_b[edges.gene_a == gene], *edges.gene_a[edges.gene_b == gene]]


def node_centralities(edges: pd.DataFrame, *, weight: str | None = None, seed: int = 0) -> pd.DataFrame:
    """Measure how central each gene is in a network.

    Parameters
    ----------
    edges
        A table with the columns gene_a and gene_b, and one row for each pair of genes.
    weight
        The name of a column of positive strengths. An edge then adds 1/weight to the length of a path. By default,
        all edges count alike.
    seed
        Seeds the choice of the genes from which paths are followed in a large network.

    Returns
    -------
    DataFrame
        A row for each gene: `degree`, its number of edges; `eigenvector`, its eigenvector centrality (at most 1);
        `betweenness`, the number of shortest paths through it; and `pagerank`, its PageRank. On large networks
        betweenness is estimated, and `.attrs["sources"]` is the number of genes from which paths were followed
        (else None).

    Examples
    --------
    >>> import pandas as pd
    >>> import ssnkit
    >>> edges = pd.DataFrame({"gene_a": ["TP53", "TP53"], "gene_b": ["MDM2", "ATM"], "weight": [0.8, 0.5]})
    >>> ssnkit.node_centralities(edges)["degree"].to_dict()
    {'TP53': 2, 'MDM2': 1, 'ATM': 1}
    """
    graph, strengths, distances = _weighted(edges, weight)
    sources, scale = _sources(graph, weight, seed)
    table = pd.DataFrame(
        {
            "degree": np.array(graph.degree(), dtype=int),
            "eigenvector": _eigenvector(graph, strengths),
            "betweenness": scale * np.array(graph.betweenness(weights=distances, sources=sources)),
            "pagerank": np.array(graph.pagerank(weights=strengths)),
        },
        index=pd.Index(graph.vs["name"], name="gene"),
    )
    table.attrs["sources"] = None if sources is None else len(sources)
    return table


def edge_centralities(edges: pd.DataFrame, *, weight: str | None = None, seed: int = 0) -> pd.DataFrame:
    """Measure how many of a network's shortest paths run along each edge.

    Parameters
    ----------
    edges
        A table with the columns gene_a and gene_b, and one row for each pair of genes.
    weight
        The name of a column of positive strengths. An edge then adds 1/weight to the length of a path. By default,
        all edges count alike.
    seed
        Seeds the choice of the genes from which paths are followed in a large network.

    Returns
    -------
    DataFrame
        A row for each edge, in the order given: `gene_a`, `gene_b` and `betweenness`, the number of shortest paths
        along it. On large networks betweenness is estimated, and `.attrs["sources"]` is the number of genes from
        which paths were followed (else None).

    Examples
    --------
    >>> import pandas as pd
    >>> import ssnkit
    >>> edges = pd.DataFrame({"gene_a": ["TP53", "TP53"], "gene_b": ["MDM2", "ATM"], "weight": [0.8, 0.5]})
    >>> ssnkit.edge_centralities(edges)["betweenness"].tolist()
    [2.0, 2.0]
    """
    graph, _, distances = _weighted(edges, weight)
    sources, scale = _sources(graph, weight, seed)
    table = edges[ENDS].assign(betweenness=scale * np.array(graph.edge_betweenness(weights=distances, sources=sources)))
    table.attrs = {"sources": None if sources is None else len(sources)}
    return table


def _weighted(edges: pd.DataFrame, weight: str | None) -> tuple["igraph.Graph", list | None, list | None]:
    require_columns(edges, ENDS if weight is None else [*ENDS, weight], "edges")
    graph = to_igraph(edges[ENDS])
    if graph.has_multiple():
        raise InputError("Some gene pairs stand in several rows (one per miRNA?). Keep one row for each pair.")
    if weight is None or edges.empty:
        return graph, None, None
    strengths = edges[weight].to_numpy(dtype=float)
    if not (np.isfinite(strengths) & (strengths > 0)).all():
        raise InputError(f"Weights are strengths and must be positive, but {weight!r} is not. Use its absolute value.")
    return graph, strengths.tolist(), (1 / strengths).tolist()


def _sources(graph: "igraph.Graph", weight: str | None, seed: int) -> tuple[list[int] | None, float]:
    """Choose where paths start, and the factor that makes the count unbiased (Brandes and Pich 2007)."""
    budget = PATH_BUDGET if weight is None else PATH_BUDGET / 3  # Dijkstra costs more than breadth-first search
    count = max(50, int(budget / max(graph.ecount(), 1)))
    if count >= graph.vcount():
        return None, 1.0
    return np.random.default_rng(seed).choice(graph.vcount(), count, replace=False).tolist(), graph.vcount() / count


def _eigenvector(graph: "igraph.Graph", strengths: list | None) -> np.ndarray:
    """The leading eigenvector. Where components tie, igraph's is a random mix; ours is the mix nearest to even."""
    n = graph.vcount()
    if n == 0:
        return np.empty(0)
    a, b = np.array(graph.get_edgelist()).T
    upper = sparse.csr_array((np.ones(len(a)) if strengths is None else strengths, (a, b)), shape=(n, n))
    vector = np.abs(sparse.linalg.eigsh(upper + upper.T, k=1, which="LA", v0=np.ones(n))[1][:, 0])
    component = np.array(graph.connected_components().membership)
    total, squares = np.bincount(component, vector), np.bincount(component, vector**2)
    vector *= np.divide(total, squares, out=np.zeros(len(total)), where=squares > 1e-16)[component]
    return (vector / vector.max()).round(12)
