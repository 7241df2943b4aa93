"""The parameters that the two ceRNA notebooks share: steps A to D, and a second cohort."""

from typing import Any, Literal, Self

from pydantic import Field

from ssnkit.datasets import sponge_covariances
from ssnkit.datasets.download import FILES
from ssnkit.report.inputs.models import CernaInputs, CohortName, files, listed


class CernaModel(CernaInputs):
    covariates: list[str] = Field(default=[], description="Columns to regress out, such as purity or sample_type.")
    adjust_clusters: bool = Field(
        default=True, description="Adjust for clear clusters of samples that no covariate explains."
    )
    selection: Literal["elastic_net", "f_test", "prior"] = Field(
        default="elastic_net", description="Step A: `elastic_net`, the same with an `f_test`, or the `prior` alone."
    )
    threshold: float = Field(default=0.05, description="The size that a regulator's coefficient must exceed.")
    direction: Literal["negative", "positive", "both"] = Field(
        default="negative", description="The sign of a regulator's coefficient; `both` suits transcription factors."
    )
    alphas: list[float] | None = Field(
        default=None, description="The elastic net's mixing values; by default 0, 0.1, …, 1."
    )
    folds: int = Field(default=10, ge=3, description="The folds of the cross-validation.")
    min_variance: float = Field(default=0.0, ge=0, description="Leave out genes and miRNAs of lower variance.")
    min_cor: float = Field(
        default=0.1, ge=-1, le=1, description="Test only gene pairs that correlate at least so much."
    )
    n_draws: int = Field(default=1_000_000, ge=100, le=10**7, description="Draws in each cell of the null model.")
    null_matrices: Literal["own", "sponge"] = Field(
        default="own", description="Our `own` null matrices, or `sponge`'s."
    )
    test: Literal["calibrated", "sponge"] = Field(
        default="calibrated",
        description="`calibrated` holds the FDR of the whole pipeline; `sponge` is the published rule.",
    )
    fdr: float = Field(default=0.05, gt=0, le=1, description="The false discovery rate of the network's edges.")
    second_cohort: CohortName | None = Field(default=None, description="A shipped cohort to check the results in.")
    second_genes: str | None = Field(default=None, description="Or your own second cohort: its gene expression file.")
    second_mirnas: str | None = Field(default=None, description="Its miRNA expression file.")
    second_samples: str | list[str] | None = Field(default=None, description="Its sample table.")

    def second(self) -> Self | None:
        """The same parameters, pointed at the second cohort if there is one. It needs no prior."""
        sources = {name: getattr(self, f"second_{name}") for name in ("cohort", "genes", "mirnas", "samples")}
        return self.model_copy(update={**sources, "targets": "none"}) if any(sources.values()) else None

    def pipeline(self) -> dict[str, Any]:
        """These parameters as options of `sponge.network`."""
        step_a = self.model_dump(
            include={"threshold", "direction", "alphas", "folds", "min_variance"}, exclude_none=True
        )
        return self.model_dump(include={"fdr", "n_draws", "min_cor", "keep_outliers", "seed"}) | {
            "selection": {"method": self.selection, **step_a},
            "method": self.test,
            "covariances": sponge_covariances() if self.null_matrices == "sponge" else None,
        }

    def check_file(self) -> None:
        super().check_file()
        if second := self.second():
            second.check_source()

    def shipped_data(self) -> list[str]:
        own = (self.second_cohort, "sponge_covariances" if self.null_matrices == "sponge" else None)
        return [*super().shipped_data(), *(name for name in own if name in FILES)]

    def paths(self) -> list[str]:
        return [*super().paths(), *files(self.second_genes, self.second_mirnas, *listed(self.second_samples))]

    def shipped_citations(self) -> list[str]:
        keys = {
            "liver": "tcga",
            "breast_train": "tcga",
            "breast_test": "tcga",
            "targetscan": "targetscan",
            "mircode": "mircode",
        }
        return [keys[name] for name in self.shipped_data() if name in keys]
