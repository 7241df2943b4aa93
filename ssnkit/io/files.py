"""Open a user's file: its format, its size, its text, and errors that name it."""

import bz2
import gzip
import hashlib
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ssnkit.errors import InputError, did_you_mean, examples

SIZE_LIMIT = 2 * 2**30
"""Bytes of a file, and of its text once unpacked."""
WORKBOOK_LIMIT = 200 * 2**20
FORMATS = {
    "excel": (".xlsx", ".xlsm", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
    "r": (".rds", ".rda", ".rdata"),
    "h5ad": (".h5ad",),
}
OPENERS: dict[str, Callable] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ADVICE = {
    "text": "If it is packed, give it the ending of its format (.gz, .zip). If its download broke off, fetch it again.",
    "excel": "Many programs give a workbook's ending to other files. If a text editor shows a table, rename it to end "
    "in .tsv or .csv. If it shows HTML or XML, or if it has a password, open it in a spreadsheet and save it as .xlsx.",
    "parquet": "If it is no Parquet file, give it the ending of its format. If its download broke off, fetch it again.",
    "r": "Only R can read some objects, such as Bioconductor's and fitted models. Open the file in R and save the "
    'table alone, as in saveRDS(as.matrix(x), "counts.rds"); of a SummarizedExperiment, take assay(x). '
    "If R cannot open it either, fetch it again.",
    "h5ad": "If anndata does not open it either, save it again with write_h5ad.",
    "folder": "Check that you may read the folder and its files.",
}
"""What to do about a file that its format's library refuses."""
NO_FOLDER = "It is a folder, and only expression can be read from a folder. Name a file."


Source: TypeAlias = str | Path | pd.DataFrame
"""A file's path, or a table that is read as if it had been saved."""


@dataclass(frozen=True)
class File:
    path: Path
    part: str | None = None
    """A workbook's sheet, an R object, an AnnData layer, a cart's genes or mirnas, or a folder's files or column."""
    table: pd.DataFrame | None = None
    """A table in memory, which stands in for a file."""
    wanted: str | None = None
    """Either "genes" or "mirnas", where the caller knows. A GDC cart holds both."""
    members: dict[str, str] = field(default_factory=dict, compare=False)
    """The hash of each file that was read on behalf of this folder or sample sheet."""

    @classmethod
    def named(cls, name: str | Path) -> "File":
        """Parse `path` or `path#part`."""
        path, mark, part = str(name).rpartition("#")
        if mark and not Path(name).exists() and path and Path(path).expanduser().exists():
            return cls(Path(path).expanduser(), part)
        return cls(Path(name).expanduser())

    @property
    def format(self) -> str:
        if self.table is not None:
            return "memory"
        if self.path.is_dir():
            return "folder"
        return next((kind for kind, endings in FORMATS.items() if self.path.suffix.lower() in endings), "text")

    @cached_property
    def text(self) -> str:
        """The content, unpacked and decoded, with every line ended by a line feed."""
        if self.format == "folder":
            raise InputError(NO_FOLDER)
        content = _unpacked(self.path, SIZE_LIMIT + 1)
        require_size(len(content), SIZE_LIMIT)
        return _decoded(content)

    def head(self, size: int) -> str:
        """Return the full lines among the first bytes, without reading the rest."""
        content = _unpacked(self.path, size)
        text = _decoded(content)
        return text if len(content) < size else text.rpartition("\n")[0]

    def choose(self, parts: Sequence[str], likely: Sequence[str]) -> str:
        """Return the part that was asked for, or else the only likely one."""
        if self.part in parts:
            return str(self.part)
        if self.part is None and len(likely) == 1:
            return likely[0]
        if not parts:
            raise InputError("It holds no table. Save a matrix or a data frame, with its row and column names.")
        problem = f"It has no table {self.part!r}" if self.part else "It holds several tables"
        raise InputError(f"{problem}. Name one of {examples(parts, 10)}, as in {self.path}#{(likely or parts)[0]}")


@contextmanager
def reading(name: Source, wanted: str | None = None) -> Iterator[File]:
    """Yield the file, and put its name before any error that reading it raises."""
    if isinstance(name, pd.DataFrame):
        yield File(Path(), table=name)
        return
    file = replace(File.named(name), wanted=wanted)
    try:
        if not name or not (file.path.is_file() or file.path.is_dir()):
            beside = [path.name for path in file.path.parent.glob("*")]
            raise InputError(f"There is no such file, seen from {Path.cwd()}.{did_you_mean(file.path.name, beside)}")
        require_size(file.path.stat().st_size, WORKBOOK_LIMIT if file.format == "excel" else SIZE_LIMIT)
        yield file
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except Warning:
        raise
    except Exception as error:  # each format's library has errors of its own for a damaged file
        cause = f"{type(error).__name__}: {str(error).strip()[:200]}"
        raise InputError(f"{name}: It cannot be read ({cause}). {ADVICE[file.format]}") from error


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def require_column(name: str, columns: Sequence[str], where: str = "The table") -> None:
    if name not in columns:
        listed = examples(columns, 12) or "none"
        raise InputError(f"{where} has no column {name!r}.{did_you_mean(name, columns)} Its columns are: {listed}.")


def _decoded(content: bytes) -> str:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup if content else ""
    if not text or text.isspace():
        raise InputError("The file is empty.")
    if "\0" in text:
        raise InputError(
            "This is not text. If it is a workbook, an R file or packed, give it its usual ending (.xlsx, .rds, .gz), "
            "or save the table as UTF-8."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _unpacked(path: Path, most: int) -> bytes:
    """Return at most so many bytes of a file, or of the one file in an archive."""
    name = path.name.lower()
    if name.endswith(".zip"):
        with zipfile.ZipFile(path) as archive:
            only = _only_file([entry.filename for entry in archive.infolist() if not entry.is_dir()])
            return archive.open(only).read(most)
    if name.endswith((".tar", ".tar.gz", ".tar.bz2", ".tar.xz")):
        with tarfile.open(path) as tar:
            member = tar.extractfile(_only_file([entry.name for entry in tar if entry.isfile()]))
            return member.read(most) if member else b""
    with OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        return file.read(most)


def _only_file(names: list[str]) -> str:
    if len(names) != 1:
        found = f"{len(names)} files ({examples(names)})" if names else "no file"
        raise InputError(f"The archive holds {found}. Unpack it, and name the one file to read.")
    return names[0]


def require_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"It is larger than the limit of {limit / 2**20:,.0f} MiB. Save a part of it, or use Parquet.")
