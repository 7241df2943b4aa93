"""The record of what was read, and of what was done to it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pandas as pd

from ssnkit.datasets import download
from ssnkit.errors import InputError, counted
from ssnkit.io.files import File, sha256
from ssnkit.notes import collecting

FINDING = "Finding"
"""The step of what was found out about the samples. A report lists these rows among its findings."""


@dataclass
class Account:
    rows: list[tuple[str, str, str]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def step(self, name: str, source: object = None) -> Iterator[None]:
        """File the notes raised inside under a step. If `source` is a file, its name goes before any error."""
        with collecting() as notes:
            try:
                yield
            except InputError as error:
                raise type(error)(f"{source}: {error}" if isinstance(source, str) else str(error)) from None
        self.rows += [(name, what, why) for what, why in notes]

    def add_file(self, source: str | pd.DataFrame) -> None:
        if isinstance(source, str) and (file := File.named(source)).format != "folder":
            self.files[source] = sha256(file.path)

    def add_members(self, source: str, file: File) -> None:
        """Record one hash for all the files of a folder or cart, which may be many, and named after patients."""
        listing = "".join(f"{digest}  {name}\n" for name, digest in sorted(file.members.items()))
        digest = hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()
        if file.format == "folder":
            self.files[source] = digest
        else:
            self.files[f"{source} ({counted(len(file.members), 'file')} of {file.wanted})"] = digest

    def add_published(self, name: str) -> None:
        self.files |= download.hashes(name)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(list(dict.fromkeys(self.rows)), columns=["step", "what", "why"])


def name_of(source: str | pd.DataFrame) -> str:
    return source if isinstance(source, str) else "The given table"
