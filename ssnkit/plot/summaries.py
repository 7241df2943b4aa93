"""Estimates side by side: bars, intervals, lines and survival curves."""

from collections.abc import Hashable
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ssnkit.checks import require_columns
from ssnkit.plot import canvas
from ssnkit.plot.canvas import BLUE, GREY, axes, name_axes, nothing


def bars(values: pd.Series, *, xlabel: str, ax: Axes | None = None) -> Axes:
    """Draw a horizontal bar for each label, the first on top.

    Parameters
    ----------
    values
        The length of each bar, by its label.
    xlabel
        The title of the horizontal axis.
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
    >>> ax = plot.bars(pd.Series({"miR-21": 12, "miR-19b": 7}), xlabel="edges")
    >>> [name.get_text() for name in ax.get_yticklabels()]
    ['miR-21', 'miR-19b']
    """
    ax = axes(ax)
    if values.empty:
        return nothing(ax)
    ax.barh(range(len(values)), values.to_numpy(dtype=float), color=BLUE, height=0.7)
    canvas.name_rows(ax, list(values.index))
    if pd.api.types.is_integer_dtype(values):
        ax.locator_params(axis="x", integer=True)
    return name_axes(ax, xlabel, None)


def intervals(table: pd.DataFrame, *, xlabel: str, reference: float | None = None, ax: Axes | None = None) -> Axes:
    """Draw estimates with their intervals, one below the other, as a forest plot.

    Parameters
    ----------
    table
        The columns estimate, low and high; the index names the rows. With a column hue, rows of one label stand
        together, in a colour for each hue.
    xlabel
        The title of the horizontal axis.
    reference
        Where to draw a dashed line, such as at no effect.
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
    >>> table = pd.DataFrame({"estimate": [1.8], "low": [1.2], "high": [2.7]}, index=["H19"])
    >>> plot.intervals(table, xlabel="hazard ratio", reference=1).get_xlabel()
    'hazard ratio'
    """
    require_columns(table, ["estimate", "low", "high"], "table")
    ax = axes(ax)
    if table.empty:
        return nothing(ax)
    rows, names = table.index.factorize()
    hues = table["hue"] if "hue" in table else pd.Series("", table.index)
    entries = {}
    for i, (level, chosen, colour, marker) in enumerate(canvas.styles(hues, sort=False)):
        part = table[chosen]
        y = rows[chosen] + 0.7 * ((i + 0.5) / hues.nunique() - 0.5)
        ax.hlines(y, part["low"], part["high"], color=colour, linewidth=1.4)
        (entries[level],) = ax.plot(part["estimate"], y, marker, color=colour, markersize=4.5)
    for row in range(1, len(names), 2):
        ax.axhspan(row - 0.5, row + 0.5, color=GREY, alpha=0.1, linewidth=0)
    if reference is not None:
        ax.axvline(reference, color="#333333", linewidth=0.8, linestyle="--")
    if "hue" in table:
        canvas.legend(ax, entries)
    canvas.name_rows(ax, list(names))
    return name_axes(ax, xlabel, None)


def lines(
    long: pd.DataFrame,
    *,
    x: str,
    y: str,
    hue: str | None = None,
    log: Literal["", "x", "y", "xy"] | bool = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw the mean of one column along another, with a line for each group.

    Parameters
    ----------
    long
        A table with a row for each value.
    x, y
        The column to run along, and the column whose mean is drawn.
    hue
        The column of groups; without it there is one line.
    log
        Which axes are logarithmic: "x", "y" or "xy". True means both.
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
    >>> trials = pd.DataFrame({"samples": [50, 50, 100, 100], "power": [0.25, 0.75, 0.5, 1.0]})
    >>> plot.lines(trials, x="samples", y="power").lines[0].get_ydata().tolist()
    [0.5, 0.75]
    """
    require_columns(long, [x, y] if hue is None else [x, y, hue], "long")
    ax = axes(ax)
    if long.empty:
        return nothing(ax)
    hues = pd.Series("", long.index) if hue is None else long[hue]
    entries = {}
    for level, chosen, colour, marker in canvas.styles(hues, sort=pd.api.types.is_numeric_dtype(hues)):
        means = long[chosen].groupby(x, observed=True)[y].mean()
        along = means.index if pd.api.types.is_numeric_dtype(means.index) else list(map(canvas.plain, means.index))
        marker = marker if len(means) <= 30 else ""
        (entries[level],) = ax.plot(along, means.to_numpy(), color=colour, marker=marker, markersize=4)
    canvas.use_log(ax, "xy" if log is True else log or "")
    if hue is not None:
        canvas.legend(ax, entries, hue)
    return name_axes(ax, x, y)


def kaplan_meier(time: pd.Series, event: pd.Series, groups: pd.Series, *, ax: Axes | None = None) -> Axes:
    """Draw each group's survival curve, with a tick wherever a patient is censored.

    The three Series are matched by name, and patients who lack any of them are left out.

    Parameters
    ----------
    time
        Each patient's time to the event, or to the last follow-up.
    event
        1 if the event happened, and 0 if the time is censored.
    groups
        Each patient's group.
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
    >>> ax = plot.kaplan_meier(cohort.samples.OS_MONTHS, cohort.samples.OS_STATUS, cohort.samples.group)
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['A (n = 34)', 'B (n = 19)']
    """
    from statsmodels.duration.survfunc import SurvfuncRight  # slow to import, and seldom needed

    ax = axes(ax)
    patients = pd.DataFrame({"time": time, "event": event, "group": groups}).dropna()
    if patients.empty:
        return nothing(ax)
    entries: dict[Hashable, Artist] = {}
    for level, chosen, colour, _ in canvas.styles(patients.group):
        times, events = patients.loc[chosen, ["time", "event"]].to_numpy(dtype=float).T
        curve = SurvfuncRight(times, events)
        steps, alive = np.r_[0, curve.surv_times], np.r_[1, curve.surv_prob]
        name = f"{level} (n = {len(times)})"
        (entries[name],) = ax.step(np.r_[steps, times.max()], np.r_[alive, alive[-1]], where="post", color=colour)
        censored = times[events == 0]
        ax.plot(censored, alive[np.searchsorted(steps, censored, side="right") - 1], "|", color=colour, markersize=5)
    ax.set(xlim=(0, None), ylim=(0, 1.03))
    canvas.legend(ax, entries, groups.name)
    return name_axes(ax, time.name or "time", "share without the event")
