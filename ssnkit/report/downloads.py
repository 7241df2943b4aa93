"""The part of a table that travels inside a page."""

from dataclasses import dataclass
from pathlib import PurePosixPath

import pandas as pd

from ssnkit.io.write import defused
from ssnkit.report.text import packed

MOST_ROWS, MOST_BYTES = 10_000, 3_000_000
LIMIT = f"{MOST_ROWS:,} rows and {MOST_BYTES / 1e6:g} MB"


@dataclass(frozen=True)
class Offer:
    """A CSV file that the reader can download. `table` is the number of the table that shows it, if any."""

    name: str
    packed: str
    rows: int
    total: int
    table: int | None = None

    @property
    def whole(self) -> bool:
        return self.rows == self.total


def portion(table: pd.DataFrame) -> pd.DataFrame:
    """The first rows, as many as the limits allow."""
    part = table.head(min(MOST_ROWS, MOST_BYTES // (2 * table.shape[1] + 1)))
    while len(part) and (size := len(_csv(part).encode())) > MOST_BYTES:
        part = part.head(int(0.95 * len(part) * MOST_BYTES / size))
    return part


def offer(part: pd.DataFrame, file: str, total: int, table: int | None) -> Offer:
    """A part of a table says so in its name, so that it is never taken for the whole."""
    stem = PurePosixPath(file.removesuffix(".gz")).stem
    name = f"{stem}.csv" if len(part) == total else f"{stem}_first_{len(part)}_rows.csv"
    return Offer(name, packed(_csv(part)), len(part), total, table)


def _csv(table: pd.DataFrame) -> str:
    return defused(table).to_csv(index=False, lineterminator="\n", float_format="%.6g")
