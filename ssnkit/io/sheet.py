"""Find the table in delimited text: its header, below any titles, and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice

import pandas as pd

from ssnkit.errors import InputError
from ssnkit.io.numbers import MISSING, NUMBER
from ssnkit.notes import note_dropped

HEAD = 100
"""Rows that are looked at to settle the layout."""
LINE = re.compile(r".*\n|.+")


class Sheet:
    """`names` are the column names, `head` the first rows below them, and `above` the row over them."""

    def __init__(self, text: str, separator: str | None = None, *, skip: int = 0) -> None:
        self.separator = separator or _separator(text)
        if self.separator == " ":  # columns may be aligned by runs of spaces
            text = re.sub(r'("[^"\n]*")|^ +| +$|( +)', lambda m: m[1] or ("\t" if m[2] else ""), text, flags=re.M)
            self.separator = "\t"
        self.text = text
        reader = csv.reader((line[0] for line in LINE.finditer(text)), delimiter=self.separator, skipinitialspace=True)
        rows = (([cell.strip() for cell in row], reader.line_num) for row in islice(reader, skip, None))
        filled = list(islice(((row, line) for row, line in rows if any(row)), HEAD))
        at = _header([row for row, _ in filled])
        self.names, self.header_line = filled[at]
        self.above = filled[at - 1][0] if at else []
        self.head = [row for row, _ in filled[at + 1 :] if not row[0].startswith("#") or any(row[1:])]
        if not self.head:
            raise InputError("It has no rows below its header.")
        width = Counter(map(len, self.head)).most_common(1)[0][0]
        if width == len(self.names) + 1 and any(row[-1] for row in self.head):
            self.names = ["", *self.names]  # R writes no name above the row names
        self.names += [""] * (width - len(self.names))
        while len(self.names) > width and not self.names[-1]:
            self.names.pop()

    def cells(self) -> pd.DataFrame:
        """Return every row as text. Rows may leave out their last, empty cells."""
        width = max(len(self.names), *map(len, self.head))
        table = pd.read_csv(
            io.BytesIO(self._body()),
            sep=self.separator,
            names=range(width),
            index_col=False,
            dtype=str,
            na_filter=False,
            skipinitialspace=True,
        )
        if (spilt := (table.iloc[:, len(self.names) :] != "").any(axis=1)).any():
            raise InputError(
                f"The row {table[0][spilt].iloc[0]!r} has more cells than the header. "
                "Quote the text that has a separator in it, or name every column."
            )
        return self._named(table.iloc[:, : len(self.names)].copy())

    def matrix(self, numeric: Collection[int]) -> pd.DataFrame:
        """Return rows of full length. The `numeric` columns are floats if all are plainly written, else text."""
        import pyarrow as pa
        from pyarrow import csv as arrow

        body = pa.py_buffer(self._body())
        odd = set()

        def set_aside(row: arrow.InvalidRow) -> str:
            odd.add((row.text, row.actual_columns))
            return "skip"

        def parse(floats: Collection[int]) -> pa.Table:
            types = {str(i): pa.float64() if i in floats else pa.string() for i in range(len(self.names))}
            # Each chunk is cut into one piece a column, so wide tables need large chunks.
            chunks = arrow.ReadOptions(column_names=list(types), block_size=max(2**24, 2**10 * len(types)))
            layout = arrow.ParseOptions(
                delimiter=self.separator, newlines_in_values=True, invalid_row_handler=set_aside
            )
            return arrow.read_csv(body, chunks, layout, arrow.ConvertOptions(column_types=types, null_values=MISSING))

        try:
            table = parse(set(numeric))
        except pa.ArrowInvalid:
            table = parse(())
        remarks = []
        for text, n in sorted(odd):
            if n > 1 and text.strip(f"{self.separator} ") and not text.startswith("#"):
                line = self.text.count("\n", 0, self.text.find(f"\n{text}") + 1) + 1
                raise InputError(
                    f"Line {line} ({text[:30]!r}) has {n} cells, where the table has {len(self.names)}. "
                    "Check that the file is whole, and that names with a separator in them are quoted."
                )
            remarks += [text[:40]] if text.strip(f"{self.separator} ") else []
        note_dropped(remarks, "line", "They hold no values.")
        return self._named(table.to_pandas())

    def _body(self) -> bytes:
        start = next(islice(LINE.finditer(self.text), self.header_line - 1, None)).end()
        return self.text[start:].encode()

    def _named(self, table: pd.DataFrame) -> pd.DataFrame:
        for i, kind in enumerate(table.dtypes):
            if kind.kind != "f":
                table.isetitem(i, table.iloc[:, i].str.strip())
        table.columns = self.names
        return table


def _separator(text: str) -> str:
    from clevercsv import Detector

    lines = list(islice((line[0] for line in LINE.finditer(text) if line[0].strip() and line[0][0] != "#"), 30))
    # Titles stand at the top, so a wide table is judged by the last of these lines.
    sample = "".join(lines[-max(2, 20_000 // max(map(len, lines), default=1)) :])
    dialect = Detector().detect(sample, delimiters=["\t", ",", ";", "|", " "])
    if dialect is None:
        raise InputError("Its separator is unclear. Save it with tabs or commas between the cells.")
    return dialect.delimiter or "\t"


def _header(rows: list[list[str]]) -> int:
    """The first row that is about as full as the table is wide. Titles and comments are not."""
    extents = [max(i for i, cell in enumerate(row, 1) if cell) for row in rows]
    plain = [i for i, row in enumerate(rows) if not row[0].startswith("#")] or list(range(len(rows)))
    if not plain:
        raise InputError("It holds no table.")
    width = max(Counter(extents[i] for i in plain if extents[i] > 1).items(), key=lambda n: n[::-1], default=(1, 0))[0]
    fullest = max(sum(map(bool, rows[i])) for i in plain)

    def fits(i: int) -> bool:
        filled = sum(map(bool, rows[i]))
        if extents[i] >= width:
            return 2 * filled >= fullest
        return filled == width - 1 > 1 and len(rows[i]) < max(map(len, rows[i:]))

    at = next(filter(fits, plain), plain[0])
    # A banner spans groups of columns, so it has gaps, and stands above a row of names that has none.
    below = [any(map(NUMBER.fullmatch, row)) for row in rows[at + 1 : at + 3]]
    if below == [False, True] and "" in rows[at][1:width] and all(rows[at + 1][1:width]):
        at += not any(cell in MISSING for cell in rows[at + 1][1:width])
    # One full row behind a "#" is a header. Several, as cBioPortal writes them, describe the header below.
    marked = [i for i in range(at) if re.match(r"#(\S|$)", rows[i][0]) and extents[i] >= max(width, 2)]
    return marked[0] if marked == [at - 1] else at
