"""The parameters of every notebook, and of every notebook that reads a cohort."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar, Literal

from pydantic import Field

from ssnkit.cohort.options import NAMED_PRIORS, CohortOptions, GeneOptions, as_list
from ssnkit.io.files import File
from ssnkit.validated import Validated

FIGURE_WIDTH = 7.5


class Parameters(Validated):
    """How a study runs, and how its figures look."""

    seed: int = Field(0, ge=0, lt=2**32, description="The seed of everything random.")
    title: str | None = Field(None, description="The report's title, in place of the notebook's own.")
    question: str | None = Field(None, description="Your question in your own words, with which the report opens.")
    show_samples: bool = Field(False, description="Name the samples on the page. By default they are numbered.")
    notebook: str | None = Field(None, description="A shipped notebook's name, or the path of an edited copy.")
    out: str | None = Field(
        None,
        description="The folder for the results. By default it is the report's folder under `ssnkit run`, "
        "and otherwise a new folder in `results/` for each run.",
    )
    threads: int | None = Field(None, ge=1, description="The number of threads. By default, one for each granted CPU.")
    scheduler: str | None = Field(None, description="A Dask scheduler's address, to work on a compute cluster.")
    figure_format: Literal["svg", "pdf"] = Field("svg", description="The format of the files in `figures/`.")
    figure_width: float = Field(FIGURE_WIDTH, ge=2, le=40, description="The width of figures, in inches.")
    font: str = Field("DejaVu Sans", description="The font of figures. It must be installed.")
    font_size: float = Field(9.0, ge=4, le=40, description="The size of text in figures, in points.")

    def paths(self) -> list[str]:
        """The user's files that the study reads."""
        return []

    def check_complete(self) -> None:
        """Raise InputError if something is missing that a parameter file must state, though a bare Run All need not."""


class CohortParameters(Parameters, GeneOptions):
    """A notebook that calls `load_cohort`."""

    example: ClassVar[str] = "simulated_rewiring"
    """The cohort of a notebook that is run with no input at all."""

    def inputs(self) -> dict[str, object]:
        """The arguments of `load_cohort`."""
        given = {name: value for name, value in self if name in CohortOptions.model_fields}
        if all(given.get(name) is None for name in ("cohort", "genes", "samples", "mirnas", "targets")):
            return given | {"cohort": self.example}
        return given

    def paths(self) -> list[str]:
        return files(self.genes, self.samples, self.gene_map)

    def check_complete(self) -> None:
        CohortOptions.checked(self.inputs() | {"cohort": self.cohort})


class Outcomes(Parameters):
    """What results are set against: gene sets, and survival."""

    gene_sets: str = Field("go", description="A GMT file, or `go` for the human biological processes of GO.")
    survival_time: str | None = Field(None, description="The column of survival times, if it has an unusual name.")
    survival_event: str | None = Field(None, description="The column of events, if it has an unusual name.")

    def paths(self) -> list[str]:
        return [*super().paths(), *files(None if self.gene_sets == "go" else self.gene_sets)]


def files(*sources: object) -> list[str]:
    """The paths among these values, without any `#part`."""
    names = [name for source in sources for name in as_list(source) if isinstance(name, str)]
    names = [name for name in names if name.lower() not in NAMED_PRIORS]
    return [name if (file := File.named(name)).part is None else str(file.path) for name in names]


def default_of(function: Callable, name: str) -> Any:
    """A parameter that is passed on to the library has the library's default."""
    return inspect.signature(function).parameters[name].default
