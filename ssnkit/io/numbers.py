"""Cells of text as numbers or missing values."""

import re

import numpy as np
import pandas as pd

from ssnkit.errors import InputError

MISSING = [
    *["", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "-", "--", "'--", "."],
    *["[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Unknown]", "[Discrepancy]", "[Pending]"],
    *["not reported", "Not Reported"],
]


def _pattern(decimal: str, group: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}([{group} '’\xa0\u202f]\d{{3}})+"
    body = rf"(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?"
    return rf"[-+−]?({body}|[iI]nf(inity)?)".replace(r"\u202f", "\u202f")


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
NUMBER = re.compile("|".join(PATTERNS.values()))


def mostly_text(cells: list[str]) -> bool:
    """Tell names and descriptions, of which a few may look like numbers, from numbers with a slip among them."""
    filled = [cell for cell in cells if cell not in MISSING]
    return 10 * sum(bool(NUMBER.fullmatch(cell)) for cell in filled) < len(filled)


def like_grouped_counts(cells: list[str]) -> bool:
    """Tell whether these could be whole numbers with a point between the thousands: 12, 1.500, 7."""
    dotted = [cell for cell in cells if "." in cell]
    grouped = all(re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", cell) for cell in dotted)
    return bool(dotted) and grouped and any(cell.isdigit() for cell in cells)


def usual_mark(cells: pd.Series) -> str | None:
    """The decimal mark to assume in a column: none, if its points may well stand between thousands."""
    return None if like_grouped_counts(cells.dropna().tolist()) else "."


def to_numbers(cells: pd.DataFrame, decimal: str | None = None, *, usual: str | None = ".") -> np.ndarray:
    """Convert text that follows one convention throughout. An error names the cell by its labels.

    `usual` is the decimal mark to assume if it is the only mark that occurs, and may also be grouping thousands.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    text = pa.chunked_array([pa.array(column, pa.large_string(), from_pandas=True) for _, column in cells.items()])
    text = pc.if_else(pc.is_in(text, pa.array(MISSING)), None, text)

    def first(found: pa.ChunkedArray) -> str:
        column, row = divmod(pc.index(found, True).as_py(), len(cells))
        return f"{cells.iat[row, column]!r} in row {cells.index[row]}, column {cells.columns[column]}"

    wrong = {mark: pc.invert(pc.match_substring_regex(text, f"^({PATTERNS[mark]})$")) for mark in decimal or ".,"}
    errors = {mark: pc.sum(found, min_count=0).as_py() for mark, found in wrong.items()}
    mark = min(errors, key=errors.__getitem__)
    if errors[mark]:
        raise InputError(f"{first(wrong[mark])} is not a number like the others. Correct it, or leave the cell empty.")
    if not decimal and not any(errors.values()):
        doubtful = pc.match_substring_regex(text, "," if usual == "." else "[.,]")
        if pc.any(doubtful).as_py():
            raise InputError(
                f"{first(doubtful)} may have a decimal mark or a thousands separator. "
                'Say which mark is the decimal one: decimal "." or ",".'
            )
    text = pc.replace_substring_regex(text, f"[^-−0-9a-zA-Z{mark}]", "")
    text = pc.replace_substring(pc.replace_substring(text, ",", "."), "−", "-")
    return text.cast(pa.float64()).to_numpy().reshape(cells.shape[::-1]).T.copy()
