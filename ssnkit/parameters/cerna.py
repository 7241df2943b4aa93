"""The parameters of the notebooks `sponge` and `patient_cerna`."""

from itertools import combinations
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from ssnkit import datasets, sponge
from ssnkit.cohort.options import (
    NO_MIRNAS,
    NO_PRIOR,
    AdjustmentOptions,
    CohortName,
    CohortOptions,
    Label,
    MirnaOptions,
    as_list,
)
from ssnkit.errors import InputError
from ssnkit.parameters.common import CohortParameters, Outcomes, default_of, files
from ssnkit.sponge.decoys import FEWEST_DECOYS
from ssnkit.sponge.scope import Scope


class Cerna(MirnaOptions, AdjustmentOptions, CohortParameters):
    """SPONGE's steps A to D, and a second cohort."""

    example: ClassVar[str] = "simulated_cerna"

    test: Literal["calibrated", "sponge"] = Field(
        default_of(sponge.network, "method"),
        description="`calibrated` holds the FDR of all steps together, and `sponge` is the published rule.",
    )
    fdr: float = Field(
        default_of(sponge.network, "fdr"), gt=0, le=1, description="The false discovery rate of the network's edges."
    )
    selection: Literal["elastic_net", "f_test", "prior"] = Field(
        default_of(sponge.select_mirnas, "method"),
        description="Step A: an `elastic_net`, the same with an `f_test`, or the `prior` alone.",
    )
    threshold: float = Field(
        abs(default_of(sponge.select_mirnas, "threshold")),
        description="The size that a regulator's coefficient must exceed.",
    )
    direction: Literal["negative", "positive", "both"] = Field(
        "negative", description="The sign of a regulator's coefficient. `both` suits transcription factors."
    )
    alphas: list[Annotated[float, Field(ge=0, le=1)]] | None = Field(
        None,
        min_length=1,
        description="The elastic net's mixing values. By default they run from 0 to 1 in steps of 0.1.",
    )
    folds: int = Field(
        default_of(sponge.select_mirnas, "folds"), ge=3, description="The number of folds in the cross-validation."
    )
    min_variance: float = Field(
        default_of(sponge.select_mirnas, "min_variance"),
        ge=0,
        description="Leave out the genes and miRNAs whose variance is lower.",
    )
    min_cor: float = Field(
        default_of(sponge.network, "min_cor"),
        ge=-1,
        le=1,
        description="Test only the gene pairs that correlate at least so much.",
    )
    n_draws: int = Field(
        default_of(sponge.network, "n_draws"),
        ge=100,
        le=10**7,
        description="The number of draws in each cell of the published rule's null model.",
    )
    null_matrices: Literal["own", "sponge"] = Field(
        "own", description="The null model's matrices: our `own`, or those that come with `sponge`."
    )
    second_genes: str | None = Field(None, description="The gene expression file of a second cohort, to check results.")
    second_mirnas: str | None = Field(None, description="The second cohort's miRNA expression file.")
    second_samples: str | list[str] | None = Field(None, description="The second cohort's sample table.")
    second_cohort: CohortName | None = Field(None, description="A shipped cohort, in place of those three files.")

    def inputs(self) -> dict[str, object]:
        given = super().inputs() | {"keep_outliers": self.keep_outliers or self.test == "sponge"}
        if self.genes is not None and self.mirnas is None:
            raise InputError(NO_MIRNAS)
        if self.targets is None and not str(given["cohort"]).startswith("simulated"):
            raise InputError(NO_PRIOR)
        return given | {"targets": "simulated"} if self.targets is None else given

    def second_inputs(self) -> dict[str, object] | None:
        """The same arguments, pointed at the second cohort if there is one. It needs no prior."""
        sources = {name: getattr(self, f"second_{name}") for name in ("cohort", "genes", "mirnas", "samples")}
        return self.inputs() | sources | {"targets": "none"} if any(sources.values()) else None

    def paths(self) -> list[str]:
        own = files(self.mirnas, self.targets, self.families, self.mirna_map)
        return [*super().paths(), *own, *files(self.second_genes, self.second_mirnas, self.second_samples)]

    def check_complete(self) -> None:
        super().check_complete()
        if second := self.second_inputs():
            CohortOptions.checked(second)

    def pipeline(self) -> dict[str, object]:
        """These parameters as options of `sponge.network`."""
        step_a = self.model_dump(
            include={"threshold", "direction", "alphas", "folds", "min_variance"}, exclude_none=True
        )
        return self.model_dump(include={"fdr", "n_draws", "min_cor", "keep_outliers", "seed"}) | {
            "selection": {"method": self.selection, **step_a},
            "method": self.test,
            "covariances": datasets.sponge_covariances() if self.null_matrices == "sponge" else None,
        }


class Sponge(Outcomes, Cerna):
    essentials: ClassVar[tuple[str, ...]] = ("genes", "mirnas", "targets", "samples", "covariates", "anchors")

    anchors: list[str] | str | None = Field(
        None, description="Test only these genes (a list or a file) against the others; or `lncrna` against mRNAs."
    )
    gene_list: list[str] | str | None = Field(None, description="Test only pairs of these genes, as a list or a file.")
    pairs: list[tuple[str, str]] | str | None = Field(None, description="Test only these pairs, as a list or a file.")
    focus: list[tuple[str, str]] | str = Field(
        [],
        description="Pairs to explain, edges or not, as a list or a file. A plain list of genes means all their pairs.",
    )
    validated: list[tuple[str, str]] | str = Field(
        [], description="Pairs that experiments have shown to be ceRNAs, as a list or a file. They get the top grade."
    )
    each_mirna: bool = Field(False, description="Test each shared miRNA alone, instead of all together.")
    n_shuffles: int | None = Field(
        None, ge=1, description="Reruns with shuffled miRNAs. By default there are 20, or what the budget allows."
    )
    n_decoys: int | None = Field(
        None,
        ge=FEWEST_DECOYS,
        description="Reruns on decoy priors. By default there are 4 to 20, as the budget allows.",
    )
    n_subsamples: int = Field(0, ge=0, description="Reruns on 80% of the samples, which show each edge's stability.")
    max_edges: int = Field(
        1_000_000, ge=1, description="The most edges in `edges.csv` and the centralities. `edges.parquet` has all."
    )
    n_drawn: int = Field(50, ge=1, le=150, description="The most edges to draw in the network figures.")
    n_hubs: int = Field(5, ge=1, le=50, description="The number of hubs whose miRNAs, pathways and survival are shown.")

    @field_validator("anchors")
    @classmethod
    def _word_gene_or_file(cls, given: list[str] | str | None) -> list[str] | str | None:
        if given in ([], None):
            return None
        if isinstance(given, list):
            return "lncrna" if [name.lower() for name in given] in (["lncrna"], ["lncrnas"]) else given
        is_file = Path(given).suffix[1:].isalpha() or Path(given).expanduser().is_file()
        return given if is_file else cls._word_gene_or_file([given])

    @field_validator("focus", mode="before")
    @classmethod
    def _pairs_of_genes(cls, given: object) -> object:
        if not isinstance(given, list) or any(isinstance(item, list | tuple) for item in given):
            return given
        if len(given) == 1:
            raise InputError(
                "focus explains pairs, so it needs two genes. To test one against all, name it in anchors."
            )
        return list(combinations(given, 2))

    @model_validator(mode="after")
    def _makes_pairs(self) -> Self:
        Scope(
            among=self.gene_list if isinstance(self.gene_list, list) else None, pairs=self.pairs, anchors=self.anchors
        )
        if self.anchors == "lncrna" and {str(source).lower() for source in as_list(self.targets)} == {"targetscan"}:
            raise InputError("TargetScan covers almost no lncRNAs. For anchors: lncrna, use targets: mircode.")
        return self

    def paths(self) -> list[str]:
        listed = (self.gene_list, self.pairs, self.focus, self.validated, self.anchors)
        named = [given for given in listed if isinstance(given, str) and given != "lncrna"]
        return [*super().paths(), *files(named)]


class PatientCerna(Cerna):
    essentials: ClassVar[tuple[str, ...]] = ("genes", "mirnas", "targets", "samples", "group")
    example: ClassVar[str] = "simulated_subtypes"

    group: str = Field("subtype", description="The sample table's column of subtypes.")
    contrast: list[Label] | None = Field(
        None, description="The subtypes to compare. By default, all that have at least six training samples."
    )
    test_share: float = Field(0.3, gt=0, lt=1, description="The share held out to test, if there is no second cohort.")
    max_edges: int = Field(50_000, ge=2, description="Patients' networks are made of this many best edges.")
    n_permutations: int | None = Field(
        None, ge=19, description="Permutations in the test of sponges. By default it is 200, or what the budget allows."
    )
    patient: str | None = Field(None, description="The sample to draw. By default it is a typical one.")
    n_central: int = Field(
        default_of(sponge.modules, "n_central"), ge=1, description="The number of genes that modules form around."
    )
    min_mscor: float = Field(
        default_of(sponge.modules, "min_mscor"), description="Modules use only the edges whose mscor is higher."
    )
    module_sizes: tuple[NonNegativeInt, PositiveInt] = Field(
        default_of(sponge.modules, "sizes"), description="The fewest and the most genes in a module."
    )

    @model_validator(mode="after")
    def _sizes_in_order(self) -> Self:
        if self.module_sizes[0] > self.module_sizes[1]:
            raise InputError("module_sizes gives the fewest genes first, and then the most.")
        return self
