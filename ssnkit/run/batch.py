"""Run several studies, show their progress, and go on after a failure."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from ssnkit.datasets.download import DataUnavailable
from ssnkit.errors import InputError
from ssnkit.notes import collecting
from ssnkit.run.execution import StudyFailed
from ssnkit.run.index import write_index
from ssnkit.run.plan import Plan, read_plan
from ssnkit.run.runner import require_own_folder, run_study


class Batch:
    """One call of `ssnkit run`. Every file is checked before the first kernel starts."""

    def __init__(self, out: Path, *, skip_missing_data: bool) -> None:
        self.out, self.skip_missing_data = out, skip_missing_data
        self.failed: list[str] = []
        self.skipped: list[str] = []
        self._stop = Event()
        self._console, self._errors = (
            Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
            for stderr in (False, True)
        )
        name, state = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[state]}"))
        columns = (name, BarColumn(20), TimeElapsedColumn(), state)
        self._bars = Progress(*columns, console=self._console, transient=True, disable=not self._console.is_terminal)

    def run(self, files: Sequence[Path], *, jobs: int) -> None:
        """Run the studies, `jobs` at a time, and write the index."""
        ready: dict[Path, tuple[Path, Plan]] = {}
        for file in files:
            self._check(file, ready)
        with self._bars, ThreadPoolExecutor(jobs) as pool:
            try:
                for running in [pool.submit(self._run, file, plan, folder) for folder, (file, plan) in ready.items()]:
                    running.result()
            finally:
                self._stop.set()  # on Ctrl-C this ends the kernels, and the studies that wait never start
        if any(self.out.glob("*/report.html")):
            with self._printing_notes():
                write_index(self.out, failed=self.failed)
            self._console.print(f"Index: {self.out / 'index.html'}")
        if self.skipped:
            self._console.print(f"Skipped for lack of data: {', '.join(sorted(self.skipped))}.")
        if self.failed and len(files) > 1:
            self._errors.print(f"Failed: {', '.join(self.failed)}.")

    def _check(self, file: Path, ready: dict[Path, tuple[Path, Plan]]) -> None:
        try:
            plan = read_plan(file)
            folder = Path(plan.parameters.out or self.out / file.stem).expanduser()
            if twin := next(
                (other for place, (other, _) in ready.items() if place.resolve() == folder.resolve()), None
            ):
                raise InputError(f"Its report would replace that of {twin} in {folder}. Rename one of the files.")
            require_own_folder(file, plan, folder)
            ready[folder] = (file, plan)
        except (InputError, OSError) as error:
            self._fail(file, error)

    def _run(self, file: Path, plan: Plan, folder: Path) -> None:
        if self._stop.is_set():
            return
        task, heading = self._bars.add_task(file.stem, total=1, state="starting"), "starting"

        def tell(
            done: float | None = None, section: str | None = None, detail: str = "", announcement: str = ""
        ) -> None:
            nonlocal heading
            if announcement:
                self._console.print(f"{file.stem}: {announcement}")
            heading = section or heading
            self._bars.update(task, completed=done, state=f"{heading}  {detail}")
            if section and not self._console.is_terminal:
                self._console.print(f"{file.stem}: {section}")

        try:
            with self._printing_notes():
                indexed = folder.resolve().parent == self.out.resolve()
                run_study(file, plan, folder, indexed=indexed, tell=tell, stop=self._stop)
            self._console.print(f"{file.stem}: wrote {folder / 'report.html'}")
        except Exception as error:  # whatever it was, the other studies go on
            if isinstance(error, DataUnavailable) and self.skip_missing_data:
                self.skipped.append(file.stem)
                self._console.print(f"{file}: skipped. {error}")
            elif not self._stop.is_set():
                self._fail(file, error if isinstance(error, StudyFailed | InputError | OSError) else repr(error))
        finally:
            self._bars.remove_task(task)

    def _fail(self, file: Path, cause: object) -> None:
        self.failed.append(file.stem)
        (self._console if self._console.is_terminal else self._errors).print(f"{file}: failed. {cause}")

    @contextmanager
    def _printing_notes(self) -> Iterator[None]:
        with collecting() as notes:
            yield
        for what, _ in notes:
            self._console.print(what)
