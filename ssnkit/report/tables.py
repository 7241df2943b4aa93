"""Tables for reading: plain when short, and sortable and filterable when long."""

from collections.abc import Collection, Mapping
from html import escape

import pandas as pd
from bokeh import models
from markupsafe import Markup

from ssnkit.report.text import ASSETS, TEMPLATES, readable

NAMED_COLUMNS = {
    "gene": "symbol",
    "gene_a": "symbol_a",
    "gene_b": "symbol_b",
    "mirna": "mirna_name",
    "mirnas": "mirna_names",
    "leading_genes": "leading_symbols",
    "active_mirnas": "active_mirna_names",
}
"""The columns of identifiers, and the columns in which a saved table gives their names."""
PLAIN_ROWS = 20
_ROW_HEIGHT = 28


def by_symbol(table: pd.DataFrame | pd.Series, symbols: Mapping[str, str]) -> pd.DataFrame | pd.Series:
    """Put symbols in the place of identifiers, in the columns or the index that hold genes or miRNAs."""
    table = table.rename(index=symbols) if table.index.name in NAMED_COLUMNS else table
    if isinstance(table, pd.Series):
        return table
    return table.assign(**{name: _symbols(table[name], symbols) for name in NAMED_COLUMNS if name in table})


def with_symbol_columns(table: pd.DataFrame, symbols: Mapping[str, str], kinds: Collection[str]) -> pd.DataFrame:
    """Add a column of names for each column of these `kinds`: "gene", "mirna", or both."""
    columns = {table.index.name: table.index, **table.filter(NAMED_COLUMNS)}
    added = {
        NAMED_COLUMNS[name]: _symbols(column, symbols)
        for name, column in columns.items()
        if name in NAMED_COLUMNS and any(kind in name for kind in kinds)
    }
    return table.assign(**added)


def _symbols(genes: pd.Series | pd.Index, symbols: Mapping[str, str]) -> pd.Series | pd.Index:
    if str(genes.name).endswith(("mirnas", "genes")):  # each cell lists several
        return genes.map(lambda cell: ", ".join(symbols.get(name, name) for name in cell.split(", ")))
    return genes.map(lambda gene: symbols.get(gene, gene))


def flat(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """Turn an index that carries labels into columns, and give every column a name of plain text."""
    table = table.to_frame(table.name or "value") if isinstance(table, pd.Series) else table
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        names = [name or "" for name in table.index.names]
        table = pd.concat(
            [table.index.to_frame(index=False).set_axis(names, axis=1), table.reset_index(drop=True)], axis=1
        )
    return table.set_axis([" ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in table.columns], axis=1)


def texts(column: pd.Series) -> list[str]:
    """Format a column. Genes may be numbered, and such names are left alone."""
    if column.name in (*NAMED_COLUMNS, "sample"):
        return [str(value) for value in column]
    return [readable(value, column=column.name) for value in column]


def plain(table: pd.DataFrame) -> Markup:
    """An HTML table."""
    columns = [column for _, column in table.items()]
    rows = list(zip(*map(texts, columns), strict=True))
    numeric = [_is_number(column) for column in columns]
    return Markup(TEMPLATES.get_template("table.html").render(names=table.columns, rows=rows, numeric=numeric))


def sortable(table: pd.DataFrame) -> models.Column:
    """A table that sorts on a click, by value and not by the rounded text, under a box that filters its rows."""
    data, columns = {}, []
    for i, (name, column) in enumerate(table.items()):
        data[f"text{i}"] = shown = texts(column)
        order = column if _is_number(column) else pd.Series(shown).str.lower()
        data[f"rank{i}"] = order.rank(method="dense", na_option="bottom").astype(int).tolist()
        side = "right" if _is_number(column) else "left"
        template = f'<div style="text-align: {side}" title="<%- text{i} %>"><%- text{i} %></div>'  # <%- escapes
        columns.append(
            models.TableColumn(
                field=f"rank{i}",
                title=escape(str(name)),
                formatter=models.HTMLTemplateFormatter(template=template),
                width=min(380, 26 + 8 * max(len(str(name)) + 1, *map(len, shown))),
            )
        )
    source = models.ColumnDataSource(data)
    grid = models.DataTable(
        source=source,
        columns=columns,
        index_position=None,
        autosize_mode="none",
        reorderable=False,
        row_height=_ROW_HEIGHT,
        height=12 * _ROW_HEIGHT,
        sizing_mode="stretch_width",
        stylesheets=[(ASSETS / "grid.css").read_text(encoding="utf-8")],
    )
    box = models.TextInput(placeholder="Filter rows", width=240, margin=(4, 0))
    code = (ASSETS / "filter.js").read_text(encoding="utf-8")
    box.js_on_change("value_input", models.CustomJS(args={"source": source, "view": grid.view}, code=code))
    grid.view.filter = models.IndexFilter(indices=None)
    return models.Column(children=[box, grid], sizing_mode="stretch_width")


def _is_number(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
