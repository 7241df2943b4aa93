"""A folder of results, in which the kit replaces or removes only what it wrote itself."""

import hashlib
import json
from collections.abc import Collection
from itertools import count
from pathlib import Path

from ssnkit.atomic import whole

LEDGER = ".ssnkit.json"
SIGNATURE = b'<meta name="generator" content="ssnkit">'
"""Marks our pages, which git checks out without the ledger."""


class Folder:
    """The ledger holds the hash of each file as it was written. Any other file is the user's."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def put(self, source: Path, name: str) -> Path | None:
        """Move `source` in. A user's file of that name is renamed, and its new path returned."""
        target, kept, digest = self.path / name, None, _digest(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and not self._is_ours(name, digest):
            spares = (target.with_name(f"kept-{number}-{target.name}") for number in count(1))
            kept = target.rename(next(spare for spare in spares if not spare.exists()))
        source.replace(target)
        self._record(self._ledger() | {name: digest})
        return kept

    def prune(self, keep: Collection[str]) -> None:
        """Remove what an earlier run wrote, unless it is in `keep` or has been edited since."""
        ledger = self._ledger()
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
        return _digest(file) in (self._ledger().get(name), incoming)

    def _ledger(self) -> dict[str, str]:
        file = self.path / LEDGER
        return json.loads(file.read_bytes()) if file.exists() else {}

    def _record(self, ledger: dict[str, str]) -> None:
        with whole(self.path / LEDGER) as partial:
            partial.write_text(json.dumps(ledger, indent=1, sort_keys=True), encoding="utf-8")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
