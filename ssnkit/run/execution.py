"""Execute a notebook with papermill, in this environment's own Python."""

import logging
import re
from collections.abc import Callable, Mapping
from functools import partialmethod
from pathlib import Path
from threading import Event, Thread
from types import SimpleNamespace

import papermill
import zmq
from ipykernel.kernelspec import get_kernel_dict
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from ssnkit.datasets.download import DataUnavailable
from ssnkit.errors import InputError
from ssnkit.notes import ANNOUNCEMENT

_PYTHON = {"kernel_name": "python3", "language": "python"}

logging.getLogger("papermill").addHandler(logging.NullHandler())  # failures are reported once, by us


class StudyFailed(Exception):
    """A notebook stopped. The message is the cause, in a line or two."""


class CellFailed(StudyFailed):
    """A cell raised an error that is not about the input, so its traceback is worth keeping."""


class _OwnKernel(AsyncKernelManager):
    """Looks up no kernelspec, since a user's `python3` may belong to another environment."""

    def __init__(self, *, stop: Event, **options: object) -> None:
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


def execute(
    notebook: NotebookNode, saved: Path, values: Mapping[str, object], *, tell: Callable[..., None], stop: Event
) -> None:
    """Run a notebook up to its first error, and save it. `tell` hears of progress, and `stop` kills the kernel."""
    headings: list[str] = []

    class Kernel(_OwnKernel):  # nbclient takes a class, and builds it with arguments of its own
        __init__ = partialmethod(_OwnKernel.__init__, stop=stop)  # type: ignore[assignment]

    def on_cell_start(cell: NotebookNode, cell_index: int) -> None:
        if stop.is_set():
            raise StudyFailed("Interrupted.")
        own = re.findall(r"^#{2,3} +(.+)", cell.source, re.MULTILINE)[:1] if cell.cell_type == "markdown" else []
        headings.extend(own)
        tell(done=cell_index / len(notebook.cells), section="".join(own))

    def on_stderr(text: str) -> None:
        for sentence in re.findall(f"{ANNOUNCEMENT}(.+)", text):
            tell(announcement=sentence)
        if bars := re.findall(r"([^\r\n]*\d%)\|[^|]*\|([^\r\n]*)", text):
            tell(detail=" ".join("".join(bars[-1]).split()))

    try:
        papermill.execute_notebook(
            notebook,
            str(saved).replace("{", "{{").replace("}", "}}"),  # papermill fills braces with parameters
            dict(values),
            **_PYTHON,
            progress_bar=False,
            request_save_on_cell_execute=False,
            kernel_manager_class=Kernel,
            on_cell_start=on_cell_start,
            stderr_file=SimpleNamespace(write=on_stderr, flush=lambda: None),
        )
    except papermill.PapermillExecutionError as error:
        cause = " ".join(error.evalue.split())
        for kind in (InputError, DataUnavailable):
            if error.ename == kind.__name__:
                raise kind(cause) from None
        raise CellFailed(f"{error.ename}: {cause[:300]}" + (f" (under '{headings[-1]}')" if headings else "")) from None
    except DeadKernelError:
        raise StudyFailed("The kernel died. The usual cause is too little memory.") from None
    except RuntimeError as error:
        raise StudyFailed(f"The kernel did not start: {error}") from None


def with_parameters(notebook: NotebookNode, values: Mapping[str, object]) -> NotebookNode:
    """A copy with these values in place of any that were injected, and with no trace of where it ran."""
    copy = papermill.execute_notebook(notebook, None, dict(values), **_PYTHON, prepare_only=True)
    copy.metadata.papermill.update(input_path=None, output_path=None)
    for cell in copy.cells:
        outputs = cell.get("outputs", [])
        outputs[:] = [own for own in outputs if own.get("metadata", {}).get("ssnkit", {}).get("kind") != "folder"]
    return copy
