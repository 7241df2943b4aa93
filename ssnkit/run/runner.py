"""Run one study, and put its results in place only when all of them are there."""

from collections.abc import Callable
from pathlib import Path
from threading import Event

import nbformat

from ssnkit.folder.ledger import Folder
from ssnkit.report.page import ReportExporter
from ssnkit.run.execution import CellFailed, execute, with_parameters
from ssnkit.run.plan import Plan


def run_study(plan: Plan, folder: Path, *, tell: Callable[..., None], stop: Event) -> None:
    """Write the report, the executed notebook, the tables and the figures."""
    with Folder(folder).staging(alone=True) as stage:
        saved = stage / "notebook.ipynb"
        try:
            execute(plan.notebook, saved, plan.values | {"out": str(stage)}, tell=tell, stop=stop)
        except CellFailed as error:
            with Folder(folder).staging() as aside:
                _save_for_reuse(plan, saved, aside / "failed.ipynb")
            raise CellFailed(f"{error}\n  The traceback is in {folder / 'failed.ipynb'}.") from None
        notebook = _save_for_reuse(plan, saved, saved)
        html, _ = ReportExporter().from_notebook_node(notebook, {"metadata": {"name": folder.name}})
        (stage / "report.html").write_bytes(html.encode())


def _save_for_reuse(plan: Plan, executed: Path, target: Path) -> nbformat.NotebookNode:
    """Whoever runs the saved notebook again must not write into the vanished stage."""
    notebook = with_parameters(nbformat.read(executed, as_version=4), plan.values)
    nbformat.write(notebook, target)
    return notebook
