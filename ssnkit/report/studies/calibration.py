"""The parameters of notebooks/calibration.ipynb."""

from pydantic import Field

from ssnkit.report.parameters import Parameters


class Model(Parameters):
    repeats: int = Field(default=20, ge=2, description="Simulated cohorts for each scenario.")
    max_scenarios: int | None = Field(default=None, ge=1, description="Run only the first scenarios of each table.")
