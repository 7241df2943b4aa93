"""Open a user's file: its format, its size, its text, and errors that name it."""

import bz2
import gzip
import hashlib
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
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


Source: TypeAlias = str | Path | pd.DataFrame
"""A file's path, or a table that is read as if it had been saved."""


@dataclass(frozen=True)
class File:
    path: Path
    part: str | None = None
    """A workbook's sheet, an R object or an AnnData layer."""
    table: pd.DataFrame | None = None
    """A table in memory, which stands in for a file."""

    @classmethod
    def named(cls, name: str | Path) -> "File":
        """Parse `path` or `path#part`."""
        path, mark, part = str(name).rpartition("#")
        if mark and not Path(name).exists() and Path(path).expanduser().is_file():
            return cls(Path(path).expanduser(), part)
        return cls(Path(name).expanduser())

    @property
    def format(self) -> str:
        if self.table is not None:
            return "memory"
        return next((kind for kind, endings in FORMATS.items() if self.path.suffix.lower() in endings), "text")

    @cached_property
    def text(self) -> str:
        """The content, unpacked and decoded, with every line ended by a line feed."""
        from bs4 import UnicodeDammit

        content = _unpacked(self.path, SIZE_LIMIT + 1)
        _require_size(len(content), SIZE_LIMIT)
        text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup if content else ""
        if not text or text.isspace():
            raise InputError("The file is empty.")
        if "\0" in text:
            raise InputError(
                "This is not text. Give a packed or binary file its usual ending (.gz, .xlsx, .rds), "
                "or save the table as UTF-8."
            )
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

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
def reading(name: Source) -> Iterator[File]:
    """Yield the file, and put its name before any error that reading it raises."""
    if isinstance(name, pd.DataFrame):
        yield File(Path(), table=name)
        return
    file = File.named(name)
    try:
        if not file.path.is_file():
            beside = [path.name for path in file.path.parent.glob("*") if path.is_file()]
            raise InputError(f"There is no such file, seen from {Path.cwd()}.{did_you_mean(file.path.name, beside)}")
        _require_size(file.path.stat().st_size, WORKBOOK_LIMIT if file.format == "excel" else SIZE_LIMIT)
        yield file
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except Warning:
        raise
    except Exception as error:  # each format's library has errors of its own for a damaged file
        cause = f"{type(error).__name__}: {str(error).strip()[:200]}"
        raise InputError(f"{name}: It cannot be read ({cause}). Check that it is whole and rightly named.") from error


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def require_column(name: str, columns: Sequence[str], where: str = "The table") -> None:
    if name not in columns:
        listed = examples(columns, 12) or "none"
        raise InputError(f"{where} has no column {name!r}.{did_you_mean(name, columns)} Its columns are: {listed}.")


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


def _require_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"It is larger than the limit of {limit / 2**20:,.0f} MiB. Save a part of it, or use Parquet.")
