"""Tables as colours."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, to_rgb
from matplotlib.patches import Patch
from scipy.cluster import hierarchy

from ssnkit.plot import canvas
from ssnkit.plot.canvas import DIVERGING, GREY, SEQUENTIAL, axes, name_axes, nothing, plain


def heatmap(
    frame: pd.DataFrame,
    *,
    label: str | None,
    center: float | None = None,
    limits: tuple[float, float] | None = None,
    annotate: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw a table as colours, with its rows and columns in the order that they have.

    Parameters
    ----------
    frame
        The numbers to draw. Rows and columns are named if there is room.
    label
        The title of the colour bar, or None for no bar.
    center
        If given, colours run from blue to red around this value.
    limits
        The values at the two ends of the colour scale.
    annotate
        Print each value in its cell.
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
    >>> ax = plot.heatmap(cohort.genes.iloc[:, :4].corr(), label="correlation", center=0, annotate=True)
    >>> len(ax.texts)
    16
    """
    ax = axes(ax)
    if frame.empty:
        return nothing(ax)
    values = frame.to_numpy(dtype=float)
    cmap, norm = (SEQUENTIAL, None) if center is None else (DIVERGING, CenteredNorm(center))
    image = ax.imshow(values, cmap=cmap, norm=norm, aspect="auto", interpolation="nearest")
    if limits:
        image.set_clim(limits)
    if label is not None:
        canvas.colour_bar(ax, image, label)
    if annotate:
        for row, column in np.argwhere(np.isfinite(values)):
            value = values[row, column]
            ink = "black" if _luminance(image.cmap(image.norm(value))) > 0.3 else "white"
            text = f"{value:.0f}" if value == round(value) or abs(value) >= 10 else f"{value:.2f}"
            ax.text(column, row, text, ha="center", va="center", color=ink, fontsize="small")
    _name_features(ax, frame.index)
    names = frame.columns if frame.shape[1] <= ax.bbox.width / ax.figure.dpi * 12 else []
    ax.set_xticks(range(len(names)), [plain(name) for name in names])
    if len(names) > ax.bbox.width / ax.figure.dpi * 6:
        ax.tick_params("x", labelsize="xx-small", labelrotation=90)
    else:
        canvas.slant_if_crowded(ax)
    ax.spines[:].set_visible(False)
    return name_axes(ax, frame.columns.name, frame.index.name)


def clustered(
    table: pd.DataFrame, groups: pd.Series | None = None, *, label: str = "z-score", ax: Axes | None = None
) -> Axes:
    """Draw a heat map in which like samples, and like features, stand together.

    Each feature is standardised. Samples run across and features down, each in the order of Ward's clustering (more
    than 5,000 keep their order).

    Parameters
    ----------
    table
        The values, as samples x features.
    groups
        Each sample's group, or a continuous value, to show as a strip above the map.
    label
        The title of the colour bar.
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
    >>> plot.clustered(cohort.genes, cohort.samples.group).get_xlabel()
    '53 samples'
    """
    ax = axes(ax)
    if table.empty:
        return nothing(ax)
    scores = ((table - table.mean()) / table.std().replace(0, 1)).fillna(0)
    scores = scores.iloc[_order(scores.to_numpy()), _order(scores.to_numpy().T)]
    image = ax.imshow(scores.T.to_numpy(), aspect="auto", interpolation="nearest", cmap=DIVERGING, vmin=-3, vmax=3)
    canvas.colour_bar(ax, image, label, (1.02, 0, 0.025, 0.4))
    _name_features(ax, scores.columns)
    ax.set_xticks([])
    ax.spines[:].set_visible(False)
    if groups is not None:
        groups = groups.reindex(scores.index)
        strip = ax.inset_axes((0, 1.01, 1, 0.04))
        strip.set_axis_off()
        if canvas.needs_colour_bar(groups):
            shown = strip.imshow(
                [groups.to_numpy(dtype=float)], aspect="auto", cmap=SEQUENTIAL, interpolation="nearest"
            )
            canvas.colour_bar(ax, shown, groups.name, (1.02, 0.55, 0.025, 0.4))
        else:
            palette = canvas.colours(groups)
            strip.imshow([[to_rgb(palette.get(g, GREY)) for g in groups]], aspect="auto", interpolation="nearest")
            entries = {level: Patch(color=colour) for level, colour in palette.items()}
            canvas.legend(ax, entries, groups.name, loc="upper left", bbox_to_anchor=(1.02, 1.05))
    return name_axes(ax, f"{len(table):,} samples", None)


def _luminance(colour: tuple[float, ...] | np.ndarray) -> float:
    """How bright an sRGB colour looks, from 0 to 1, by the formula of the Web Content Accessibility Guidelines."""
    light = [part / 12.92 if part <= 0.03928 else ((part + 0.055) / 1.055) ** 2.4 for part in colour[:3]]
    return np.dot(light, (0.2126, 0.7152, 0.0722))


def _order(rows: np.ndarray) -> np.ndarray:
    return hierarchy.leaves_list(hierarchy.linkage(rows, "ward")) if 2 < len(rows) <= 5000 else np.arange(len(rows))


def _name_features(ax: Axes, names: pd.Index) -> None:
    """Name the rows, unless they are too many to read."""
    each_inch = len(names) / (ax.bbox.height / ax.figure.dpi)
    if each_inch <= 12:
        canvas.name_rows(ax, list(names))
        if each_inch > 6.5:
            ax.tick_params("y", labelsize="xx-small")
    else:
        ax.set_yticks([])
