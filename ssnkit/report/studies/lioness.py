"""The parameters of notebooks/lioness.ipynb."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ssnkit.errors import InputError
from ssnkit.report.inputs.models import ExpressionInputs, Label, files


class Model(ExpressionInputs):
    group: str = Field(default="group", description="The sample table's column of groups, or a continuous outcome.")
    contrast: list[Label] | None = Field(
        default=None,
        description="The groups to compare, as in `[yes, no]`; three or more give an F-test. By default all groups, "
        "or a trend if `group` is a number with more than five values.",
    )
    covariates: list[str] = Field(default=[], description="Columns to adjust for, such as batch, age and sex.")
    adjust_clusters: bool = Field(
        default=True, description="Adjust for clear clusters of samples that no covariate explains."
    )
    blocks: str | None = Field(
        default=None,
        description="The column that names patients, pairs or matched sets; by default, repeated patients.",
    )
    n_genes: int | None = Field(default=500, ge=2, description="Use this many most variable genes; `null` for all.")
    gene_list: list[str] | str | None = Field(
        default=None, description="Use these genes, or those in this file, instead of the most variable."
    )
    focus: list[str] = Field(default=[], description="Genes to look at closely. They join the network in any case.")
    method: Literal["pearson", "spearman", "partial", "panda", "ssn", "sweet", "bonobo"] = Field(
        default="pearson",
        description="LIONESS over `pearson`, `spearman`, `partial` or `panda`; `ssn`, `sweet`, `bonobo`.",
    )
    reference: Label | None = Field(default=None, description="For SSN: the group whose samples are the reference.")
    motif: str | None = Field(default=None, description="For PANDA: a table of regulator, gene and weight.")
    ppi: str | None = Field(default=None, description="For PANDA: a table of regulator, regulator and weight.")
    network_folder: str | None = Field(
        default=None, description="Keep refitted networks in this folder, so that an interrupted study resumes."
    )
    fdr: float = Field(default=0.05, gt=0, lt=1, description="The false discovery rate of calls.")
    n_permutations: int | None = Field(
        default=None, ge=0, description="By default 1,000, or as many as the work budget allows; 0 for none."
    )
    max_edges: int = Field(
        default=100_000, ge=1000, description="`edges.csv` holds the best 1,000 edges, and every call up to this many."
    )
    n_drawn: int = Field(default=50, ge=1, le=150, description="The number of edges in the network figure.")
    preselect: float | None = Field(
        default=None,
        gt=0,
        lt=2,
        description="Also run the published recipe, on edges whose r differs by more than this.",
    )
    gene_sets: str = Field(default="go", description="A GMT file, or `go` for human GO biological processes.")
    survival: bool = Field(default=False, description="Test the strength of each gene against survival.")
    survival_time: str | None = Field(default=None, description="The column of times, if not one of the usual ones.")
    survival_event: str | None = Field(default=None, description="The column of events, likewise.")
    survival_edges: list[tuple[str, str]] = Field(
        default=[], description="Test these gene pairs against survival instead."
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.method == "ssn") != (self.reference is not None):
            raise InputError("method: ssn and reference (the label of the reference group) go together.")
        if (self.method == "panda") != (self.motif is not None):
            raise InputError("method: panda and motif (a table of regulator, gene and weight) go together.")
        if self.preselect and (
            self.method == "panda" or self.covariates or self.blocks or len(self.contrast or "") != 2
        ):
            raise InputError(
                "preselect is the published recipe: a contrast of two groups, with no covariates, blocks or PANDA."
            )
        if self.n_permutations and (self.n_permutations + 1) * self.fdr < 1:
            raise InputError(
                f"{self.n_permutations} permutations cannot give a p of {self.fdr}. Ask for more, or for 0."
            )
        return self

    def paths(self) -> list[str]:
        own = (self.motif, self.ppi, self.gene_list, None if self.gene_sets == "go" else self.gene_sets)
        return [*super().paths(), *files(*(name for name in own if isinstance(name, str)))]
