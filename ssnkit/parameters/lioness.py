"""The parameters of the notebook `lioness`."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from ssnkit.cohort.options import AdjustmentOptions, GroupOptions, Label
from ssnkit.errors import InputError
from ssnkit.parameters.common import CohortParameters, Outcomes, files


class Lioness(Outcomes, AdjustmentOptions, GroupOptions, CohortParameters):
    essentials: ClassVar[tuple[str, ...]] = ("genes", "samples", "group", "contrast", "covariates")

    group: str | None = Field("auto", description=GroupOptions.model_fields["group"].description)
    n_genes: Annotated[int, Field(ge=2)] | Literal["auto"] | None = Field(
        "auto",
        description="The number of most variable genes to use. `null` means all. `auto` means 2,000 for `pearson`, "
        "the genes of the prior for `panda`, and 500 for other methods and with `preselect`.",
    )
    gene_list: list[str] | str | None = Field(None, description="Genes to use instead, as a list or in a file.")
    focus: list[str] = Field([], description="Genes to look at closely. They join the network in any case.")
    pairs: list[tuple[str, str]] | str = Field(
        [], description="Edges that you chose beforehand, as a list or in a file. They get a test of their own."
    )
    n_modules: int | None = Field(
        None, ge=2, description="The number of modules. By default it follows from the genes'."
    )
    method: Literal["pearson", "spearman", "partial", "panda", "ssn", "sweet", "bonobo"] = Field(
        "pearson",
        description="LIONESS over `pearson`, `spearman`, `partial` or `panda`; or `ssn`, `sweet` or `bonobo`.",
    )
    reference: Label | None = Field(None, description="For SSN, the group whose samples are the reference.")
    motif: str | None = Field(None, description="For PANDA, a file of regulator, gene and weight.")
    ppi: str | None = Field(None, description="For PANDA, a file of regulator, regulator and weight.")
    network_folder: str | None = Field(None, description="Keeps refitted networks, so that a stopped study resumes.")
    fdr: float = Field(0.05, gt=0, lt=1, description="The false discovery rate at which results are called.")
    n_permutations: int | None = Field(
        None,
        ge=0,
        description="The number of permutations, or 0 for none. By default it is 1,000, or what the budget allows.",
    )
    n_edge_permutations: int | None = Field(
        None,
        ge=0,
        description="How many of them visit every Pearson edge, for `p_family`. By default, as the budget allows.",
    )
    max_edges: int = Field(
        100_000, ge=1000, description="The most edges to save. `edges.csv` always holds the best 1,000."
    )
    n_drawn: int = Field(50, ge=1, le=150, description="The most edges to draw in the network figure.")
    preselect: float | None = Field(
        None, gt=0, lt=2, description="Also run the published recipe, on edges whose r differs by more than this."
    )
    survival: bool = Field(
        False, description="Test the strength of each gene against survival. A study with no groups does so if it can."
    )
    survival_edges: list[tuple[str, str]] | str = Field(
        [], description="Test these gene pairs instead, given as a list or in a file."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.method == "ssn") != (self.reference is not None):
            raise InputError("method: ssn and reference (the label of the reference group) go together.")
        if (self.method == "panda") != (self.motif is not None):
            raise InputError("method: panda and motif (a table of regulator, gene and weight) go together.")
        if self.preselect and (self.motif or self.covariates or self.blocks or len(self.contrast or "") != 2):
            raise InputError(
                "preselect is the published recipe: a contrast of two groups, with no covariates, blocks or PANDA."
            )
        if self.network_folder and Path(self.network_folder).is_file():
            raise InputError(f"network_folder must be a folder, but {self.network_folder} is a file.")
        if self.n_permutations and (self.n_permutations + 1) * self.fdr < 1:
            raise InputError(
                f"{self.n_permutations} permutations cannot give a p of {self.fdr}. Ask for more, or for 0."
            )
        return self

    def paths(self) -> list[str]:
        listed = [given for given in (self.gene_list, self.pairs, self.survival_edges) if isinstance(given, str)]
        return [*super().paths(), *files(self.motif, self.ppi, listed)]
