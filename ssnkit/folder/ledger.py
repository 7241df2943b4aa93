"""A folder of results, in which the kit replaces or removes only what it wrote itself."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ssnkit.atomic import whole
from ssnkit.errors import InputError
from ssnkit.io.files import sha256
from ssnkit.notes import note

LEDGER = ".ssnkit.json"
SIGNATURE = b'<meta name="generator" content="ssnkit">'
"""Marks our pages, which git checks out without the ledger."""


class Folder:
    """The ledger holds the hash of each file as it was written. Any other file is the user's.

    `inputs` are the files and folders that the study reads. They are never moved, even if the kit wrote them.
    """

    def __init__(self, path: Path, inputs: Collection[str] = ()) -> None:
        self.path = path
        self._inputs = [Path(name).expanduser().resolve() for name in inputs]

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield the path to write to. A user's file of that name is renamed first."""
        target = self.target(name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and not self.is_ours(name):
            note_kept(target.rename(spare_name(target)))
        yield target
        self.record(self.ledger() | {name: sha256(target)})

    def target(self, name: str) -> Path:
        if self.is_input(name):
            raise InputError(f"The result {name} would replace an input of the study. Give out another folder.")
        return self.path / name

    def is_input(self, name: str) -> bool:
        file = self.path / name
        return file.exists() and any(source.exists() and file.samefile(source) for source in self._inputs)

    def is_ours(self, name: str) -> bool:
        file = self.path / name
        if not file.is_file():
            return False
        if file.suffix == ".html" and SIGNATURE in file.read_bytes()[:500]:
            return True
        return sha256(file) == self.ledger().get(name)

    def ledger(self) -> dict[str, str]:
        """A damaged ledger counts as empty. Every file is then the user's, so none is lost."""
        try:
            listed = dict(json.loads((self.path / LEDGER).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}
        return {name: digest for name, digest in listed.items() if is_inside(name)}

    def record(self, ledger: dict[str, str]) -> None:
        with whole(self.path / LEDGER) as partial:
            partial.write_text(json.dumps(ledger, indent=1, sort_keys=True), encoding="utf-8")


def is_inside(name: object) -> bool:
    """Does this name a file within a folder?"""
    return isinstance(name, str) and not Path(name).anchor and ".." not in Path(name).parts


def spare_name(file: Path) -> Path:
    spares = (file.with_name(f"kept-{number}-{file.name}") for number in count(1))
    return next(spare for spare in spares if not spare.exists())


def note_kept(path: Path) -> None:
    note(f"A file of yours was in the way, and is now {path}.")


def new_folder(parent: Path, name: str) -> Path:
    """Make the first of `name-1`, `name-2`, ... that does not exist, so that no run replaces another."""
    number = 1
    while True:
        try:
            (parent / f"{name}-{number}").mkdir(parents=True)
            return parent / f"{name}-{number}"
        except FileExistsError:
            number += 1
