"""Expression tables."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.checks import require_choice
from ssnkit.errors import InputError, counted, examples
from ssnkit.io import geo, measures
from ssnkit.io.clinical import CLINICAL, clinical_columns, is_feature, text_rows
from ssnkit.io.files import File, reading, require_column
from ssnkit.io.identifiers import excel_dates
from ssnkit.io.numbers import MISSING, NUMBER, like_grouped_counts, mostly_text, to_numbers
from ssnkit.io.sheet import Sheet
from ssnkit.io.tables import GCT, as_text, mostly_numeric, read_table
from ssnkit.notes import note, note_dropped

ORIENTATIONS = ("samples_in_columns", "samples_in_rows")
ANNOTATION = re.compile(
    r"(gene.?|transcript.?)?(description|chr|chrom|chromosome(.name)?|strand|width|(effective.?)?length)"
    r"|(gene.?|transcript.?)?(start|end)(.?pos(ition)?)?"
    r"|(entrez|ncbi)(.?gene)?(.?id)?|gene.?id|gweight|(grand.|row.?)?(totals?|sums?)|(base|row)?.?means?|average"
    r"|log2?.?(fc|fold.?change)|lfcse|aveexpr|(adj.?)?[pq].?val(ue)?|p.?adj|fdr",
    re.IGNORECASE,
)
"""Columns that are no samples, even where they hold numbers."""
KEY = re.compile(r"(?i)gene|entrez|symbol|probe|feature|name|id($|[_ ])|^(mirna|sample|patient|subject)s?$")
"""The names that a column of row names goes by."""
SUMMARY = re.compile(r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|(?i:(grand )?total|sum|mean|average)")


def read_expression(
    path: str | Path,
    *,
    orientation: str | None = None,
    id_column: str | None = None,
    decimal: str | None = None,
    drop_dates: bool = False,
) -> pd.DataFrame:
    r"""Read an expression file as a table of samples x features, with its values untransformed.

    Annotation, totals and clinical data are left out. Of several measures of each sample, one is used, counts by
    preference. Missing values and repeated names are kept, with a warning.

    Parameters
    ----------
    path
        CSV or TSV (packed or not), a workbook, Parquet, GCT, a GEO series matrix, RDS, RData or h5ad. `path#part` names
        a sheet, an R object or a layer.
    orientation
        "samples_in_columns" or "samples_in_rows". Without it, files other than h5ad are taken to have their samples in
        columns.
    id_column
        The column that holds the row names; by default the first, unless that only numbers the rows.
    decimal
        The decimal mark, "." or ",". It settles numbers such as 1,234, and is needed only for those.
    drop_dates
        Leave out gene symbols that a spreadsheet made dates, such as 2-Sep. Otherwise the file is refused.

    Returns
    -------
    DataFrame
        The values as samples x features, with text labels.

    Examples
    --------
    >>> from pathlib import Path
    >>> from ssnkit import io
    >>> _ = Path("genes.csv").write_text("gene,p1,p2,p3\nTP53,5.1,6.2,5.8\nMDM2,7.0,6.5,7.4\n")
    >>> genes = io.read_expression("genes.csv")
    >>> list(genes.index), list(genes.columns)
    (['p1', 'p2', 'p3'], ['TP53', 'MDM2'])
    """
    require_choice(orientation, (None, *ORIENTATIONS), "orientation")
    with reading(path) as file:
        matrix = read_matrix(file, id_column=id_column, decimal=decimal)
        table = orient(matrix, orientation or fixed_orientation(file) or ORIENTATIONS[0], drop_dates=drop_dates)
    for labels, noun in ((table.index, "samples"), (table.columns, "features")):
        if labels.has_duplicates:
            note(f"{path} repeats {noun}: {examples(labels[labels.duplicated()].unique())}.", "Keep one of each.")
    gaps = table.columns[~np.isfinite(table.to_numpy()).all(axis=0)]
    if len(gaps):
        note(f"{path} has missing or infinite values for {examples(gaps)}.", "Drop or impute them.")
    return table


def fixed_orientation(file: File) -> str | None:
    if file.format == "h5ad":
        return "samples_in_rows"
    return "samples_in_columns" if geo.is_series(file) or (file.format == "text" and GCT.match(file.text)) else None


def orient(matrix: pd.DataFrame, orientation: str, *, drop_dates: bool = False) -> pd.DataFrame:
    """Put samples in rows, and leave out what is neither sample nor feature."""
    table = matrix.T if orientation == "samples_in_columns" else measures.one_measure(matrix.T, "sample").T
    dates = excel_dates(table.columns)
    if dates.any() and not drop_dates:
        raise InputError(
            f"A spreadsheet turned gene symbols into dates: {examples(table.columns[dates])}. They cannot be told "
            "apart (1-Mar was MARC1 or MARCH1). Restore them from the source, or leave them out with drop_dates."
        )
    note_dropped(table.columns[dates], "feature", "A spreadsheet turned their names into dates.")
    summary = np.array([bool(SUMMARY.fullmatch(name)) for name in table.columns])
    note_dropped(table.columns[summary], "row", "They are totals, not features.")
    table = table.loc[:, ~(dates | summary)] if (dates | summary).any() else table
    clinical = clinical_columns(table)
    note_dropped(table.columns[clinical], "feature", "By their names or values they describe the samples, not genes.")
    table = table.loc[:, ~clinical] if clinical.any() else table
    return table.rename_axis(index="sample", columns=None)


def read_matrix(file: File, *, id_column: str | None = None, decimal: str | None = None) -> pd.DataFrame:
    """Return a file's numbers as they are laid out, with row and column names."""
    require_choice(decimal, (None, ".", ","), "decimal")
    found = read_table(file, likely=mostly_numeric)
    if isinstance(found, Sheet):
        matrix = _sheet_matrix(file, found, id_column, decimal)
    else:
        matrix = as_matrix(found, id_column, decimal)
    return measures.one_measure(matrix, "sample" if file.table is not None else file.path.name.partition(".")[0])


def _sheet_matrix(file: File, found: Sheet, id_column: str | None, decimal: str | None) -> pd.DataFrame:
    names = found.names
    if len(names) > 1 and _no_header(found):
        raise InputError(f"Line {found.header_line} holds values ({examples(names, 3)}). Add a header of sample names.")
    columns = enumerate(zip(*(row for row in found.head if len(row) == len(names)), strict=True))
    numeric = [i for i, cells in columns if i and names[i] != id_column and not _annotates(names[i], list(cells[:20]))]
    # Between semicolons or among whole numbers, 1.234 may well be a count, so each value is looked at.
    values = [row[i] for row in found.head[:20] if len(row) == len(names) for i in numeric]
    usual = None if file.format == "text" and (found.separator == ";" or like_grouped_counts(values)) else "."
    table = found.matrix(numeric if (decimal or usual) == "." else ())
    if file.format == "text" and not geo.is_series(file) and (sizes := GCT.match(file.text)):
        table = _gct_values(table, file.text[: file.text.index("\n", sizes.end())].split())
    above = [*found.above, *[""] * len(names)][1 : len(names)]
    if len(set(names)) < len(names) and (both := measures.joined(above, names[1:])):
        table = table.set_axis([names[0], *both], axis=1)
    return as_matrix(table, id_column, decimal, usual=usual)


def as_matrix(
    table: pd.DataFrame, id_column: str | None = None, decimal: str | None = None, *, usual: str | None = "."
) -> pd.DataFrame:
    """Split a table into its row names, its numbers, and annotation that is left out."""
    names = [str(name).strip() for name in table.columns]
    typed = [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]
    key = _key_column(table, names, typed, id_column)
    others = [i for i in range(len(names)) if i != key]
    table = table.set_axis(as_text(table.iloc[:, key]).to_numpy(), axis=0).set_axis(names, axis=1)
    if not any(typed[i] for i in others):
        table = _without_headers(table, others)
        names = list(table.columns)

    def cells(i: int) -> list[str]:
        return [] if typed[i] else as_text(table.iloc[:: max(1, len(table) // 200), i]).tolist()

    nameless = [i for i in others if not names[i] and (as_text(table.iloc[:, i]) != "").any()]
    annotation = [i for i in others if _annotates(names[i], cells(i)) or (i < key and i in nameless)]
    if any(measures.split(names[i])[0] for i in set(others) - set(annotation)):
        annotation += [i for i in others if i not in annotation and _is_total(names[i])]
    if lost := sorted(set(nameless) - set(annotation)):
        raise InputError(f"Column {lost[0] + 1} has values but no name. Name it, or remove it.")
    kept = sorted({i for i in others if names[i]} - set(annotation))
    if not kept or table.empty:
        raise InputError(f"It has no columns of numbers. The header was read as: {examples(names)}.")
    shown = [_heading(names[i]) or f"number {i + 1}" for i in annotation]
    note_dropped(dict.fromkeys(shown), "column", "They hold annotation, not values.")

    table = table.iloc[:, kept]
    if all(typed[i] for i in kept):
        values = table.to_numpy(dtype=float, na_value=np.nan)
    else:
        values = to_numbers(table.apply(as_text) if any(typed[i] for i in kept) else table, decimal, usual=usual)
    matrix = pd.DataFrame(values, index=pd.Index(list(table.index)), columns=list(table.columns), copy=False)
    unnamed = matrix.index.isin(["", "NA"])
    empty = np.isnan(values).all(axis=1)
    if (unnamed & ~empty).any():
        note(f"Left out {counted((unnamed & ~empty).sum(), 'row')} with values.", "They have no name.")
    note_dropped(matrix.index[empty & ~unnamed], "row", "They hold no values.")
    if (unnamed | empty).all():
        raise InputError("It has no row with a name and values.")
    return matrix[~(unnamed | empty)] if (unnamed | empty).any() else matrix


def _key_column(table: pd.DataFrame, names: list[str], typed: list[bool], id_column: str | None) -> int:
    if id_column is not None:
        require_column(id_column, names)
        return names.index(id_column)

    def head(i: int) -> list[str]:
        return [cell for cell in as_text(table.iloc[:200, i]) if cell]

    first = next((i for i in range(len(names)) if head(i)), 0)
    text = next((i for i in range(first, len(names)) if not typed[i] and mostly_text(head(i))), None)
    if text == first or not all(map(NUMBER.fullmatch, head(first))):
        return first
    # R and pandas write row numbers under no name, ahead of the real names.
    numbered = names[first] in ("", "X", "Unnamed: 0")
    if (numbered and text != first + 1) or (KEY.search(names[first]) and not any("." in cell for cell in head(first))):
        return first
    if text is None:
        raise InputError(
            f"Its first column, {names[first]}, holds numbers ({examples(head(first), 3)}). "
            "If they are the names of the rows, give it as id_column. If not, add a column of names."
        )
    return text


def _annotates(name: str, cells: list[str]) -> bool:
    return bool(ANNOTATION.fullmatch(name)) or mostly_text(cells)


def _heading(name: str) -> str:
    """What a column holds, without the name of any sample that it belongs to."""
    sample, measure = measures.split(name)
    return measure if measure and not ANNOTATION.fullmatch(sample) else name.replace(measures.JOINT, " ")


def _is_total(name: str) -> bool:
    """Beside samples, a measure that names none of them is taken over all: "read_count", or "Total (norm)"."""
    sample, measure = measures.split(name)
    if sample:
        return bool(measure and ANNOTATION.fullmatch(sample))
    return bool(measure) and measure not in measures.AMBIGUOUS and not is_feature(name)


def _no_header(sheet: Sheet) -> bool:
    """Samples may be numbered, but not with fractions or zeros, and not in a row that is named like a gene."""
    corner, *names = sheet.names
    numbers = [bool(NUMBER.fullmatch(name)) for name in names]
    if 2 * sum(numbers) < len(names):
        return False
    shape, below = (re.sub(r"\d+", "0", name) for name in (corner, sheet.head[0][0]))
    if is_feature(corner) or ("0" in shape and shape == below):
        return True
    if not all(numbers):
        return False
    titled = not corner or KEY.search(corner)
    return not titled and (not all(map(str.isdigit, names)) or list(map(int, names)) != sorted(set(map(int, names))))


def _without_headers(table: pd.DataFrame, others: list[int]) -> pd.DataFrame:
    """Drop the header where it is repeated, and a second one right below it, such as "normalized_count".

    A second header that names several measures goes into the column names. Rows of labels are dropped too.
    """
    if not others or table.empty:
        return table
    header = (table.iloc[:, others[-1]] == table.columns[others[-1]]).to_numpy(copy=True)
    header[header] = (table[header].iloc[:, others] == table.columns[others]).all(axis=1)
    first = [cell for cell in as_text(table.iloc[0, others]) if cell not in MISSING]
    header[0] |= len(others) > 1 and len(first) == len(others) and not any(re.match(r"\W*\d", cell) for cell in first)
    names = np.array(table.columns, dtype=object)
    if both := measures.joined(names[others].tolist(), as_text(table.iloc[0, others]).tolist()):
        names[others], header[0] = both, True
    elif header[0] and CLINICAL.search(names[0]) and len(set(first)) == len(others) > len(set(names[others])):
        names[others] = first  # a row of groups stands above the samples' names
    header |= text_rows(table, others)
    note_dropped(table.index[header], "row", "They are further headers, or labels of the samples.")
    return table[~header].set_axis(names.tolist(), axis=1)


def _gct_values(table: pd.DataFrame, sizes: list[str]) -> pd.DataFrame:
    n_rows, n_samples, row_fields, column_fields = [*map(int, sizes[1:]), 1, 0][:4]
    table = table[table.iloc[:, 0] != ""].iloc[column_fields:, [0, *range(1 + row_fields, table.shape[1])]]
    found = len(table), sum(map(bool, table.columns[1:]))
    if found != (n_rows, n_samples):
        raise InputError(f"Line 2 promises {n_rows} rows x {n_samples} samples, but there are {found[0]} x {found[1]}.")
    return table
