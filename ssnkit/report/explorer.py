"""The network that a reader can search, tap and zoom. `assets/network.js` draws it."""

from collections.abc import Hashable, Mapping

import pandas as pd

from ssnkit.graph import ENDS
from ssnkit.plot.canvas import BLUE, RED, label_of
from ssnkit.plot.networks import edge_styles, kind_colours, node_colours, radii
from ssnkit.plot.placement import limits, positions
from ssnkit.report.text import readable


def drawing(
    edges: pd.DataFrame,
    n_drawn: int,
    *,
    weight: str,
    kind: str | None,
    node_values: pd.Series | None,
    labels: Mapping[str, str],
    directed: bool,
) -> dict[str, list[dict]]:
    """Describe all genes and edges. The first edges, and their genes, also get a look as in `plot.network`."""
    drawn = edges.head(n_drawn)
    looks = _looks(drawn, node_values, directed)
    genes = pd.Index(list(dict.fromkeys([*looks, *edges[ENDS].to_numpy().ravel()])), dtype=object)
    described = [
        {"key": str(gene), "name": label_of(gene, labels), "about": _about(gene, labels, node_values)}
        | looks.get(gene, {})
        for gene in genes
    ]
    ends = zip(*(genes.get_indexer(edges[end]).tolist() for end in ENDS), strict=True)
    links: list[dict] = [{"a": a, "b": b} for a, b in ends]
    for link, colour, width in zip(links, *edge_styles(drawn, weight, kind), strict=False):
        link.update(colour=colour, width=round(1 + 1.3 * width, 1))
    return {"genes": described, "edges": links}


def legend(drawn: pd.DataFrame, weight: str, kind: str | None) -> dict[Hashable, str]:
    """The meaning of each colour that some edge has."""
    colours = kind_colours(drawn[kind]) if kind else {f"{weight} is positive": RED, f"{weight} is negative": BLUE}
    used = edge_styles(drawn, weight, kind)[0]
    return {meaning: colour for meaning, colour in colours.items() if colour in used}


def _looks(drawn: pd.DataFrame, node_values: pd.Series | None, directed: bool) -> dict[object, dict]:
    """Places are in per cent of the drawing, from its top left. The genes with most edges come first."""
    place = positions(drawn).sort_values("degree", ascending=False, kind="stable")
    (left, right), (bottom, top) = limits(place)
    looks = {
        "x": 100 * (place.x - left) / (right - left),
        "y": 100 * (top - place.y) / (top - bottom),
        "radius": 1.3 * radii(place),
        "colour": node_colours(place.index, node_values)[0],
        "regulates": directed & place.index.isin(drawn.gene_a),
    }
    return pd.DataFrame(looks).round(2).to_dict("index")


def _about(gene: object, labels: Mapping[str, str], node_values: pd.Series | None) -> str:
    sentences = [f"Its identifier is {gene}."] if gene in labels else []
    if node_values is not None and gene in node_values.index:
        sentences.append(f"Its colour shows {node_values.name or 'its value'} = {readable(node_values[gene])}.")
    return " ".join(sentences)
