"""Run one study, and put its results in place only when all of them are there."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import nbformat

from ssnkit.report import kernel, page
from ssnkit.report.folder import LEDGER, Folder
from ssnkit.report.plan import Plan


def run_study(plan: Plan, folder: Path, *, tell: Callable[..., None], stop: Event) -> list[Path]:
    """Write the report, notebook, tables and figures. Return the new paths of a user's files that were in the way."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".running-", dir=folder.parent) as scratch:
        stage = Path(scratch).absolute()
        notebook = kernel.execute(plan.notebook, plan.values | {"out": str(stage)}, tell=tell, stop=stop)
        # Whoever runs the saved notebook again must not write into the vanished stage.
        notebook = kernel.with_parameters(notebook, plan.values)
        nbformat.write(notebook, stage / "notebook.ipynb")
        if cause := kernel.failure(notebook):
            if any(cell.get("outputs") and _is_a_bug(cell.outputs[-1]) for cell in notebook.cells):
                Folder(folder).put(stage / "notebook.ipynb", "failed.ipynb")
                cause += f"\n  The traceback is in {folder / 'failed.ipynb'}."
            raise kernel.StudyFailed(cause)
        html, _ = page.ReportExporter().from_notebook_node(notebook, {"metadata": {"name": folder.name}})
        (stage / "report.html").write_bytes(html.encode())
        names = [file.relative_to(stage).as_posix() for file in stage.rglob("*") if file.is_file()]
        names = sorted(set(names) - {LEDGER}, key=lambda name: (name == "report.html", name))
        kept = [Folder(folder).put(stage / name, name) for name in names]
        Folder(folder).prune(keep=names)
    return [path for path in kept if path]


def _is_a_bug(output: nbformat.NotebookNode) -> bool:
    return output.output_type == "error" and output.ename not in kernel.INPUT_ERRORS
