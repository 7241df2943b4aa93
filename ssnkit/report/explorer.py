"""The network that a reader can zoom, search and hover over."""

import textwrap
from collections.abc import Mapping

import pandas as pd
from bokeh import models
from bokeh.plotting import figure

from ssnkit.graph import ENDS
from ssnkit.plot.canvas import label_of
from ssnkit.plot.networks import edge_styles, node_colours, radii
from ssnkit.plot.placement import limits, positions
from ssnkit.report.tables import texts
from ssnkit.report.text import ASSETS

NAMED_GENES = 100
"""At most this many genes in view are named, those with most edges first; zooming in shows the others."""


def explorer(
    edges: pd.DataFrame,
    *,
    weight: str,
    kind: str | None = None,
    node_values: pd.Series | None,
    labels: Mapping | pd.Series | None,
    directed: bool = False,
) -> models.Column:
    """Draw the edges as `plot.network` does, under a box that finds a gene."""
    place = positions(edges)
    names = {gene: label_of(gene, labels) for gene in place.index}
    a, b = (place.loc[edges[end]] for end in ENDS)
    colours, widths = edge_styles(edges, weight, kind)
    about_edges = edges.drop(columns=ENDS)
    about_edges.insert(0, "edge", [f"{names[x]} – {names[y]}" for x, y in zip(a.index, b.index, strict=True)], True)
    edge_data, edge_tips = _tooltips(about_edges)
    links = models.ColumnDataSource(
        edge_data
        | {"xs": list(zip(a.x, b.x, strict=True)), "ys": list(zip(a.y, b.y, strict=True))}
        | {"a": place.index.get_indexer(a.index).tolist(), "b": place.index.get_indexer(b.index).tolist()}
        | {"colour": colours, "width": (1 + 1.3 * widths).round(1).tolist()}
    )

    about_genes = pd.DataFrame({"gene": list(names.values()), "edges": place.degree}, index=place.index)
    if labels is not None:
        about_genes["identifier"] = place.index.astype(str)
    if node_values is not None:
        about_genes[str(node_values.name or "value")] = node_values.reindex(place.index)
    gene_data, gene_tips = _tooltips(about_genes)
    genes = models.ColumnDataSource(
        gene_data
        | {"x": place.x.tolist(), "y": place.y.tolist(), "size": (2.8 * radii(place)).round().tolist()}
        | {"name": list(names.values()), "key": [str(gene) for gene in names], "degree": place.degree.tolist()}
        | {"colour": node_colours(place.index, node_values)[0]}
        | ({"marker": ["diamond" if own else "circle" for own in place.index.isin(edges.gene_a)]} if directed else {})
    )

    zoom = models.WheelZoomTool(modifiers="ctrl")  # a bare wheel scrolls the page
    tools = [models.PanTool(), zoom, models.ZoomInTool(), models.ZoomOutTool(), models.ResetTool()]
    plot = figure(tools=tools, active_scroll=zoom, height=540, sizing_mode="stretch_width", toolbar_location="above")
    plot.x_range, plot.y_range = (models.Range1d(*span) for span in limits(place))
    plot.axis.visible = plot.grid.visible = False
    plot.toolbar.logo = None
    lines = plot.multi_line("xs", "ys", source=links, color="colour", line_width="width", alpha=0.75, name="edges")
    dots = plot.scatter("x", "y", source=genes, size="size", fill_color="colour", line_color="#444444", name="genes")
    if directed:
        dots.glyph.marker = "marker"
    tags = models.ColumnDataSource({"x": [], "y": [], "name": []}, name="labels")
    text = plot.text("x", "y", "name", source=tags, y_offset=-9, text_align="center", text_font_size="11px")
    text.glyph.update(text_color="#111111", background_fill_color="white", background_fill_alpha=0.75)
    over_gene = models.HoverTool(renderers=[dots], tooltips=gene_tips, visible=False, attachment="above")
    over_edge = models.HoverTool(renderers=[lines], tooltips=edge_tips, visible=False, attachment="below")
    over_edge.update(line_policy="interp", limit=1)
    plot.add_tools(over_gene, over_edge)

    box = models.AutocompleteInput(completions=sorted(set(names.values())), placeholder="Find a gene", width=240)
    box.update(case_sensitive=False, restrict=False, min_characters=1, max_completions=8, margin=(4, 0))
    status = models.Div(render_as_text=True, disable_math=True, align="center")
    shared = {"plot": plot, "genes": genes, "links": links, "tags": tags, "status": status, "limit": NAMED_GENES}
    find, name = (
        models.CustomJS(args=shared, code=(ASSETS / file).read_text(encoding="utf-8"))
        for file in ("find.js", "name.js")
    )
    box.js_on_change("value", find)
    for model, attribute in (
        (plot, "inner_width"),
        (plot.y_range, "end"),
        (plot.x_range, "end"),
        (genes.selected, "indices"),
    ):
        model.js_on_change(attribute, name)
    return models.Column(children=[box, plot, status], sizing_mode="stretch_width")


def _tooltips(table: pd.DataFrame) -> tuple[dict[str, list], list[tuple[str, str]]]:
    """Columns get neutral names, since bokeh reads a tooltip's value as a template."""
    data = {f"tip{i}": [textwrap.shorten(t, 400) for t in texts(column)] for i, (_, column) in enumerate(table.items())}
    return data, [(str(name), f"@{key}") for name, key in zip(table.columns, data, strict=True)]
