"""What all figures share: colours, axes, legends, and names that stay text."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.typing import ColorType

BLUE, RED, GREY, GREEN = "#0072b2", "#d1402b", "#8a8f98", "#009e73"
PALETTE = [BLUE, "#e69f00", GREEN, "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#f0e442"]
"""Okabe and Ito's colours, which stay apart under colour blindness."""
DIVERGING, SEQUENTIAL = "RdBu_r", "viridis"
MANY_POINTS = 2000
"""Beyond this, points are drawn as an image inside a vector figure, which keeps its file small."""


def axes(ax: Axes | None) -> Axes:
    """The given axes, or those of a new figure."""
    return plt.subplots(layout="constrained")[1] if ax is None else ax


def plain(name: object) -> str:
    """Keep matplotlib from reading a name as a formula."""
    return "" if name is None else _joined(name).replace("$", r"\$")


def label_of(gene: object, labels: Mapping | pd.Series | None) -> str:
    """A gene's symbol, or else its identifier."""
    label = None if labels is None else labels.get(gene)
    return label if isinstance(label, str) and label else str(gene)


def name_axes(ax: Axes, x: object, y: object) -> Axes:
    """Label both axes."""
    ax.set(xlabel=plain(x), ylabel=plain(y))
    return ax


def use_log(ax: Axes, which: str) -> None:
    """Make the x or y axis, or both, logarithmic. Over a short range matplotlib's own tick labels collide."""
    for name in which:
        ax.set(**{f"{name}scale": "log"})
        axis = ax.xaxis if name == "x" else ax.yaxis
        low, high = axis.get_view_interval()
        if high < 300 * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())


def nothing(ax: Axes, sentence: str = "Nothing to show.") -> Axes:
    """Put a sentence in the place of an empty figure."""
    ax.text(0.5, 0.5, sentence, ha="center", va="center", color="#555555", transform=ax.transAxes)
    ax.set_axis_off()
    return ax


def styles(groups: pd.Series, *, sort: bool = True) -> Iterator[tuple[Hashable, np.ndarray, ColorType, str]]:
    """Yield each group's name, which rows are in it, its colour and its marker."""
    for (level, colour), marker in zip(colours(groups, sort=sort).items(), cycle("os^DvP")):
        yield level, groups.isin([level]).to_numpy(), colour, marker


def needs_colour_bar(groups: pd.Series) -> bool:
    """Numbers with more distinct values than the palette has colours."""
    return pd.api.types.is_numeric_dtype(groups) and groups.nunique() > len(PALETTE)


def colours(groups: pd.Series, *, sort: bool = True) -> dict[Hashable, ColorType]:
    """A colour for each group that occurs. Sorted, a group has the same colour in every figure."""
    levels = list(pd.factorize(groups, sort=sort or isinstance(groups.dtype, pd.CategoricalDtype))[1])
    palette = PALETTE if len(levels) <= len(PALETTE) else sns.color_palette(SEQUENTIAL, len(levels))
    return dict(zip(levels, palette, strict=False))


def dot(colour: ColorType, marker: str = "o", **style: Any) -> Line2D:
    """A marker for a legend."""
    return Line2D([], [], linestyle="", marker=marker, color=colour, **style)


def legend(ax: Axes, entries: Mapping[Hashable, Artist], title: object = None, **place: Any) -> None:
    """Add a legend. Beside wide axes it hides nothing; narrow ones have no room to spare, and get it on top."""
    if not entries:
        return
    names = [plain(name) for name in entries]
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    if not place and inches > 4:
        place = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "ncols": 1 + len(names) // 20}
    elif not place:
        columns = max(1, int(inches * 72 / plt.rcParams["font.size"] / (0.55 * max(map(len, names)) + 2.5)))
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1.01), "ncols": columns, "fontsize": "small"}
        rows = math.ceil(len(names) / columns) + (1 if title else 0)
        ax.set_title(ax.get_title("left"), loc="left", pad=8 + 12 * rows)
    style: dict = {"frameon": False, "alignment": "left", "borderaxespad": 0, "columnspacing": 1, "handlelength": 1.4}
    ax.legend(list(entries.values()), names, title=plain(title), handletextpad=0.4, **style, **place)


def colour_bar(
    ax: Axes, scale: ScalarMappable, label: object, bounds: tuple[float, float, float, float] = (1.02, 0.2, 0.025, 0.6)
) -> None:
    """Add a colour bar beside the axes."""
    ax.figure.colorbar(scale, cax=ax.inset_axes(bounds), label=plain(label))


def slant_if_crowded(ax: Axes) -> None:
    """Slant the names under the axes if they would touch."""
    names = ax.get_xticklabels()
    if names and max(name.get_window_extent().width for name in names) > 0.8 * ax.bbox.width / len(names):
        for name in names:
            name.set(rotation=45 if len(names) <= 20 else 90, ha="right", rotation_mode="anchor")


def name_rows(ax: Axes, names: Sequence[object]) -> None:
    """Name the rows of a horizontal chart, the first on top."""
    short = [text if len(text) <= 55 else text[:54] + "…" for text in map(_joined, names)]
    ax.set_yticks(range(len(short)), [plain(text) for text in short])
    ax.set_ylim(len(short) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def _joined(name: object) -> str:
    return " – ".join(map(str, name)) if isinstance(name, tuple) else str(name)
