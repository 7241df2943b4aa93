"""The parameters of notebooks/calibration.ipynb."""

from typing import Literal

from pydantic import Field

from ssnkit.report.parameters import Parameters


class Model(Parameters):
    repeats: int = Field(default=20, ge=2, description="Simulated cohorts for each scenario.")
    max_scenarios: int | None = Field(default=None, ge=1, description="Run only the first scenarios of each table.")
    real_cohorts: list[Literal["osteosarcoma", "breast_train", "breast_test"]] = Field(
        default=[], description="Published cohorts to draw untidy cohorts from, beside the simulated ones."
    )

    def shipped_data(self) -> list[str]:
        return [*super().shipped_data(), *self.real_cohorts]
