"""Where a network's genes go: each component is laid out alone, and the components are packed."""

import igraph
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from ssnkit.graph import ENDS, to_igraph

MARGIN = np.array([1.9, 1.15])
"""Room around a component, in units of the least distance between genes. Labels are wider than tall."""


def positions(edges: pd.DataFrame, *, aspect: float = 1.4, seed: int = 0) -> pd.DataFrame:
    """Return x, y and degree by gene, filling a box about `aspect` times as wide as it is tall."""
    graph = to_igraph(edges[ENDS])
    members = sorted(graph.connected_components(), key=len, reverse=True)
    rng = np.random.default_rng(seed)
    shapes = [_component(graph.induced_subgraph(genes).simplify(), rng) for genes in members]
    sizes = np.array([np.ptp(shape, axis=0) + MARGIN for shape in shapes])
    widths = np.maximum(np.sqrt(sizes.prod(axis=1).sum() * aspect) * np.linspace(0.8, 1.4, 9), sizes[:, 0].max())
    packings = [_pack(sizes, width) for width in np.unique(widths)]
    corners = min(packings, key=lambda found: ((found + sizes).max(axis=0) / (aspect, 1)).max())
    place = np.empty((graph.vcount(), 2))
    for genes, shape, corner in zip(members, shapes, corners, strict=True):
        place[genes] = shape - shape.min(axis=0) + corner
    index = pd.Index(graph.vs["name"], dtype=object, tupleize_cols=False)
    return pd.DataFrame({"x": place[:, 0], "y": -place[:, 1], "degree": graph.degree()}, index=index).round(3)


def limits(place: pd.DataFrame) -> list[tuple[float, float]]:
    """The horizontal and vertical span of a drawing, with room for the outermost labels."""
    spans = []
    for values, share in ((place.x, 0.07), (place.y, 0.05)):
        room = share * max(13, np.ptp(values.to_numpy()))
        spans.append((float(values.min() - room), float(values.max() + room)))
    return spans


def _component(graph: igraph.Graph, rng: np.random.Generator) -> np.ndarray:
    """The least strained of a few Kamada-Kawai layouts, lying on its long side."""
    n = graph.vcount()
    if n <= 2:
        return np.array([[0.0, 0.0], [1.9, 0.0]])[:n]
    steps = squareform(np.array(graph.distances(), dtype=float))
    starts = rng.normal(size=(5 if n <= 100 else 1, n, 2))
    tries = [np.array(graph.layout_kamada_kawai(seed=start.tolist()).coords) for start in starts]
    shape = min(tries, key=lambda tried: round(np.std(pdist(tried) / steps) / np.mean(pdist(tried) / steps), 6))
    shape -= shape.mean(axis=0)
    shape = shape @ np.linalg.svd(shape, full_matrices=False)[2].T
    edge = np.median(pdist(shape)[steps == 1])
    # A hub's partners stand on a circle, which must be long enough for them all.
    shape *= max(1.6, min(max(graph.degree()), 40) / 5.5) / edge
    return _spread(shape)


def _spread(shape: np.ndarray) -> np.ndarray:
    """Push apart genes that are less than one unit from each other."""
    for _ in range(40):
        apart = shape[:, None] - shape
        distance = np.linalg.norm(apart, axis=2, keepdims=True)
        shape = shape + 0.3 * (apart / (distance + 1e-9) * np.clip(1 - distance, 0, None)).sum(axis=1)
    return shape


def _pack(sizes: np.ndarray, width: float) -> np.ndarray:
    """Give each box, in turn, the topmost and then leftmost free corner in a strip of that width."""
    corners, spots = np.zeros_like(sizes), np.zeros((1, 2))
    for i, size in enumerate(sizes):
        clash = (spots[:, None] < corners[:i] + sizes[:i] - 1e-9) & (spots[:, None] + size > corners[:i] + 1e-9)
        free = np.flatnonzero(~clash.all(axis=2).any(axis=1) & (spots[:, 0] + size[0] <= width + 1e-9))
        best = free[np.lexsort(spots[free].T)[0]]
        x, y = corners[i] = spots[best]
        floor = (corners[: i + 1] + sizes[: i + 1])[:, 1].max()
        spots = np.unique([*np.delete(spots, best, axis=0), (x + size[0], y), (x, y + size[1]), (0, floor)], axis=0)
    return corners
