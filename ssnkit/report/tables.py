"""Tables for reading: with symbols for identifiers, and as HTML that sorts and filters."""

import json
from collections.abc import Collection, Mapping

import pandas as pd
from markupsafe import Markup

from ssnkit.report.text import TEMPLATES, packed, readable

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
LONGEST_NAME = 26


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


def html(held: pd.DataFrame, *, rows: int, total: int) -> Markup:
    """Show the first `rows` of the rows that the page holds, which are the first of `total`."""
    columns = [texts(column) for _, column in held.items()]
    lines = list(zip(*columns, strict=True))
    return Markup(
        TEMPLATES.get_template("table.html").render(
            names=held.columns,
            kinds=[_kind(column, own) for (_, column), own in zip(held.items(), columns, strict=True)],
            rows=lines[:rows],
            packed=packed(json.dumps(lines)),
            held=len(held),
            total=total,
            p_values=_unadjusted(held.columns),
        )
    )


def _kind(column: pd.Series, shown: list[str]) -> str:
    """Numbers stand to the right, names stay on one line, and prose wraps."""
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        return "number"
    return "prose" if max(map(len, shown), default=0) > LONGEST_NAME else "name"


def _unadjusted(names: pd.Index) -> str:
    plain = [name for name in names if name.endswith(("p_value", "p_association", "p_enriched"))]
    return f"The values of {' and '.join(plain)} are not adjusted for the number of tests." if plain else ""
