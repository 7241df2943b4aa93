"""A folder of results, in which the kit replaces or removes only what it wrote itself."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from ssnkit.atomic import whole
from ssnkit.io.files import sha256
from ssnkit.notes import note

LEDGER = ".ssnkit.json"
SIGNATURE = b'<meta name="generator" content="ssnkit">'
"""Marks our pages, which git checks out without the ledger."""


class Folder:
    """The ledger holds the hash of each file as it was written. Any other file is the user's."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def staging(self, *, alone: bool = False) -> Iterator[Path]:
        """Yield an empty folder. Its files move in if the block succeeds; with `alone`, our earlier ones then go."""
        is_new = not self.path.exists()
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with TemporaryDirectory(prefix=".staging-", dir=self.path) as scratch:
                stage = Path(scratch).absolute()
                yield stage
                names = {file.relative_to(stage).as_posix() for file in stage.rglob("*") if file.is_file()} - {LEDGER}
                for name in sorted(names, key=lambda name: (name.endswith(".html"), name)):  # the page comes last
                    with self.writing(name, incoming=sha256(stage / name)) as target:
                        (stage / name).replace(target)
            if alone:
                self._prune(keep=names)
        finally:
            if is_new:
                with suppress(OSError):  # it is removed only if it is empty
                    self.path.rmdir()

    def ledger(self) -> dict[str, str]:
        file = self.path / LEDGER
        return json.loads(file.read_bytes()) if file.exists() else {}

    @contextmanager
    def writing(self, name: str, *, incoming: str = "") -> Iterator[Path]:
        """Yield the path to write to. A user's file of that name is renamed, unless its hash is `incoming`."""
        target = self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and not self._is_ours(name, incoming):
            spares = (target.with_name(f"kept-{number}-{target.name}") for number in count(1))
            kept = target.rename(next(spare for spare in spares if not spare.exists()))
            note(f"A file of yours was in the way, and is now {kept}.")
        yield target
        self._record(self.ledger() | {name: incoming or sha256(target)})

    def _prune(self, keep: Collection[str]) -> None:
        ledger = self.ledger()
        for file in list(self.path.rglob("*")):
            name = file.relative_to(self.path).as_posix()
            if name in ledger and name not in keep and self._is_ours(name):
                file.unlink()
        self._record({name: digest for name, digest in ledger.items() if name in keep})

    def _is_ours(self, name: str, incoming: str = "") -> bool:
        file = self.path / name
        if not file.is_file():
            return False
        if file.suffix == ".html" and SIGNATURE in file.read_bytes()[:500]:
            return True
        return sha256(file) in (self.ledger().get(name), incoming)

    def _record(self, ledger: dict[str, str]) -> None:
        with whole(self.path / LEDGER) as partial:
            partial.write_text(json.dumps(ledger, indent=1, sort_keys=True), encoding="utf-8")


def new_folder(parent: Path, name: str) -> Path:
    """Make the first of `name-1`, `name-2`, ... that does not exist, so that no run replaces another."""
    number = 1
    while True:
        try:
            (parent / f"{name}-{number}").mkdir(parents=True)
            return parent / f"{name}-{number}"
        except FileExistsError:
            number += 1
