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
    """Return an undirected graph: genes are vertex names, and further columns are edge attributes."""
    import igraph  # it loads matplotlib

    require_columns(edges, ENDS, "edges")
    ends, genes = pd.factorize(edges[ENDS].to_numpy(dtype=object).ravel())
    attributes = {str(name): column.tolist() for name, column in edges.drop(columns=ENDS).items()}
    pairs = list(zip(ends[::2].tolist(), ends[1::2].tolist(), strict=True))
    return igraph.Graph(len(genes), pairs, vertex_attrs={"name": list(genes)}, edge_attrs=attributes)


def partners(edges: pd.DataFrame, gene: Hashable) -> list:
    """Return the genes that the edges join to this one."""
    return [*edges.gene_b[edges.gene_a == gene], *edges.gene_a[edges.gene_b == gene]]


def node_centralities(edges: pd.DataFrame, *, weight: str | None = None, seed: int = 0) -> pd.DataFrame:
    """Return each gene's degree, eigenvector centrality (at most 1), betweenness and PageRank.

    `weight` names a column of positive strengths; paths have length 1/weight. On large networks betweenness
    is estimated, and `.attrs["sources"]` is the number of genes from which paths were followed (else None).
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
    """Return gene_a, gene_b and betweenness for each edge. Options and estimates are as in `node_centralities`."""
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
