"""Sample tables: clinical sheets, CLS files, and those inside series matrices and h5ad files."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd

from ssnkit.errors import InputError, counted, examples
from ssnkit.io.expression import SUMMARY, read_expression
from ssnkit.io.files import File, reading, require_column
from ssnkit.io.headings import bare, find_column
from ssnkit.io.labels import as_labels, narrow
from ssnkit.io.matching import BARCODE, match_samples
from ssnkit.io.numbers import MISSING, NUMBER, to_numbers, usual_mark
from ssnkit.io.repeats import one_row_per_name
from ssnkit.io.tables import plain_name, read_cells
from ssnkit.notes import note, note_dropped

SAMPLE_COLUMN = re.compile(r"(?i)sample.?(id|name|barcode)?")
SUBMITTED = ["samplessubmitterid", "samplesubmitterid", "casessubmitterid", "casesubmitterid"]
"""The GDC's columns of barcodes, by preference."""


def read_samples(
    path: str | Path,
    *,
    id_column: str | None = None,
    expression: pd.DataFrame | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    r"""Read a table of what is known about each sample, such as a clinical sheet.

    A sample's repeated rows are merged. A column in which they disagree is left out with a note, except that the days
    to the last follow-up are the longest of those given.

    Parameters
    ----------
    path
        A file in any format that `read_expression` takes, or a CLS file, which gives one column, "class".
    id_column
        The column of sample names; by default, a column called sample or sample_id, the GDC's column of
        barcodes, or else the first.
    expression
        For a CLS file, which names no samples: the table whose rows it labels. By default, that is the GCT file of the
        same name. Its names also show whether a table has its samples in columns, as TCGA's barcodes do by themselves.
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
        names = None if expression is None else [str(name) for name in expression.index]
        cells = sample_cells(file, names)
        cells = upright(cells, names or list(filter(BARCODE.fullmatch, cells.columns)))
        table = index_by(cells, find_column(id_column, cells) if id_column else default_key(cells))
        for name in table:
            column = as_numbers(table[name], decimal)
            table[name] = column if pd.api.types.is_numeric_dtype(column) else as_labels(column)
    return table


def sample_cells(file: File, order: Sequence[str] | None) -> pd.DataFrame:
    """Return the file as text under unique column names, with NaN for whatever stands for a missing value."""
    cells = _classes(file, order) if is_cls(file) else read_cells(file)
    # Beside "+", "-" is a label. Which cells stand beside each other is for `upright` to settle.
    signs = (cells == "-") & (cells == "+").any(axis=None)
    return _named(cells.mask(cells.isin(MISSING) & ~signs), list(cells.columns))


def upright(cells: pd.DataFrame, samples: Collection[str]) -> pd.DataFrame:
    """Return the cells with samples in rows. They are turned if the header names more samples than any column does."""

    def fit(names: Collection[str]) -> int:
        return len(set(match_samples(samples, names, per_patient=True).values()))

    header = [cells.attrs.get("numbered", {}).get(name, name) for name in cells]
    across = fit(header[1:])
    if across > 1 and all(fit(cells[name].dropna()) < across for name in cells):
        note("Turned the sample table.", "Its header names the samples.")
        turned = cells.iloc[:, 1:].set_axis(header[1:], axis=1).T.reset_index()
        cells = _named(turned, [header[0], *cells.iloc[:, 0].fillna("")])
    cells = cells.mask((cells == "-") & ~(cells == "+").any())
    cells.attrs = {}
    return cells


def _named(cells: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    names = pd.Series([name or f"column_{i}" for i, name in enumerate(header, 1)])
    nth = names.groupby(names).cumcount() + 1
    if (nth > 1).any():
        note(f"Numbered the repeated columns {examples(names[nth > 1].unique())}.", "The second ends in _2.")
    cells = cells.set_axis(names.where(nth == 1, names + "_" + nth.astype(str)), axis=1)
    # They may yet turn out to be the repeats of a sample.
    cells.attrs["numbered"] = {new: old for new, old in zip(cells.columns, names, strict=True) if new != old}
    return cells


def is_cls(file: File) -> bool:
    return ".cls" in map(str.lower, file.path.suffixes)


def default_key(cells: pd.DataFrame) -> str:
    first = cells.columns[0]
    named = [name for name in cells if SAMPLE_COLUMN.fullmatch(name) and cells[name].is_unique]
    if bare(first) in ("project_id", "case_id"):  # the GDC starts with these, and its other files use neither
        named = [name for usual in SUBMITTED for name in cells if plain_name(name) == usual] or named
    return first if first == "geo_accession" or not named else named[0]


def index_by(
    cells: pd.DataFrame, key: str, needed: Collection[str] | None = None, keep: Mapping[str, object] | None = None
) -> pd.DataFrame:
    """Return a row per sample. Those of its repeated rows that meet `keep` must agree in the `needed` columns."""
    require_column(key, list(cells.columns))
    if nameless := int((cells[key].isna() & cells.notna().any(axis=1)).sum()):
        note(f"Left out {counted(nameless, 'row')} of the sample table.", f"They have no name in the column {key}.")
    table = cells.dropna(subset=key).set_index(key).rename_axis("sample")
    totals = [name for name in table.index if SUMMARY.fullmatch(name)]
    note_dropped(totals, "row", "They are totals, not samples.")
    table = table.drop(index=totals)
    return table if table.index.is_unique else one_row_per_name(table, key, needed, keep or {})


def as_numbers(column: pd.Series, decimal: str | None = None) -> pd.Series:
    """Return a column of text as numbers if that is all it holds. Codes such as 01, or of 16 digits, stay text."""
    if not all(isinstance(cell, str) for cell in column.dropna()):
        return column
    text = column.astype(object).map(narrow, na_action="ignore")
    if not all(NUMBER.fullmatch(cell) and not re.match(r"0\d|\d{16,}$", cell) for cell in text.dropna()):
        return column
    values = to_numbers(text.astype(object).to_frame(), decimal, usual=usual_mark(text))
    numbers = pd.Series(values[:, 0], index=column.index, name=column.name)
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
