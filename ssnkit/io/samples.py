"""Sample tables: clinical sheets, CLS files, and those inside series matrices and h5ad files."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from ssnkit.errors import InputError, counted, examples
from ssnkit.io.expression import SUMMARY, read_expression
from ssnkit.io.files import File, reading, require_column
from ssnkit.io.labels import as_labels
from ssnkit.io.numbers import MISSING, NUMBER, to_numbers
from ssnkit.io.tables import read_cells
from ssnkit.notes import note, note_dropped

SAMPLE_COLUMN = re.compile(r"(?i)sample.?(id|name|barcode)?")


def read_samples(
    path: str | Path,
    *,
    id_column: str | None = None,
    expression: pd.DataFrame | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    r"""Read a table of what is known about each sample, such as a clinical sheet.

    Parameters
    ----------
    path
        A file in any format that `read_expression` takes, or a CLS file, which gives one column, "class".
    id_column
        The column of sample names; by default, a column called sample or sample_id, or else the first.
    expression
        For a CLS file, which names no samples: the table whose rows it labels. By default, that is the GCT file of the
        same name.
    decimal
        The decimal mark, "." or ",". It settles numbers such as 1,234, and is needed only for those.

    Returns
    -------
    DataFrame
        The table, indexed by sample. Columns of numbers become numeric. In the others, labels that differ only in case
        or spaces are merged.

    Examples
    --------
    >>> from pathlib import Path
    >>> from ssnkit import io
    >>> _ = Path("clinical.csv").write_text("sample,relapse,age\np1,yes,61\np2,no,48\n")
    >>> samples = io.read_samples("clinical.csv")
    >>> list(samples.index), samples.age.tolist()
    (['p1', 'p2'], [61, 48])
    """
    with reading(path) as file:
        cells = sample_cells(file, None if expression is None else list(expression.index))
        table = index_by(cells, id_column or default_key(cells))
        for name in table:
            column = as_numbers(table[name], decimal)
            table[name] = column if pd.api.types.is_numeric_dtype(column) else as_labels(column)
    return table


def sample_cells(file: File, order: Sequence[str] | None) -> pd.DataFrame:
    """Return the file as text under unique column names, with NaN for whatever stands for a missing value."""
    cells = _classes(file, order) if is_cls(file) else read_cells(file)
    names = pd.Series([name or f"column_{i}" for i, name in enumerate(cells.columns, 1)])
    nth = names.groupby(names).cumcount() + 1
    if (nth > 1).any():
        note(f"Numbered the repeated columns {examples(names[nth > 1].unique())}.", "The second ends in _2.")
    missing = cells.isin(MISSING) & ~((cells == "-") & (cells == "+").any())  # beside "+", it is a label
    return cells.mask(missing).set_axis(names.where(nth == 1, names + "_" + nth.astype(str)), axis=1)


def is_cls(file: File) -> bool:
    return ".cls" in map(str.lower, file.path.suffixes)


def default_key(cells: pd.DataFrame) -> str:
    first = cells.columns[0]
    named = [name for name in cells if SAMPLE_COLUMN.fullmatch(name) and cells[name].is_unique]
    return first if first == "geo_accession" or not named else named[0]


def index_by(cells: pd.DataFrame, key: str, needed: Collection[str] | None = None) -> pd.DataFrame:
    """Return a row per sample. Its repeated rows must agree in the `needed` columns (by default, in all)."""
    require_column(key, list(cells.columns))
    if nameless := int((cells[key].isna() & cells.notna().any(axis=1)).sum()):
        note(f"Left out {counted(nameless, 'row')} of the sample table.", f"They have no name in the column {key}.")
    table = cells.dropna(subset=key).set_index(key).rename_axis("sample")
    totals = [name for name in table.index if SUMMARY.fullmatch(name)]
    note_dropped(totals, "row", "They are totals, not samples.")
    table = table.drop(index=totals)
    if table.index.has_duplicates:
        rows = table.groupby(level=0, sort=False)
        differ = rows.nunique() > 1
        columns = list(table.columns[differ.any()])
        for name in columns:
            if needed is None or name in needed:
                raise InputError(
                    f"Some samples have several rows, which differ in {name}: {examples(differ.index[differ[name]])}. "
                    f"Keep one row for each, or check that {key} is the column of sample names."
                )
        note(f"Merged the repeated rows of {examples(table.index[table.index.duplicated()].unique())}.")
        note_dropped(columns, "column", "A sample's rows disagree in them.")
        table = rows.first().drop(columns=columns)
    return table


def as_numbers(column: pd.Series, decimal: str | None = None) -> pd.Series:
    """Return a column of text as numbers if that is all it holds. Codes such as 01, or of 16 digits, stay text."""
    if not all(
        isinstance(cell, str) and NUMBER.fullmatch(cell) and not re.match(r"0\d|\d{16,}$", cell)
        for cell in column.dropna()
    ):
        return column
    numbers = pd.Series(
        to_numbers(column.astype(object).to_frame(), decimal)[:, 0], index=column.index, name=column.name
    )
    return numbers.astype(int) if ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all() else numbers


def _classes(file: File, order: Sequence[str] | None) -> pd.DataFrame:
    lines = [line.split() for line in file.text.replace("#", "# ", 1).split("\n") if line.strip()]
    if len(lines) < 3 or lines[1][0] != "#" or not lines[0][0].isdigit():
        raise InputError('A CLS file has three lines: the sizes ("6 2 1"), "#" and the class names, and the labels.')
    names, labels = lines[1][1:], [label for line in lines[2:] for label in line]
    if order is None:
        gct = file.path.with_suffix(".gct")
        if not gct.is_file():
            raise InputError(f"A CLS file names no samples. Put {gct.name} beside it, or pass its expression table.")
        order = list(read_expression(gct).index)
    if not len(labels) == len(order) == int(lines[0][0]):
        raise InputError(f"It promises {lines[0][0]} labels and has {len(labels)}, for {len(order)} samples.")
    used = list(dict.fromkeys(labels))
    if not set(used) <= set(names):
        # GSEA gives the names out in order of appearance, and GenePattern by number.
        if len(used) != len(names) or (all(map(str.isdigit, used)) and used != sorted(used, key=int)):
            raise InputError(
                f"It is unclear which of the labels {examples(used)} is which of the classes {examples(names)}. "
                "Write the class names themselves on line 3."
            )
        labels = [names[used.index(label)] for label in labels]
    return pd.DataFrame({"sample": order, "class": labels})
