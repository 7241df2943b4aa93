"""The style of a study's figures, and their files."""

import base64
import io
from pathlib import Path

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.figure import Figure
from PIL import Image

from ssnkit.errors import InputError, did_you_mean, examples
from ssnkit.parameters.common import FIGURE_WIDTH, Parameters
from ssnkit.plot.canvas import PALETTE

DPI = 170
LEAST_TEXT = 11.5
"""Pixels."""
LARGEST_SVG = 250_000
"""Bytes. A figure with more marks than fit in this goes into the page as a PNG."""

_UNDATED: dict[str, dict] = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}


def use_style(parameters: Parameters) -> None:
    """Set matplotlib's defaults for the rest of the notebook."""
    fonts = font_manager.get_font_names()
    if parameters.font not in fonts:
        advice = did_you_mean(parameters.font, fonts) or f" These are: {examples(sorted(fonts), 20)}."
        raise InputError(f"The font {parameters.font!r} is not installed.{advice}")
    style: dict = {
        "font.family": "sans-serif",
        "font.sans-serif": list(dict.fromkeys([parameters.font, "DejaVu Sans", "Helvetica", "Arial"])),
        "font.size": parameters.font_size,
        "axes.titlesize": "medium",
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": "#555555",
        "axes.prop_cycle": mpl.rcsetup.cycler(color=PALETTE),
        "legend.frameon": False,
        "svg.fonttype": "none",  # text stays editable
        "svg.hashsalt": "ssnkit",  # else ids are random
        "pdf.fonttype": 42,
    }
    mpl.rcParams.update(style)


def size(parameters: Parameters, *, ncols: int, nrows: int, height: float | None) -> tuple[float, float]:
    """A figure's size in inches. `height` holds at the default width, and scales with it."""
    height = height or nrows * (3.8 if ncols == nrows == 1 else 3.0)
    return parameters.figure_width, height * parameters.figure_width / FIGURE_WIDTH


def least_width(parameters: Parameters) -> int:
    """The width in pixels below which a figure's text is too small to read. A narrower screen scrolls it."""
    return round(72 * parameters.figure_width * LEAST_TEXT / parameters.font_size)


def drop_empty_axes(figure: Figure) -> bool:
    """Remove the axes on which nothing was drawn, and tell whether any are left."""
    for axes in [axes for axes in figure.axes if not axes.has_data()]:
        axes.remove()
    return bool(figure.axes)


def save(figure: Figure, path: Path, *, raster: bool) -> str:
    """Write the figure as SVG or PDF, and return an image for the page as a data address."""
    kind = path.suffix.removeprefix(".")
    drawing = _draw(figure, kind)
    path.write_bytes(drawing)
    figure.set_layout_engine("none")  # laying out is half the cost of drawing, and once is enough
    if not raster:
        svg = drawing if kind == "svg" else _draw(figure, "svg")
        if len(svg) <= LARGEST_SVG:
            return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
    png = io.BytesIO()
    Image.open(io.BytesIO(_draw(figure, "png"))).convert("RGB").quantize(256).save(png, "png")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def _draw(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=DPI, facecolor="white", metadata=_UNDATED.get(kind))
    return file.getvalue()
