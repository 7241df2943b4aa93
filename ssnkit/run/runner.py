"""Run one study, and put its results in place only when all of them are there."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from threading import Event

import nbformat

from ssnkit.errors import InputError
from ssnkit.folder.ledger import Folder
from ssnkit.folder.staging import staging
from ssnkit.report.page import ReportExporter
from ssnkit.run.execution import CellFailed, execute, with_parameters
from ssnkit.run.plan import Plan

ORIGIN = ".ssnkit-origin"
"""Two lines: the parameter file that the folder came from, as seen from the folder, and a hash of its values."""


def run_study(file: Path, plan: Plan, path: Path, *, indexed: bool, tell: Callable[..., None], stop: Event) -> None:
    """Write the report, the executed notebook, the tables and the figures. If `indexed`, it links to the index."""
    plan.notebook.metadata.setdefault("ssnkit", {})["index"] = "../index.html" if indexed else None
    folder = Folder(path, [*plan.parameters.paths(), str(file), str(plan.values["notebook"])])
    with staging(folder) as stage:
        saved = stage / "notebook.ipynb"
        try:
            execute(plan.notebook, saved, plan.values | {"out": str(stage)}, tell=tell, stop=stop)
        except CellFailed as error:
            with folder.writing("failed.ipynb") as failed:
                _save_for_reuse(plan, saved, failed)
            raise CellFailed(f"{error}\n  The traceback is in {failed}.") from None
        notebook = _save_for_reuse(plan, saved, saved)
        html, _ = ReportExporter().from_notebook_node(notebook, {"metadata": {"name": path.name}})
        (stage / "report.html").write_bytes(html.encode())
        (stage / ORIGIN).write_text("\n".join(_origin(file, plan, path)), encoding="utf-8")


def require_own_folder(file: Path, plan: Plan, path: Path) -> None:
    """A study may replace its own results, also after it was edited or moved; but not those of another."""
    if path.exists() and not path.is_dir():
        raise InputError(f"Its results need the folder {path}, but that is a file.")
    if (path / ORIGIN).is_file():
        earlier = (path / ORIGIN).read_text(encoding="utf-8", errors="replace").split("\n")
        if not set(earlier) & set(_origin(file, plan, path)):
            raise InputError(
                f"{path} holds the results of another study, {os.path.normpath(path / earlier[0])}. "
                "Rename your file, set out, or delete that folder."
            )


def _origin(file: Path, plan: Plan, path: Path) -> tuple[str, str]:
    source, folder = file.resolve(), path.resolve()
    seen = os.path.relpath(source, folder) if source.drive == folder.drive else str(source)
    return seen, hashlib.sha256(repr(sorted(plan.values.items())).encode()).hexdigest()


def _save_for_reuse(plan: Plan, executed: Path, target: Path) -> nbformat.NotebookNode:
    """Whoever runs the saved notebook again must not write into the vanished stage."""
    notebook = with_parameters(nbformat.read(executed, as_version=4), plan.values)
    nbformat.write(notebook, target)
    return notebook
