"""Scatter plots."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType

from ssnkit.checks import require_columns
from ssnkit.plot import canvas
from ssnkit.plot.canvas import BLUE, GREY, MANY_POINTS, RED, axes, name_axes, nothing
from ssnkit.plot.name_tags import NameTags


def samples(coordinates: pd.DataFrame, groups: pd.Series | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw each sample as a point, coloured by its group or by a continuous value.

    Parameters
    ----------
    coordinates
        A row for each sample, such as its principal components. The first two columns are drawn.
    groups
        Each sample's group. Numbers with more than eight distinct values get a colour bar.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from ssnkit import datasets, plot
    >>> cohort = datasets.simulate_rewiring(n_genes=20)
    >>> plot.samples(cohort.genes[["GENE01", "GENE02"]], cohort.samples.group).get_xlabel()
    'GENE01'
    """
    y = coordinates.iloc[:, 1] if coordinates.shape[1] > 1 else pd.Series(0.0, coordinates.index)
    return _grouped(axes(ax), coordinates.iloc[:, 0], y, groups)


def edge_scatter(x: pd.Series, y: pd.Series, groups: pd.Series | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw two genes against each other, with a least-squares line for each group.

    Parameters
    ----------
    x, y
        The two genes' expression, matched by sample. Their names label the axes.
    groups
        Each sample's group. Without it, or with a continuous value, there is one line for all samples.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from ssnkit import datasets, plot
    >>> cohort = datasets.simulate_rewiring(n_genes=20)
    >>> ax = plot.edge_scatter(cohort.genes.GENE01, cohort.genes.GENE02, cohort.samples.group)
    >>> len(ax.lines)
    2
    """
    ax = _grouped(axes(ax), x, y, groups)
    if groups is None or canvas.needs_colour_bar(groups):
        parts: list[tuple[pd.Series, ColorType]] = [(x, "#333333")]
    else:
        parts = [(x[chosen], colour) for _, chosen, colour, _ in canvas.styles(groups.reindex(x.index))]
    for part, colour in parts:
        both = pd.DataFrame({"x": part, "y": y.reindex(part.index)}).dropna()
        if both.x.nunique() > 1:
            ends = np.array([both.x.min(), both.x.max()])
            ax.plot(ends, np.polyval(np.polyfit(both.x, both.y, 1), ends), color=colour, linewidth=1.8)
    return ax


def scatter(
    x: pd.Series,
    y: pd.Series,
    *,
    diagonal: bool = False,
    highlight: pd.Series | Iterable[Hashable] | None = None,
    highlight_label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one set of values against another, with chosen points in red.

    Parameters
    ----------
    x, y
        The values, matched by label. Their names label the axes.
    diagonal
        Add the line on which y equals x.
    highlight
        The points to draw in red: a boolean Series, or their labels.
    highlight_label
        The legend's word for them; by default, the name of the boolean Series.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from ssnkit import datasets, plot
    >>> cohort = datasets.simulate_rewiring(n_genes=20)
    >>> means, spreads = cohort.genes.mean().rename("mean"), cohort.genes.std().rename("SD")
    >>> plot.scatter(means, spreads, highlight=["GENE01"], highlight_label="planted").get_ylabel()
    'SD'
    """
    ax = axes(ax)
    if not x.index.equals(y.index):
        x, y = x.align(y, join="inner")
    if x.empty:
        return nothing(ax)
    _dots(ax, x, y, color=BLUE if highlight is None else GREY)
    if highlight is not None:
        if isinstance(highlight, pd.Series) and pd.api.types.is_bool_dtype(highlight):
            highlight_label = highlight_label or highlight.name
            highlight = highlight.loc[highlight].index
        chosen = x.index.isin(list(highlight))
        _dots(ax, x[chosen], y[chosen], color=RED)
        if highlight_label:
            canvas.legend(ax, {highlight_label: canvas.dot(RED)})
    if diagonal:
        ax.axline((x.median(), x.median()), slope=1, color="#333333", linewidth=0.8, linestyle="--")
    return name_axes(ax, x.name, y.name)


def quantiles(
    a: pd.Series | np.ndarray | Sequence[float],
    b: pd.Series | np.ndarray | Sequence[float],
    *,
    xlabel: str,
    ylabel: str,
    ax: Axes | None = None,
) -> Axes:
    """Compare two distributions by drawing the quantiles of `b` against those of `a`.

    Equal distributions lie on the diagonal.

    Parameters
    ----------
    a, b
        The two sets of values. They may differ in length.
    xlabel, ylabel
        The titles of the axes of `a` and of `b`.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from ssnkit import plot
    >>> plot.quantiles([1, 2, 3, 4], [2, 4, 6, 8, 10], xlabel="expected", ylabel="observed").get_ylabel()
    'observed'
    """
    count = min(len(a), len(b), 300)
    if count == 0:
        return nothing(axes(ax))
    levels = (np.arange(count) + 0.5) / count
    x, y = pd.Series(np.nanquantile(a, levels), name=xlabel), pd.Series(np.nanquantile(b, levels), name=ylabel)
    return scatter(x, y, diagonal=True, ax=ax)


def degree_distribution(centralities: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw how many genes have each number of partners (degree).

    The axes are logarithmic if some degree reaches 30.

    Parameters
    ----------
    centralities
        A row for each gene, with the column degree, as from `ssnkit.node_centralities`.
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
    >>> plot.degree_distribution(pd.DataFrame({"degree": [1, 1, 1, 2, 2, 40]})).get_xscale()
    'log'
    """
    require_columns(centralities, ["degree"], "centralities")
    ax = axes(ax)
    counts = centralities["degree"].value_counts().sort_index()
    if counts.empty:
        return nothing(ax, "The network has no edges.")
    _dots(ax, counts.index, counts, color=BLUE)
    if counts.index.max() >= 30:
        canvas.use_log(ax, "xy")
    else:
        ax.set(xlim=(0, counts.index.max() + 1), ylim=(0, counts.max() * 1.1))
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator("auto", integer=True))
    return name_axes(ax, "degree", "genes")


def centrality(
    centralities: pd.DataFrame,
    measure: str,
    *,
    top: int = 5,
    labels: Mapping | pd.Series | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each gene's centrality against its degree, and name the most central genes.

    Parameters
    ----------
    centralities
        A row for each gene, with degree and the measure, as from `ssnkit.node_centralities`.
    measure
        The column to draw, such as "betweenness" or "pagerank".
    top
        How many genes to name. Those that tie with an unnamed one are not named either.
    labels
        The symbol to show for each identifier.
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
    >>> table = pd.DataFrame({"degree": [2, 1, 1], "pagerank": [0.5, 0.25, 0.25]}, index=["TP53", "MDM2", "ATM"])
    >>> [text.get_text() for text in plot.centrality(table, "pagerank", top=1).texts]
    ['TP53']
    """
    require_columns(centralities, ["degree", measure], "centralities")
    ax = axes(ax)
    if centralities.empty:
        return nothing(ax, "The network has no edges.")
    ranked = centralities.sort_values(measure, ascending=False, kind="stable")
    leaders = ranked.index[ranked[measure].round(9).rank(method="max", ascending=False) <= top]
    scatter(ranked["degree"], ranked[measure], highlight=list(leaders), ax=ax)
    ax.margins(0.12)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    points = ranked[["degree", measure]].to_numpy(dtype=float)[:MANY_POINTS]
    NameTags(ax, points, [canvas.label_of(gene, labels) for gene in leaders], radii=np.full(len(points), 3.0))
    return ax


def _grouped(ax: Axes, x: pd.Series, y: pd.Series, groups: pd.Series | None) -> Axes:
    y = y.reindex(x.index)
    if groups is None:
        _dots(ax, x, y, color=BLUE)
        return name_axes(ax, x.name, y.name)
    groups = groups.reindex(x.index)
    missing = groups.isna()
    entries = {}
    if canvas.needs_colour_bar(groups):
        dots = _dots(ax, x[~missing], y[~missing], c=groups[~missing].astype(float), cmap=canvas.SEQUENTIAL)
        canvas.colour_bar(ax, dots, groups.name)
    else:
        for level, chosen, colour, marker in canvas.styles(groups):
            _dots(ax, x[chosen], y[chosen], color=colour, marker=marker)
            entries[level] = canvas.dot(colour, marker)
    if missing.any():
        _dots(ax, x[missing], y[missing], color=GREY, marker="X")
        if entries:
            entries["not known"] = canvas.dot(GREY, "X")
    canvas.legend(ax, entries, groups.name)
    return name_axes(ax, x.name, y.name)


def _dots(ax: Axes, x: pd.Series | pd.Index, y: pd.Series, **style: Any) -> PathCollection:
    many = len(x) > MANY_POINTS
    size = 5 if many else 14 if len(x) > 150 else 26
    return ax.scatter(x, y, s=size, alpha=0.4 if many else 0.8, linewidths=0, rasterized=many, **style)
