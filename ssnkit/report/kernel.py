"""Execute a notebook with papermill, in this environment's own Python."""

import logging
import re
from collections.abc import Callable
from functools import partialmethod
from pathlib import Path
from threading import Event, Thread
from types import SimpleNamespace
from typing import Any

import zmq
from ipykernel.kernelspec import get_kernel_dict
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.engines import papermill_engines
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook

INPUT_ERRORS = ("InputError", "DataUnavailable")

logging.getLogger("papermill").addHandler(logging.NullHandler())  # failures are reported once, by us


class StudyFailed(Exception):
    """A notebook stopped. The message is the cause, in a line or two."""


class _OwnKernel(AsyncKernelManager):
    """Looks up no kernelspec, since a user's `python3` may belong to another environment."""

    def __init__(self, *, stop: Event, **options: Any) -> None:
        super().__init__(**options)
        if self.has_trait("transport_encryption") and zmq.has("curve"):
            self.transport_encryption = "auto"  # else others on the machine can read the outputs
        Thread(target=self._kill_on, args=[stop], daemon=True).start()

    def _kill_on(self, stop: Event) -> None:
        stop.wait()
        if process := getattr(self.provisioner, "process", None):
            process.kill()

    @property
    def kernel_spec(self) -> KernelSpec:
        quiet = {"extra_arguments": ["--log-level=CRITICAL"], "python_arguments": ["-Xfrozen_modules=off"]}
        return KernelSpec(**get_kernel_dict(**quiet))


def with_parameters(notebook: NotebookNode, values: dict[str, Any]) -> NotebookNode:
    """A copy with the values injected, in place of any that were injected before."""
    return parameterize_notebook(notebook, values, kernel_name="python3", language="python")


def execute(path: Path, values: dict[str, Any], *, tell: Callable[..., None], stop: Event) -> NotebookNode:
    """Run a notebook up to its first error. `tell` hears of progress, and setting `stop` kills the kernel."""
    notebook = with_parameters(load_notebook_node(str(path)), values)

    class Kernel(_OwnKernel):  # nbclient takes a class, and builds it with arguments of its own
        __init__ = partialmethod(_OwnKernel.__init__, stop=stop)  # type: ignore[assignment]

    def on_cell_start(cell: NotebookNode, cell_index: int) -> None:
        if stop.is_set():
            raise StudyFailed("Interrupted.")
        tell(done=cell_index / len(notebook.cells), section=_heading(cell))

    def on_stderr(text: str) -> None:
        if bars := re.findall(r"([^\r\n]*\d%)\|[^|]*\|([^\r\n]*)", text):
            tell(detail=" ".join("".join(bars[-1]).split()))

    try:
        return papermill_engines.execute_notebook_with_engine(
            None,
            notebook,
            kernel_name="python3",
            progress_bar=False,
            kernel_manager_class=Kernel,
            on_cell_start=on_cell_start,
            stderr_file=SimpleNamespace(write=on_stderr, flush=lambda: None),
        )
    except DeadKernelError:
        raise StudyFailed("The kernel died. The usual cause is too little memory.") from None
    except RuntimeError as error:
        raise StudyFailed(f"The kernel did not start: {error}") from None


def failure(notebook: NotebookNode) -> str | None:
    """Why the notebook stopped, if it did."""
    section = None
    for cell in notebook.cells:
        section = _heading(cell) or section
        for error in (output for output in cell.get("outputs", []) if output.output_type == "error"):
            cause = " ".join(error.evalue.split())
            if error.ename in INPUT_ERRORS:
                return cause
            return f"{error.ename}: {cause[:300]}" + (f" (under '{section}')" if section else "")
    return None


def _heading(cell: NotebookNode) -> str | None:
    found = re.search(r"^#{1,3} +(.+)", cell.source, re.MULTILINE) if cell.cell_type == "markdown" else None
    return found[1].strip() if found else None
