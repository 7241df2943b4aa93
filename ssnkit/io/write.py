"""Result files, written whole or not at all."""

import re
from pathlib import Path

import pandas as pd

from ssnkit.atomic import whole
from ssnkit.checks import require_printable
from ssnkit.errors import InputError
from ssnkit.graph import to_igraph

FORMULA = re.compile(r"[=+\-@\t\r]")
"""A spreadsheet evaluates a cell of text that starts with one of these."""


def write_table(table: pd.DataFrame | pd.Series, path: str | Path) -> None:
    """Save a table, whole or not at all. Equal tables give equal bytes.

    In CSV and TSV, text that a spreadsheet would take for a formula gets a leading apostrophe; Parquet keeps it as it
    is.

    Parameters
    ----------
    table
        The table. An index that is named or holds text becomes the first columns.
    path
        The file, whose name ends in .csv, .tsv (either may be followed by .gz) or .parquet.

    Examples
    --------
    >>> from pathlib import Path
    >>> import pandas as pd
    >>> from ssnkit import io
    >>> io.write_table(pd.DataFrame({"gene": ["TP53"], "degree": [12]}), "hubs.csv")
    >>> Path("hubs.csv").read_text().split()
    ['gene,degree', 'TP53,12']
    """
    name = Path(path).name.lower()
    if not name.endswith((".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet")):
        raise InputError(f"Cannot write {path}: the name must end in .csv, .tsv, .csv.gz, .tsv.gz or .parquet.")
    table = pd.DataFrame(table)
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index(allow_duplicates=True)
    with whole(path) as partial, partial.open("wb") as file:
        if name.endswith(".parquet"):
            table.attrs = {}
            table.to_parquet(file, index=False)
        else:
            # Left alone, gzip stamps the file with its temporary name and the time.
            packing = {"method": "gzip", "mtime": 0, "filename": ""} if name.endswith(".gz") else None
            separator = "\t" if name.removesuffix(".gz").endswith(".tsv") else ","
            defused(table).to_csv(file, sep=separator, index=False, lineterminator="\n", compression=packing)


def write_graphml(edges: pd.DataFrame, path: str | Path, nodes: pd.DataFrame | None = None) -> None:
    """Save a network as GraphML, which Cytoscape opens.

    Parameters
    ----------
    edges
        A table with gene_a and gene_b. Its other columns become attributes of the edges.
    path
        The file to write.
    nodes
        A table indexed by gene, whose columns become attributes of the genes. Genes with no edge are added too.

    Examples
    --------
    >>> from pathlib import Path
    >>> import pandas as pd
    >>> from ssnkit import io
    >>> io.write_graphml(pd.DataFrame({"gene_a": ["PTEN"], "gene_b": ["PTENP1"], "mscor": [0.3]}), "net.graphml")
    >>> Path("net.graphml").read_text().count("<node ")
    2
    """
    graph = to_igraph(edges)
    if nodes is not None:
        graph.add_vertices(nodes.index.difference(graph.vs["name"], sort=False).tolist())
        for name, column in nodes.reindex(graph.vs["name"]).items():
            graph.vs["label" if name == "name" else str(name)] = column.tolist()
    for items in (graph.vs, graph.es):
        for name in items.attribute_names():
            items[name] = _one_type(items[name], text=name == "name")
            require_printable([name, *items[name]])
    with whole(path) as partial:
        graph.write_graphml(str(partial), prefixattr=True)


def _one_type(values: list, *, text: bool) -> list:
    """igraph silently drops an attribute whose values are not all numbers, all booleans or all text."""
    column = pd.Series(values, dtype=object)
    kind = "string" if text else pd.api.types.infer_dtype(column, skipna=True)
    if kind == "boolean":
        return [value is True for value in values]
    if kind in ("integer", "floating", "mixed-integer-float"):
        return pd.to_numeric(column).astype(float).tolist()
    return column.fillna("").map(lambda v: ", ".join(map(str, v)) if isinstance(v, list | tuple) else str(v)).tolist()


def defused(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would evaluate."""
    safe = table.rename(columns=_as_text)
    for i, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            safe.isetitem(i, table.iloc[:, i].astype(object).map(_as_text))
    return safe


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
