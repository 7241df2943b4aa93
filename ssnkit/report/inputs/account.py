"""The record of what a study read, and of what it did to it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from ssnkit.datasets import download
from ssnkit.errors import InputError
from ssnkit.io.files import File
from ssnkit.notes import collecting


class Account:
    def __init__(self) -> None:
        self.rows: list[tuple[str, str, str]] = []
        self.files: dict[str, str] = {}

    @contextmanager
    def step(self, name: str, source: str | None = None) -> Iterator[None]:
        """File the notes and warnings of a block under a step, and put `source` before its errors."""
        with collecting() as notes:
            try:
                yield
            except InputError as error:
                raise type(error)(f"{source}: {error}" if source else str(error)) from None
        self.rows += [(name, what, why) for what, why in notes]

    def add_file(self, name: str) -> None:
        with File.named(name).path.open("rb") as file:
            self.files[name] = hashlib.file_digest(file, "sha256").hexdigest()

    def add_published(self, name: str) -> None:
        self.files |= download.hashes(name)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(list(dict.fromkeys(self.rows)), columns=["step", "what", "why"])
