"""The parameters that say what a study reads, and how."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from ssnkit.datasets.download import FILES
from ssnkit.errors import InputError
from ssnkit.io.files import File
from ssnkit.report.parameters import Parameters

CohortName = Literal[
    "osteosarcoma",
    "liver",
    "breast_train",
    "breast_test",
    "simulated_rewiring",
    "simulated_cerna",
    "simulated_subtypes",
]
Label = bool | int | float | str
Orientation = Literal["auto", "samples_in_columns", "samples_in_rows"]
Transform = Literal["auto", "counts", "log", "none"]
SHIPPED_PRIORS = ("targetscan", "mircode")


class ExpressionInputs(Parameters):
    """Gene expression, and what is known of the samples."""

    example: ClassVar[str] = "simulated_rewiring"
    """The cohort of a notebook that is run with no input at all. A parameter file must name its own."""

    cohort: CohortName | None = Field(default=None, description="A shipped cohort, in place of `genes`.")
    genes: str | None = Field(default=None, description="Your gene expression file; `file#part` names a sheet.")
    samples: str | list[str] | None = Field(default=None, description="Your sample table, or several to be joined.")
    keep: dict[str, Label | list[Label]] = Field(
        default={}, description="Use only the samples with these values, as in `{sample_type: tumour}`."
    )
    orientation: Orientation = Field(default="auto", description="Where the samples are in `genes`.")
    transform: Transform = Field(
        default="auto", description="Log-CPM for `counts`, log2(x + 1) for `log`; `auto` judges by the values."
    )
    min_count: float = Field(default=10, ge=0, description="The count at which a feature is expressed.")
    min_value: float = Field(default=1, ge=0, description="The TPM, FPKM or intensity at which a feature is expressed.")
    min_share: float = Field(
        default=0.2, ge=0, le=1, description="A transform keeps features expressed in this share of the samples."
    )
    impute: float | None = Field(
        default=None, ge=0, le=0.5, description="Fill a feature's gaps up to this share with its median; else drop it."
    )
    collapse: Literal["mean", "sum", "highest"] | None = Field(
        default=None, description="How to merge repeated features or samples; `highest` keeps the highest mean."
    )
    gene_map: str | None = Field(default=None, description="A table of two columns: probe or transcript, and gene.")
    id_column: str | None = Field(default=None, description="The column of row names in `genes`, if not the first.")
    sample_column: str | None = Field(
        default=None, description="The sample table's column of names; by default, the one that fits best."
    )
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark, where 1,234 is ambiguous.")
    drop_dates: bool = Field(default=False, description="Leave out genes whose symbols a spreadsheet made dates.")
    keep_outliers: bool = Field(default=False, description="Keep gross outliers, such as failed libraries.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        self.check_source()
        return self

    def check_source(self) -> None:
        if self.cohort and self.genes:
            raise InputError("Give either cohort (a shipped one) or genes (your file), not both.")

    def check_file(self) -> None:
        super().check_file()
        if not (self.cohort or self.genes):
            raise InputError("Give genes (the path of your expression file) or cohort (the name of a shipped one).")

    def shipped_data(self) -> list[str]:
        return [*super().shipped_data(), *([self.cohort] if self.cohort in FILES else [])]

    def paths(self) -> list[str]:
        return [*super().paths(), *files(self.genes, *listed(self.samples), self.gene_map)]


class CernaInputs(ExpressionInputs):
    """Genes, the miRNAs of the same samples, and which may bind which."""

    example: ClassVar[str] = "simulated_cerna"

    mirnas: str | None = Field(default=None, description="Your miRNA expression file.")
    mirna_orientation: Orientation = Field(default="auto", description="Where the samples are in `mirnas`.")
    mirna_transform: Transform = Field(default="auto", description="As `transform`, for the miRNAs.")
    targets: str | list[str] | None = Field(
        default=None, description="The prior: `targetscan`, `mircode`, a file, a list of these to sum, or `none`."
    )
    species: str = Field(default="human", description="The species whose rows of the prior are used, or `any`.")
    families: str | None = Field(
        default=None, description="TargetScan's family file: expands families, and maps names to MIMAT accessions."
    )
    mirna_map: str | None = Field(default=None, description="A table of two columns: two names of each miRNA.")
    gene_column: str | None = Field(default=None, description="The prior's column of genes, if it is not a usual one.")
    mirna_column: str | None = Field(default=None, description="The prior's column of miRNAs, likewise.")
    score_column: str | None = Field(default=None, description="The prior's column of scores, likewise.")

    def check_source(self) -> None:
        super().check_source()
        if bool(self.genes) != bool(self.mirnas):
            raise InputError("Give both genes and mirnas (your two expression files), or a shipped cohort alone.")
        if "none" in self.priors() and len(self.priors()) > 1:
            raise InputError("targets cannot be both none and a prior.")

    def check_file(self) -> None:
        super().check_file()
        if not self.targets and not str(self.cohort).startswith("simulated"):
            raise no_prior()

    def priors(self) -> list[str]:
        return [name.lower() if name.lower() in (*SHIPPED_PRIORS, "none") else name for name in listed(self.targets)]

    def shipped_data(self) -> list[str]:
        return [*super().shipped_data(), *(name for name in self.priors() if name in SHIPPED_PRIORS)]

    def paths(self) -> list[str]:
        own = [name for name in self.priors() if name not in (*SHIPPED_PRIORS, "none")]
        return [*super().paths(), *files(self.mirnas, *own, self.families, self.mirna_map)]


def no_prior() -> InputError:
    return InputError("Give targets: targetscan, mircode, the path of your own prior, or none to try every miRNA.")


def listed(names: str | list[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or []))


def files(*names: str | None) -> list[str]:
    return [name if (file := File.named(name)).part is None else str(file.path) for name in names if name]
