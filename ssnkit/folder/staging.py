"""Put a run's results in place: all of them, or none."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from ssnkit.errors import InputError
from ssnkit.folder.ledger import LEDGER, Folder, new_folder, note_kept, spare_name
from ssnkit.io.files import sha256


@contextmanager
def staging(folder: Folder) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, its files take the place of our earlier ones.

    If they cannot, the earlier ones stay as they were, and the new ones are kept in a subfolder.
    """
    is_new = not folder.path.exists()
    folder.path.mkdir(parents=True, exist_ok=True)
    _remove_leftovers(folder.path)
    try:
        # Inside the folder, the stage is on the same file system, where moving a file cannot half fail.
        with TemporaryDirectory(prefix=f".staging-{os.getpid()}-", dir=folder.path) as scratch:
            stage, earlier = Path(scratch, "new").absolute(), Path(scratch, "earlier")
            stage.mkdir()
            yield stage
            try:
                _swap(folder, stage, earlier)
            except (OSError, InputError) as error:
                spare = new_folder(folder.path, "new")
                spare.rmdir()
                stage.rename(spare)
                cause = f"{error}. Is a file open in another program?" if isinstance(error, OSError) else error
                raise InputError(f"{cause} The study has finished, and its results are in {spare}.") from None
    finally:
        if is_new:
            with suppress(OSError):  # it is removed only if it is empty
                folder.path.rmdir()


def _swap(folder: Folder, stage: Path, earlier: Path) -> None:
    """Move all earlier results out before any new one comes in, and undo every move if one fails."""
    files = [file for file in stage.rglob("*") if file.is_file() and file != stage / LEDGER]
    digests = {file.relative_to(stage).as_posix(): sha256(file) for file in files}
    outgoing, kept = [], []
    for name in _pages_first({*digests, *folder.ledger()}):
        file = folder.target(name) if name in digests else folder.path / name
        if not file.exists() or folder.is_input(name):
            continue
        if folder.is_ours(name) or (file.is_file() and sha256(file) == digests.get(name)):
            outgoing.append((file, earlier / name))
        elif name in digests:
            kept.append((file, spare_name(file)))
    incoming = [(stage / name, folder.path / name) for name in reversed(_pages_first(set(digests)))]
    done = []
    try:
        for source, target in [*outgoing, *kept, *incoming]:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            done.append((source, target))
        folder.record(digests)
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise
    for _, spare in kept:
        note_kept(spare)


def _pages_first(names: set[str]) -> list[str]:
    return sorted(names, key=lambda name: (not name.endswith(".html"), name))


def _remove_leftovers(folder: Path) -> None:
    """A stage whose process is gone belongs to a run that was killed."""
    for stage in folder.glob(".staging-*-*"):
        owner = stage.name.split("-")[1]
        if owner.isdigit() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(stage, ignore_errors=True)
