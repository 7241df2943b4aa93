"""The parameters of the two notebooks that measure the methods."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from ssnkit.parameters.common import CohortParameters, Parameters


class Calibration(Parameters):
    repeats: int = Field(20, ge=2, description="The number of simulated cohorts for each scenario.")
    max_scenarios: int | None = Field(None, ge=1, description="Run only so many scenarios of each table.")
    real_cohorts: list[Literal["osteosarcoma", "breast_train", "breast_test"]] = Field(
        [], description="Published cohorts to draw untidy cohorts from, beside the simulated ones."
    )


class Comparison(CohortParameters):
    essentials: ClassVar[tuple[str, ...]] = ("genes", "cohort")

    n_genes: int = Field(150, ge=3, le=1000, description="The number of most variable genes to compare methods on.")
    sample_sizes: list[Annotated[int, Field(ge=4)]] = Field(
        [20, 50, 200], min_length=1, description="The sizes of the simulated cohorts."
    )
    repeats: int = Field(4, ge=2, description="The number of simulated cohorts of each size.")
