"""A network of genes, with or without its miRNAs."""

from collections.abc import Collection, Hashable, Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize, to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.pyplot import get_cmap

from ssnkit.checks import require_columns
from ssnkit.graph import ENDS
from ssnkit.plot.canvas import BLUE, GREEN, GREY, PALETTE, RED, axes, colour_bar, dot, label_of, legend, nothing
from ssnkit.plot.name_tags import NameTags
from ssnkit.plot.placement import limits, positions

THRESHOLD = 1.5
MAX_LABELS = 120
_GENE, _MIRNA, _OUTLINE = "#dfe5ec", "#f0c64a", "#444444"


def network(
    edges: pd.DataFrame,
    *,
    weight: str,
    kind: str | None = None,
    node_values: pd.Series | None = None,
    threshold: float = THRESHOLD,
    labels: Mapping | pd.Series | None = None,
    marked: Collection = (),
    directed: bool = False,
    mirnas: pd.DataFrame | None = None,
    max_edges: int = 150,
    max_mirnas: int = 25,
    positive: str | None = None,
    negative: str | None = None,
    node_label: str | None = None,
    marked_label: str = "lncRNA",
    seed: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw a network of genes, with edges red or blue by the sign of their weight, and wide by its size.

    Parameters
    ----------
    edges
        A table with gene_a, gene_b and the weight, best first.
    weight
        The name of the column that holds the weights.
    kind
        A column of labels by which to colour the edges instead. Of ordered categories, the lowest is grey.
    node_values
        A value for each gene, such as a t statistic, by which it is coloured.
    threshold
        Genes whose value is within this distance of zero are white.
    labels
        The symbol to show for each identifier.
    marked
        The genes to draw as squares.
    directed
        Whether gene_a regulates gene_b. Regulators are then diamonds, and arrows point to their targets. If the table
        has the column in_prior, edges that the prior lacks are dashed.
    mirnas
        Each gene's miRNAs (gene, mirna). Those that most edges share are added, as triangles.
    max_edges
        Only the first so many edges are drawn.
    max_mirnas
        The greatest number of miRNAs to add.
    positive, negative, node_label, marked_label
        The legend's words for red edges, blue edges, the genes' colours and the squares.
    seed
        Fixes the layout.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import plot
    >>> edges = pd.DataFrame({"gene_a": ["TP53", "TP53"], "gene_b": ["MDM2", "ATM"], "effect": [0.8, -0.4]})
    >>> ax = plot.network(edges, weight="effect", positive="gained", negative="lost")
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['gained', 'lost']
    """
    require_columns(edges, [*ENDS, weight], "edges")
    ax = axes(ax)
    if edges.empty:
        return nothing(ax, "The network has no edges.")
    shown = edges.head(max_edges)
    binding = _binding(shown, mirnas, max_mirnas)
    links = pd.concat([shown[ENDS].astype(object), binding])
    place = positions(links, aspect=ax.bbox.width / ax.bbox.height, seed=seed).sort_values(
        "degree", ascending=False, kind="stable"
    )
    segments = np.stack([place.loc[links[end], ["x", "y"]].to_numpy() for end in ENDS], axis=1)
    edge_colours, widths = edge_styles(shown, weight, kind)
    ax.add_collection(LineCollection(list(segments[len(shown) :]), colors=GREY, linewidths=0.5, alpha=0.6, zorder=1))
    dashes = np.where(shown.in_prior, "-", "--").tolist() if directed and "in_prior" in shown else ["-"] * len(shown)
    if directed:
        _arrows(ax, segments, radii(place)[shown.gene_b], edge_colours, widths, dashes)
    else:
        ax.add_collection(
            LineCollection(list(segments[: len(shown)]), colors=edge_colours, linewidths=widths, alpha=0.8)
        )

    fills, scale = node_colours(place.index, node_values, threshold)
    is_mirna = place.index.isin(binding.gene_b)
    shapes = np.where(is_mirna, "^", np.where(place.index.isin(list(marked)), "s", "o"))
    shapes[directed & place.index.isin(shown.gene_a)] = "D"
    nodes = place.assign(fill=np.where(is_mirna, _MIRNA, fills), shape=shapes, radius=radii(place))
    for shape, part in nodes.groupby("shape"):
        ax.scatter(part.x, part.y, (2 * part.radius) ** 2, part.fill, marker=shape, ec=_OUTLINE, lw=0.7, zorder=3)
    names = [label_of(gene, labels) for gene in nodes.index[:MAX_LABELS]]
    NameTags(ax, nodes[["x", "y"]].to_numpy(), names, radii=nodes.radius.to_numpy(), lines=segments)
    across, up = limits(place)
    ax.set(xlim=across, ylim=up)
    ax.set_axis_off()

    entries: dict[Hashable, Artist] = {}
    signs = {positive or f"{weight} > 0": RED, negative or f"{weight} < 0": BLUE}
    for name, colour in (kind_colours(shown[kind]) if kind else signs).items():
        if colour in edge_colours:
            entries[name] = Line2D([], [], color=colour, linewidth=2.5)
    if "--" in dashes:
        entries["not in the prior"] = Line2D([], [], color=_OUTLINE, linestyle="--")
    for shape, name, fill in (("D", "regulator", "white"), ("s", marked_label, "white"), ("^", "miRNA", _MIRNA)):
        if shape in shapes:
            entries[name] = dot(fill, shape, markeredgecolor=_OUTLINE, markersize=7)
    sizes = shown[weight].abs()
    title = f"Width: |{weight}| from {sizes.min():.2g} to {sizes.max():.2g}"
    if len(shown) < len(edges):
        title += f"; the first {len(shown):,} of {len(edges):,} edges"
    legend(ax, entries, title, loc="upper left", bbox_to_anchor=(0.01, 0), ncols=4)
    if scale is not None and node_values is not None:
        colour_bar(ax, scale, node_label or node_values.name, (1.01, 0.3, 0.018, 0.4))
    return ax


def _arrows(ax: Axes, segments: np.ndarray, gaps: pd.Series, colours: list, widths: np.ndarray, dashes: list) -> None:
    """Each arrow stops at the rim of its target."""
    for ends, gap, colour, width, dash in zip(segments, gaps, colours, widths, dashes, strict=False):
        shared = {"color": colour, "shrinkA": 0, "mutation_scale": 9 + 2 * width}
        ax.add_patch(FancyArrowPatch(*ends, arrowstyle="-", shrinkB=gap + 4, lw=width, ls=dash, alpha=0.8, **shared))
        ax.add_patch(FancyArrowPatch(*ends, arrowstyle="-|>", shrinkB=gap, lw=0, **shared))


def edge_styles(edges: pd.DataFrame, weight: str, kind: str | None = None) -> tuple[list[str], np.ndarray]:
    """Each edge's colour, and its width in points."""
    require_columns(edges, [weight], "edges")
    values = np.nan_to_num(edges[weight].to_numpy(dtype=float))
    sizes = np.abs(values)
    widths = 0.7 + 2.3 * (sizes - sizes.min()) / np.ptp(sizes) if np.ptp(sizes) else np.full(len(sizes), 1.5)
    if kind:
        return edges[kind].astype(object).map(kind_colours(edges[kind])).fillna(GREY).tolist(), widths
    return [RED if value > 0 else BLUE if value < 0 else GREY for value in values], widths


def kind_colours(kinds: pd.Series) -> dict[Hashable, str]:
    """Categories keep their colours, whichever of them occur."""
    levels = kinds.astype("category").cat
    return dict(zip(levels.categories, cycle([GREY, BLUE, GREEN, RED] if levels.ordered else PALETTE)))


def radii(place: pd.DataFrame) -> pd.Series:
    """Each gene's radius in points: larger for hubs, and smaller in a crowd."""
    return (3.2 + 1.1 * np.sqrt(place.degree.clip(upper=30))) * min(1, (80 / len(place)) ** 0.4)


def node_colours(
    genes: pd.Index, values: pd.Series | None, threshold: float = THRESHOLD
) -> tuple[list[str], ScalarMappable | None]:
    """Each gene's colour, and their scale: purple to orange, so that it is not taken for the edges'."""
    if values is None:
        return [_GENE] * len(genes), None
    numbers = values.reindex(genes).to_numpy(dtype=float)
    limit = max(np.abs(numbers[np.isfinite(numbers)]).max(initial=0), 2 * threshold) or 1

    def shades(points: np.ndarray) -> np.ndarray:
        return np.where(np.abs(points)[:, None] < threshold, 1.0, get_cmap("PuOr_r")(0.5 + 0.4 * points / limit))

    scale = ScalarMappable(Normalize(-limit, limit), ListedColormap(shades(np.linspace(-limit, limit, 255))))
    fills = shades(np.nan_to_num(numbers).clip(-limit, limit))
    return [_GENE if np.isnan(number) else to_hex(fill) for number, fill in zip(numbers, fills, strict=True)], scale


def _binding(edges: pd.DataFrame, mirnas: pd.DataFrame | None, limit: int) -> pd.DataFrame:
    """Links from genes (gene_a) to the miRNAs (gene_b) that they share with a partner."""
    if mirnas is None:
        return pd.DataFrame(columns=ENDS, dtype=object)
    require_columns(mirnas, ["gene", "mirna"], "mirnas")
    pairs = mirnas[["gene", "mirna"]].astype(object).drop_duplicates()
    shared = edges[ENDS].astype(object).merge(pairs.rename(columns={"gene": "gene_a"}))
    shared = shared.merge(pairs.rename(columns={"gene": "gene_b"}))
    common = shared.groupby("mirna").size().sort_values(ascending=False, kind="stable").index[:limit]
    links = shared[shared.mirna.isin(common)].melt("mirna", value_name="gene")
    return links[["gene", "mirna"]].drop_duplicates().set_axis(ENDS, axis=1)
