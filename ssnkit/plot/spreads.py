"""How values are distributed: by group, against a null, and over a grid."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from ssnkit.checks import require_columns
from ssnkit.plot import canvas
from ssnkit.plot.canvas import BLUE, GREY, RED, axes, name_axes, nothing, plain

_MOST_VALUES = 20_000
"""A density is as smooth from this many evenly spaced quantiles, and far quicker."""


def by_group(values: pd.Series, groups: pd.Series, *, seed: int = 0, ax: Axes | None = None) -> Axes:
    """Draw each sample's value over a box for its group.

    Against a continuous outcome, it draws a scatter plot instead.

    Parameters
    ----------
    values
        A value for each sample, such as an edge's weight.
    groups
        Each sample's group, matched by name. Numbers with more than eight distinct values count as continuous.
    seed
        Fixes how the points are scattered sideways.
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
    >>> ax = plot.by_group(cohort.genes.GENE01, cohort.samples.group)
    >>> [name.get_text() for name in ax.get_xticklabels()]
    ['A', 'B']
    """
    ax = axes(ax)
    values = values.dropna()
    groups = groups.reindex(values.index)
    if canvas.needs_colour_bar(groups):
        ax.scatter(groups, values, s=18, color=BLUE, alpha=0.8, linewidths=0)
        return name_axes(ax, groups.name, values.name)
    palette = canvas.colours(groups)
    if not palette:
        return nothing(ax)
    parts = [values[groups.isin([level])].to_numpy(dtype=float) for level in palette]
    ax.boxplot(parts, positions=range(len(parts)), widths=0.6, showfliers=False, medianprops={"color": "black"})
    rng = np.random.default_rng(seed)  # seaborn's jitter draws on the global generator
    for i, (part, colour) in enumerate(zip(parts, palette.values(), strict=True)):
        ax.scatter(i + rng.uniform(-0.2, 0.2, len(part)), part, s=14, color=colour, alpha=0.75, linewidths=0)
    ax.set_xticks(range(len(parts)), [plain(level) for level in palette])
    canvas.slant_if_crowded(ax)
    return name_axes(ax, groups.name, values.name)


def against_null(
    null_values: ArrayLike, observed: float, *, xlabel: str, null_label: str = "shuffled", ax: Axes | None = None
) -> Axes:
    """Draw a histogram of what chance gives, and a line at what was observed.

    Parameters
    ----------
    null_values
        The values that chance gave, such as the number of edges in each shuffle.
    observed
        The value in the real data.
    xlabel
        The title of the horizontal axis.
    null_label
        The legend's word for the histogram.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from ssnkit import plot
    >>> ax = plot.against_null([0, 0, 1, 0, 2], 14, xlabel="edges")
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['shuffled', 'observed']
    """
    ax = axes(ax)
    values = np.asarray(null_values, dtype=float)
    values = values[np.isfinite(values)]
    if values.size:
        counts = bool((values == values.round()).all() and np.ptp(np.append(values, observed)) <= 60)
        span = (min(values.min(), observed), max(values.max(), observed)) if np.isfinite(observed) else None
        bins = {"discrete": True} if counts else {"bins": 40, "binrange": span if span and span[0] < span[1] else None}
        sns.histplot(x=values, color=GREY, alpha=1, linewidth=0, ax=ax, **bins)
    line = ax.axvline(observed, color=RED, linewidth=2)
    canvas.legend(ax, {null_label: Patch(color=GREY), "observed": line})
    return name_axes(ax, xlabel, "count")


def distributions(long: pd.DataFrame, *, x: str, hue: str, cumulative: bool = False, ax: Axes | None = None) -> Axes:
    """Draw a smooth density of the values in each group.

    Parameters
    ----------
    long
        A table with a row for each value.
    x
        The column of values.
    hue
        The column of groups.
    cumulative
        Draw the share of values up to each point instead, which shows a small shift better.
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
    >>> len(plot.distributions(cohort.samples, x="OS_MONTHS", hue="group").lines)
    2
    """
    require_columns(long, [x, hue], "long")
    ax = axes(ax)
    if long.empty:
        return nothing(ax)
    entries = {}
    for level, chosen, colour, _ in canvas.styles(long[hue], sort=pd.api.types.is_numeric_dtype(long[hue])):
        values = np.sort(long.loc[chosen, x].dropna().to_numpy(dtype=float))
        some = values[:: 1 + len(values) // _MOST_VALUES]
        if values.size and cumulative:
            sns.ecdfplot(x=some, color=colour, ax=ax)
        elif values.size and np.ptp(values):
            sns.kdeplot(x=some, color=colour, cut=0, ax=ax)
        elif values.size:
            ax.axvline(values[0], color=colour)
        entries[level] = Line2D([], [], color=colour)
    canvas.legend(ax, entries, hue)
    return name_axes(ax, x, "cumulative share" if cumulative else "density")


def null_grid(long: pd.DataFrame, *, level: float | None = None, ax: Axes | None = None) -> Axes:
    """Draw the null distribution of mscor for each number of miRNAs (rows) and each correlation (columns).

    All cells have the same horizontal scale.

    Parameters
    ----------
    long
        A row for each draw, with n_mirnas, cor and mscor, as from `NullModel.to_frame`.
    level
        A p-value to mark in each cell, by a dashed line at the mscor that it takes.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from ssnkit import plot, sponge
    >>> ax = plot.null_grid(sponge.null_model(n_samples=5).to_frame(200))
    >>> [name.get_text() for name in ax.get_yticklabels()]
    ['1', '2']
    """
    require_columns(long, ["n_mirnas", "cor", "mscor"], "long")
    ax = axes(ax)
    if long.empty:
        return nothing(ax)
    rows, columns = pd.Index(np.unique(long["n_mirnas"])), pd.Index(np.unique(long["cor"]))
    cells = long.groupby(["n_mirnas", "cor"], observed=True)["mscor"]
    bars = cells.quantile(1 - level) if level else pd.Series(dtype=float)
    reach = float(f"{max([long['mscor'].abs().quantile(0.995), *1.05 * bars]):.2g}") or 1.0
    bins = np.linspace(-reach, reach, 42)
    across = (bins[1:] + bins[:-1]) / 2 / reach * 0.46
    # One pair of axes holds all cells, since 64 of them take seconds to lay out.
    for (n_mirnas, cor), values in cells:
        counts = np.histogram(values, bins)[0]
        left, base = columns.get_loc(cor), rows.get_loc(n_mirnas) + 0.42
        ax.fill_between(left + across, base, base - 0.84 * counts / max(counts.max(), 1), color=BLUE, linewidth=0.5)
        if level:
            ax.vlines(left + bars[n_mirnas, cor] / reach * 0.46, base - 0.6, base, "black", "--", linewidth=0.8)
    ax.vlines(range(len(columns)), -0.5, len(rows) - 0.5, color=GREY, linewidth=0.4, zorder=0)
    ax.set_xticks(range(len(columns)), [f"{cor:.2g}" for cor in columns])
    ax.set_yticks(range(len(rows)), [str(count) for count in rows])
    ax.set(xlim=(-0.55, len(columns) - 0.45), ylim=(len(rows) - 0.4, -0.55))
    return name_axes(
        ax, f"correlation of the two genes\n(each cell spans mscor from −{reach:g} to {reach:g})", "miRNAs"
    )
