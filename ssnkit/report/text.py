"""Markdown and formulas as HTML, and numbers and names as text."""

import base64
import gzip
import math
import re
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

ASSETS = Path(__file__).with_name("assets")
TEMPLATES = Environment(loader=FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True, lstrip_blocks=True)
PIECES: Any = TEMPLATES.get_template("pieces.html").module

_P_VALUE = re.compile(r"(^|[_ ])(p|q|fdr|fwer)($|[_ -])", re.IGNORECASE)


def markdown(source: str, *, html: bool = False) -> str:
    """Render Markdown, with $formulas$ as MathML, which browsers draw unaided."""
    parser = MarkdownIt("commonmark", {"html": html}).enable("table")
    return parser.use(dollarmath_plugin, double_inline=True, renderer=_mathml).render(source)


def readable(value: object, *, column: object = "") -> str:
    """Format one value: three significant digits, and small p-values in scientific form."""
    if isinstance(value, list | tuple | pd.Index):
        return ", ".join(readable(item) for item in value)
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}" if abs(int(value)) >= 1000 else str(value)
    if not isinstance(value, Real):
        return str(value)
    number = float(value) + 0.0  # no minus zero
    if 0 < abs(number) < (0.01 if _P_VALUE.search(str(column)) else 0.001) or 1e9 <= abs(number) < math.inf:
        return re.sub(r"\.?0*e\+?(-?)0*", r"e\1", f"{number:.2e}")
    return readable(round(number)) if 999 < abs(number) < math.inf else f"{number:.3g}"


def packed(text: str) -> str:
    """Compress text into an attribute of the page, for `assets/elements.js` to unpack."""
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _mathml(formula: str, options: dict[str, object]) -> str:
    # The converter copies \text{...} into its output unescaped.
    formula = re.sub(r"\\text\w*\{[^}]*\}", lambda found: found[0].replace("<", "&lt;"), formula)
    return convert(formula, display="block" if options["display_mode"] else "inline")
