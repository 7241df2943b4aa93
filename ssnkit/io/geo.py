"""GEO series matrix files: the values, and the sample table in their "!" lines."""

import csv
import re

import pandas as pd

from ssnkit.errors import InputError
from ssnkit.io.files import File
from ssnkit.io.sheet import Sheet

BEGIN, END = "!series_matrix_table_begin", "!series_matrix_table_end"


def is_series(file: File) -> bool:
    return file.format == "text" and bool(re.match(r'\s*"?!(Series|Sample|series_matrix)_', file.text))


def values(file: File) -> Sheet:
    start, end = file.text.find(BEGIN), file.text.rfind(END)
    if not 0 <= start < end:
        raise InputError(f"The series matrix lacks {BEGIN if start < 0 else END}. Download it again.")
    text = "\n" * file.text.count("\n", 0, start) + file.text[start + len(BEGIN) : end]  # keeps the line numbers
    if text.strip().count("\n") == 0:
        raise InputError(
            "This series matrix holds no values, as is usual for sequencing. Give the series' supplementary "
            "table as the expression, and this file as the samples."
        )
    return Sheet(text, "\t")


def samples(file: File) -> pd.DataFrame:
    """Return a row per sample, the accession first. A characteristic written as "key: value" is a column "key"."""
    lines = re.findall(r'^"?!Sample_.*', file.text.partition(BEGIN)[0], flags=re.M)
    columns: dict[str, dict[int, str]] = {"geo_accession": {}}
    for field, *cells in csv.reader(lines, delimiter="\t"):
        field = field.removeprefix("!Sample_")
        for sample, cell in ((i, cell) for i, cell in enumerate(cells) if cell):
            # GEO shifts a sample's characteristics up when it lacks one, so each cell is filed under its own key.
            key, colon, value = cell.partition(": ")
            key, value = (key.strip(), value) if colon and field.startswith("characteristics") else (field, cell)
            name, n = key, 1
            while sample in columns.setdefault(name, {}):
                n += 1
                name = f"{key}_{n}"
            columns[name][sample] = value
    table = pd.DataFrame(columns).sort_index()
    return table.loc[:, (table.fillna("") != "").any()]
