"""A workbook's sheet as text, unless it is too large."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from ssnkit.errors import InputError
from ssnkit.io.files import SIZE_LIMIT, File, require_size
from ssnkit.io.sheet import Sheet

CELL_LIMIT = 30_000_000
"""Cells from A1 to a sheet's last row and column. Each takes memory, even if it is empty."""
EMPTY_LIMIT = 5_000_000
"""Empty cells among them."""
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)[^>]*(?<!/)>(?!</)""")
ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def sheet(file: File) -> Sheet:
    from python_calamine import SheetTypeEnum, load_workbook

    if zipfile.is_zipfile(file.path):
        _measure_packed(file.path)
    # Given no name, calamine goes by the content, and reads an .xlsx that is named .xls.
    with file.path.open("rb") as content, load_workbook(content) as book, warnings.catch_warnings():
        # Merged cells are not used, so either default will do, and versions before 0.12 lack the argument.
        warnings.filterwarnings("ignore", "The default load_merged_cells", DeprecationWarning)
        names = [found.name for found in book.sheets_metadata if found.typ == SheetTypeEnum.WorkSheet]
        asked = names if file.part is None else []
        used = [name for name in asked if book.get_sheet_by_name(name).height > 1]
        chosen = book.get_sheet_by_name(file.choose(names, used or names[:1]))
    last_row, last_column = chosen.end or (0, 0)
    filled = sum(len(row) - row.count("") for row in chosen.iter_rows()) if chosen.end else 0
    _require_compact(last_row + 1, last_column + 1, filled)  # an old .xls can be measured only now
    text = io.StringIO()
    rows = chosen.to_python(skip_empty_area=False)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_typed, row) for row in rows)
    return Sheet(text.getvalue(), "\t")


def _typed(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return datetime(cell.year, cell.month, cell.day) if type(cell) is date else cell


def _measure_packed(path: Path) -> None:
    """calamine takes memory for a sheet's whole rectangle at once, so the rectangle must be known beforehand."""
    with zipfile.ZipFile(path) as archive:
        require_size(sum(entry.file_size for entry in archive.infolist()), SIZE_LIMIT)
        for name in archive.namelist():
            if re.search(r"worksheets/[^/]+\.xml$", name):
                _require_compact(*_xlsx_extent(archive.open(name)))
            elif name == "content.xml":
                for extent in _ods_extents(archive.open(name)):
                    _require_compact(*extent)


def _xlsx_extent(xml: IO[bytes]) -> tuple[int, int, int]:
    """Count rows, columns and filled cells. The size that a sheet states includes cells that are only formatted."""
    n_rows, filled, letters, rest = 0, 0, {b"A"}, b""
    while block := xml.read(2**22):
        complete, _, rest = (rest + block).rpartition(b"row>")
        if cells := FILLED_CELL.findall(complete):
            letters |= {column for column, _ in cells}
            n_rows = max(n_rows, *map(int, {row for _, row in cells}))
            filled += len(cells)
    last = max(letters, key=lambda column: (len(column), column))
    n_columns = sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(reversed(last)))
    return n_rows, n_columns, filled


def _ods_extents(xml: IO[bytes]) -> Iterator[tuple[int, int, int]]:
    """Count the same for each sheet of an .ods file, which writes a run of equal rows or cells only once."""
    row = n_rows = n_columns = filled = 0
    for _, element in ElementTree.iterparse(xml):
        if element.tag == f"{ODS}table-row":
            height, column = int(element.get(f"{ODS}number-rows-repeated", 1)), 0
            row += height
            for cell in element:
                width = int(cell.get(f"{ODS}number-columns-repeated", 1))
                column += width
                if any(name.endswith("value-type") for name in cell.attrib):
                    n_rows, n_columns, filled = row, max(n_columns, column), filled + height * width
            element.clear()
        elif element.tag == f"{ODS}table":
            yield n_rows, n_columns, filled
            row = n_rows = n_columns = filled = 0


def _require_compact(n_rows: int, n_columns: int, filled: int) -> None:
    reach = f"A sheet reaches to row {n_rows:,} and column {n_columns:,}"
    if n_rows * n_columns - filled > EMPTY_LIMIT:
        raise InputError(
            f"{reach}, but only {filled:,} cells are filled, and the limit is {EMPTY_LIMIT:,} empty ones. "
            "Delete the stray cells far from the table (Ctrl+End leads there), or copy the table to a new workbook."
        )
    if n_rows * n_columns > CELL_LIMIT:
        raise InputError(f"{reach}, and the limit is {CELL_LIMIT:,} cells. Save it as TSV.")
