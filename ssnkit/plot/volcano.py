"""The volcano plot."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ssnkit.checks import require_columns
from ssnkit.fdr import FDR_LEVEL
from ssnkit.plot.canvas import BLUE, GREY, MANY_POINTS, RED, axes, dot, label_of, legend, name_axes, nothing
from ssnkit.plot.name_tags import NameTags


def volcano(
    table: pd.DataFrame,
    *,
    fdr: float = FDR_LEVEL,
    top: int = 8,
    labels: Mapping | pd.Series | None = None,
    xlabel: str = "effect",
    positive: str = "higher",
    negative: str = "lower",
    marker: str = "o",
    ax: Axes | None = None,
) -> Axes:
    """Draw each feature's p-value against its effect, and name the best.

    Parameters
    ----------
    table
        A row for each feature, with effect, p_value and p_adj, as from `differential_targeting` or `moderated_t`.
    fdr
        Features whose p_adj is below this are red or blue, by the sign of their effect. The others are grey.
    top
        How many of the significant features to name.
    labels
        The symbol to show for each identifier.
    xlabel
        The title of the effects' axis.
    positive, negative
        The legend's words for red and for blue.
    marker
        The shape of the points. `network` draws regulators as "D", a diamond.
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
    >>> table = pd.DataFrame({"effect": [2, -1], "p_value": [1e-4, 0.3], "p_adj": [2e-4, 0.3]}, ["TP53", "ATM"])
    >>> [text.get_text() for text in plot.volcano(table).texts]
    ['TP53']
    """
    require_columns(table, ["effect", "p_value", "p_adj"], "table")
    ax = axes(ax)
    ranked = table.dropna(subset=["effect", "p_value"]).sort_values("p_value", kind="stable")
    if ranked.empty:
        return nothing(ax)
    points = np.column_stack([ranked.effect, -np.log10(ranked.p_value.clip(lower=1e-300))])
    called, up, many = (ranked.p_adj < fdr).to_numpy(), points[:, 0] > 0, len(points) > MANY_POINTS
    entries: dict[Hashable, Artist] = {}
    for name, chosen, colour in (("", ~called, GREY), (positive, called & up, RED), (negative, called & ~up, BLUE)):
        x, y = points[chosen].T
        ax.scatter(x, y, s=6 if many else 16, color=colour, marker=marker, lw=0, rasterized=many)
        if name and chosen.any():
            entries[f"{name} ({chosen.sum():,})"] = dot(colour, marker)
    reach = 1.15 * np.abs(points[:, 0]).max() or 1
    ax.set(xlim=(-reach, reach), ylim=(0, max(2, 1.15 * points[:, 1].max())))
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    near = points[:MANY_POINTS]
    NameTags(ax, near, [label_of(name, labels) for name in ranked.index[called][:top]], radii=np.full(len(near), 2.5))
    legend(ax, entries, f"At FDR {fdr:g}", loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return name_axes(ax, xlabel, "−log₁₀ p")
