"""Files that each hold one sample, and the table that many of them make."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from ssnkit.checks import require_fit
from ssnkit.errors import InputError, counted, examples
from ssnkit.io.files import File, reading, require_column, sha256
from ssnkit.io.numbers import MISSING, NUMBER, like_grouped_counts, mostly_text
from ssnkit.io.sheet import Sheet
from ssnkit.parallel import Runner

if TYPE_CHECKING:
    import pyarrow as pa

HEAD_BYTES = 2**15
MEASURES = (r"unstranded|numreads|(expected|est|read|raw)?counts?|reads", "tpm", "[fr]pkm", "[cr]pm")
"""Names of columns of values, in order of preference."""
PLACE = re.compile(r"chr(om|omosome)?|start|end|strand|width|(eff|effective|gene)?length|(entrez|gene)+(id)?")
"""Columns of numbers that measure nothing."""
KEY = re.compile(r"(ensembl|entrez)?(gene|transcript|mirna|feature|probe|target)?(id|name|symbol)?|genes")
STAR = ["gene_id", "unstranded", "stranded_first", "stranded_second"]
"""The columns of STAR's ReadsPerGene, which has no header, under the GDC's names for them."""


class Layout(NamedTuple):
    separator: str
    names: list[str]
    skip: int
    """Lines above the first row of values."""
    head: list[list[str]]

    @classmethod
    def of(cls, file: File) -> "Layout":
        """Look at the top of a file. Without a header, the columns are called 1, 2, 3 and so on."""
        text = file.head(HEAD_BYTES)
        sheet = Sheet(text, "\t" if "\t" in text else None)
        separator = sheet.separator if sheet.separator in text else " "
        names, rows = sheet.names, [row for row in sheet.head if len(row) == len(sheet.names)]
        if KEY.fullmatch(_plain(names[0])) or not any(map(NUMBER.fullmatch, names[1:])):
            return cls(separator, names, sheet.header_line, rows)
        is_star = names[0] == "N_unmapped" and len(names) == len(STAR)
        numbered = [str(i) for i in range(1, len(names) + 1)]
        return cls(separator, STAR if is_star else numbered, sheet.header_line - 1, [names, *rows])

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.head]

    @property
    def key(self) -> int:
        """The column of gene names: the first, unless that only numbers the rows."""
        first, n = self.cells(0), len(self.head)
        if first not in ([str(i) for i in range(n)], [str(i + 1) for i in range(n)]):
            return 0
        if len(self.names) < 3 or not mostly_text(self.cells(1)):
            raise InputError("Its rows are numbered, not named. Genes are matched by name.")
        return 1

    def measure(self, asked: str | None = None) -> int:
        """The column of values: the one asked for, else the best by its name, else the only one."""
        if asked:
            require_column(asked, self.names)
            return self.names.index(asked)
        columns = range(self.key + 1, len(self.names))
        numeric = [i for i in columns if any(self.cells(i)) and not mostly_text(self.cells(i))]
        numeric = [i for i in numeric if not PLACE.fullmatch(_plain(self.names[i]))]
        for pattern in MEASURES:
            if named := [i for i in numeric if re.fullmatch(pattern, _plain(self.names[i]))]:
                numeric = named
                break
        if not numeric:
            raise InputError("It has no column of values.")
        if len(numeric) > 1:
            names = [self.names[i] for i in numeric]
            raise InputError(f"It has several columns of values ({examples(names)}). Name one, as in folder#{names[0]}")
        return numeric[0]

    def read(self, file: File, text: Sequence[int], number: Sequence[int]) -> list["pa.ChunkedArray"]:
        """Return only these columns, which is many times faster than reading all."""
        import pyarrow as pa
        import pyarrow.compute as pc
        from pyarrow import csv

        types = {str(i): pa.string() for i in text} | {str(i): pa.float64() for i in number}
        names = [str(i) for i in range(len(self.names))]
        try:
            table = csv.read_csv(
                pa.py_buffer(file.text.encode()),
                csv.ReadOptions(column_names=names, skip_rows=self.skip, use_threads=False),
                csv.ParseOptions(delimiter=self.separator),
                csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=MISSING),
            )
        except pa.ArrowInvalid as error:
            raise InputError(
                f"A row is cut off, or is not like the others ({str(error)[:160]}). Fetch or make the file again."
            ) from None
        for i in number:
            # kallisto too writes 102.328 among whole numbers, but then some value reaches 1000.
            if like_grouped_counts(self.cells(i)) and pc.max(table[str(i)]).as_py() < 1000:
                raise InputError("Its points seem to separate thousands, as in 12.990. Save it without them.")
        return [pc.utf8_trim_whitespace(table[str(i)]) for i in text] + [table[str(i)] for i in number]


class Column(NamedTuple):
    """What one file says."""

    features: "pa.ChunkedArray"
    values: np.ndarray


def is_measure(name: str) -> bool:
    return any(re.fullmatch(pattern, _plain(name)) for pattern in MEASURES)


def read_column(file: File, measure: str | None) -> Column:
    layout = Layout.of(file)
    features, values = layout.read(file, [layout.key], [layout.measure(measure)])
    return Column(features, values.to_numpy())


def read_each(owner: File, paths: Sequence[Path], read: Callable[[File], object]) -> Iterator:
    """Yield what each file says, and put its hash among the members of the folder or sheet that it belongs to."""
    base = owner.path if owner.format == "folder" else owner.path.parent
    endings: dict[bool, Path] = {}
    results = Runner(read, progress=True).map(_read_one, paths, "Reading the samples' files")
    for path, (result, digest, ended) in zip(paths, results, strict=True):
        endings[ended] = path
        if len(endings) > 1:  # its last number may have lost digits
            raise InputError(
                f"{endings[False]} ends within a line, unlike the other files, so it seems cut off. Fetch or make it "
                "again. If its last line is complete, add a line break."
            )
        owner.members[path.relative_to(base).as_posix()] = digest
        yield result


def _read_one(read: Callable[[File], object], path: Path) -> tuple[object, str, bool]:
    with reading(path) as file:
        return read(file), sha256(path), file.text.endswith("\n")


def gather(owner: File, paths: Sequence[Path], read: Callable[[File], Column]) -> pd.DataFrame:
    """Return features x files. Every file must list the same features, in any order."""
    columns = read_each(owner, paths, read)
    first = next(columns)
    features = pd.Index(first.features.to_pylist())
    require_fit(len(features) * len(paths), "The table", "Give fewer samples.")
    values = np.empty((len(paths), len(features)))
    values[0] = first.values
    for i, column in enumerate(columns, 1):
        if column.features.equals(first.features):
            values[i] = column.values
        else:
            values[i] = column.values[_order(pd.Index(column.features.to_pylist()), features, paths[i], paths[0])]
    return pd.DataFrame(values.T, index=features, copy=False)


def with_names(table: pd.DataFrame, samples: Sequence[str]) -> pd.DataFrame:
    """Return the table as a file would hold it, with the names of the features as its first column."""
    table.columns = pd.Index(samples)
    table.insert(0, "feature_id", table.index, allow_duplicates=True)
    table.index = pd.RangeIndex(len(table))
    return table


def _order(own: pd.Index, features: pd.Index, path: Path, first: Path) -> np.ndarray:
    lacking, extra = features.difference(own), own.difference(features)
    if len(lacking) or len(extra):
        only = [
            f"{counted(len(names), 'feature')} ({examples(names, 3)}) only in the {which}"
            for names, which in ((lacking, "first"), (extra, "second"))
            if len(names)
        ]
        raise InputError(
            f"{first} and {path} list different features: {', and '.join(only)}. One is cut off, or they were made "
            "with different annotations. Fetch or make them again, or leave that sample out."
        )
    if own.has_duplicates or features.has_duplicates:
        repeated = own[own.duplicated()].union(features[features.duplicated()]).unique()
        raise InputError(f"{path} and {first} cannot be matched by name, as {examples(repeated, 3)} is repeated.")
    return own.get_indexer(features)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
