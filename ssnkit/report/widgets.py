"""Embed bokeh models so that they run in JupyterLab and in the saved page, with no network."""

import base64
import gzip
from pathlib import Path

from bokeh.embed import json_item
from bokeh.models import Column
from bokeh.util.paths import static_path
from markupsafe import Markup

from ssnkit.report.text import TEMPLATES

_BUNDLES = ("bokeh", "bokeh-widgets", "bokeh-tables")


def library() -> str:
    """BokehJS, compressed to a third of its size. `pieces.html` unpacks it in the browser."""
    source = b"\n".join(Path(static_path(), "js", f"{name}.min.js").read_bytes() for name in _BUNDLES)
    return base64.b64encode(gzip.compress(source, 6, mtime=0)).decode()


def embed(model: Column) -> Markup:
    """HTML that draws the model once the library has loaded."""
    return Markup(TEMPLATES.get_template("widget.html").render(item=json_item(model)))
