"""Labels that keep clear of each other, and of the points, at whatever size the figure is drawn."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text

from ssnkit.plot.canvas import plain

_TURNS = np.radians([90, 270, 0, 180, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250])
_GAPS = (1.0, 6.0, 14.0, 24.0, 36.0)
"""Points between a marker and its label. From the third on, a line joins them."""


class NameTags(Artist):
    """Name the first `len(names)` of the points, in that order. A name that finds no room is left out.

    Places are chosen while drawing, since only then has the layout fixed the size of the axes.
    `radii` are the markers' in points, and `lines` (n x 2 x 2) are avoided where that is possible.
    """

    def __init__(
        self, ax: Axes, points: np.ndarray, names: Sequence[str], *, radii: np.ndarray, lines: np.ndarray | None = None
    ) -> None:
        super().__init__()
        self.ax, self.points, self.radii = ax, points, radii
        self.lines = np.empty((0, 2, 2)) if lines is None else lines
        self.tags = []
        for point, name in zip(points, names, strict=False):
            leader = {"arrowstyle": "-", "color": "#777777", "linewidth": 0.5, "shrinkA": 0, "shrinkB": 3}
            backing = {"boxstyle": "round,pad=0.08", "facecolor": "white", "alpha": 0.7, "linewidth": 0}
            tag = ax.annotate(plain(name), point, (0, 0), textcoords="offset points", arrowprops=leader, bbox=backing)
            tag.set(ha="center", va="center", fontsize="small", zorder=5, in_layout=False)
            self.tags.append(tag)
        self.set(zorder=4, in_layout=False)
        ax.add_artist(self)

    def draw(self, renderer: RendererBase) -> None:
        unit = np.asarray(renderer.points_to_pixels(1.0))
        centres = self.ax.transData.transform(self.points) / unit
        low, high = self.ax.bbox.get_points() / unit
        ends = self.ax.transData.transform(self.lines.reshape(-1, 2)).reshape(-1, 2, 2) / unit
        beads = np.linspace(ends[:, 0], ends[:, 1], 16).reshape(-1, 2)
        taken, taken_halves = np.empty((0, 2)), np.empty((0, 2))
        directions = np.tile(np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]), (len(_GAPS), 1))
        gaps = np.repeat(_GAPS, len(_TURNS))
        for tag, centre, radius in zip(self.tags, centres, self.radii, strict=False):
            tag.set_visible(True)
            half = Text.get_window_extent(tag, renderer).size / unit / 2 + 1
            offsets = directions * (radius + gaps)[:, None] + np.clip(1.6 * directions, -1, 1) * half
            spots = centre + offsets
            free = ((spots - half >= low) & (spots + half <= high)).all(axis=1)
            free &= _hits(spots, taken, half + taken_halves) == 0
            cost = gaps + 60 * _hits(spots, centres, half + 0.8 * self.radii[:, None]) + 1.5 * _hits(spots, beads, half)
            # A label that stands as near to another point as to its own could be read as that one's.
            cost += 4 * (_hits(spots, centres, half + radius + 5) > 1)
            best = np.where(free, cost, np.inf).argmin()
            tag.set(visible=bool(free[best]), position=tuple(offsets[best]))
            if tag.arrow_patch is not None:
                tag.arrow_patch.set_visible(gaps[best] >= _GAPS[2])
            if free[best]:
                taken, taken_halves = np.vstack([taken, spots[best]]), np.vstack([taken_halves, half])


def _hits(spots: np.ndarray, others: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """For each spot, count the others that lie within `reach` in both directions."""
    return (np.abs(spots[:, None] - others) < reach).all(axis=2).sum(axis=1)
