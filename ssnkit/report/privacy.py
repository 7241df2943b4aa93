"""A page is made to be shared, so it names no sample and no patient."""

import re
from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from ssnkit.io.matching import BARCODE
from ssnkit.report.tables import NAMED_COLUMNS

HIDDEN = "[hidden]"
_OF_GENES = {*NAMED_COLUMNS, *NAMED_COLUMNS.values(), "module", "module_a", "module_b"}
"""A gene or a module is no patient, whatever the samples are called."""
_SHORT = re.compile(r"\d{1,4}|.{1,2}")
_MODULE = re.compile(r"M\d{1,3}")
_STARTS = re.compile(r"(?<![^\W_])\S")
_ENDS = re.compile(r"(?<=\S)(?![^\W_])")
_OPENS_ITEM = re.compile(r'(: |, |= | or |such as |\[|")$')
_CLOSES_ITEM = re.compile(r'$|[,.](\s|$)| and | = | or | \(|\]|"')


class Pseudonyms:
    """What stands in the place of each name: a number for an analysed sample, and "[hidden]" for anyone else."""

    def __init__(self, of: Mapping[str, str] | None = None) -> None:
        self.of = dict(of or {})
        self._longest = max(map(len, self.of), default=0)

    def add(self, samples: Iterable[str], others: Iterable[str]) -> None:
        numbered = {name: shown for name, shown in self.of.items() if shown != HIDDEN}
        for name in samples:
            numbered.setdefault(name, f"sample #{len(numbered) + 1}")
        self.of = dict.fromkeys([*self.of, *others], HIDDEN) | numbered
        self._longest = max(map(len, self.of), default=0)

    def numbers(self) -> pd.Series:
        """The key to the numbers, which is saved beside the page."""
        numbered = {name: shown for name, shown in self.of.items() if shown != HIDDEN}
        return pd.Series(numbered, name="on the page").rename_axis("sample")

    def without(self, names: Collection[str]) -> "Pseudonyms":
        return Pseudonyms({name: shown for name, shown in self.of.items() if name not in names})

    def for_results(self, labels: Collection[str]) -> "Pseudonyms":
        """Spare the names that mean something else in a result: a count, a module, or one of these labels."""
        return self.without(
            {name for name in self.of if name in labels or _SHORT.fullmatch(name) or _MODULE.fullmatch(name)}
        )

    def in_text(self, text: str) -> str:
        """Replace each name that stands as a word, the longest first."""
        if not self.of:
            return text
        ends = {found.start() for found in _ENDS.finditer(text)}
        parts, done = [], 0
        for start in (found.start() for found in _STARTS.finditer(text)):
            for end in range(min(start + self._longest, len(text)), start, -1):
                if start >= done and end in ends and self._is_name(text, start, end):
                    parts += [text[done:start], self.of[text[start:end]]]
                    done = end
        return BARCODE.sub(_hide_barcode, "".join(parts) + text[done:])

    def in_table(self, table: pd.DataFrame, labels: Collection[str] = ()) -> pd.DataFrame:
        """Replace the names in a table that has no index. Only where samples stand is every name taken for one."""
        elsewhere = self if is_by_sample(table, self.of) else self.for_results(labels)
        hidden = table.rename(columns=elsewhere.in_text)
        for place, (label, column) in enumerate(table.items()):
            if label not in _OF_GENES and not pd.api.types.is_numeric_dtype(column):
                known = self.of if re.search("sample|patient", str(label)) else {}
                shown = {text: known.get(text) or elsewhere.in_text(text) for text in column if isinstance(text, str)}
                hidden.isetitem(place, column.astype(object).map(lambda cell, shown=shown: shown.get(cell, cell)))
        return hidden

    def _is_name(self, text: str, start: int, end: int) -> bool:
        """A number or a very short name could be anything, so it counts only as an item of a list."""
        name = text[start:end]
        if name not in self.of:
            return False
        if not _SHORT.fullmatch(name):
            return not name.isdigit() or text[start - 1 : start] != "."  # the decimals of a number
        return bool(_OPENS_ITEM.search(text, max(0, start - 8), start) and _CLOSES_ITEM.match(text, end))


def is_by_sample(table: pd.DataFrame, samples: Collection[str]) -> bool:
    """Are the rows or the columns samples, so that the table holds values of single people? It has no index."""
    # top_sample says who sways an edge, and gives no value of theirs.
    columns = [column for label, column in table.items() if label not in {*_OF_GENES, "top_sample"}]
    labels = [table.columns, *(column for column in columns if not pd.api.types.is_numeric_dtype(column))]
    named = any(str(column.name).lower() in ("sample", "patient") for column in columns)
    return named or any(own.astype(str).isin(samples).any() for own in labels)


def _hide_barcode(found: re.Match) -> str:
    return f"{HIDDEN}." if found[0].endswith(".") else HIDDEN
