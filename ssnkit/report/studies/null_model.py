"""The parameters of notebooks/null_model.ipynb."""

from typing import Self

from pydantic import Field, model_validator

from ssnkit.errors import InputError
from ssnkit.report.parameters import Parameters


class Model(Parameters):
    n_mirnas: int = Field(default=3, ge=1, le=200, description="The number of miRNAs in the example matrices.")
    cor: float = Field(default=0.5, gt=-1, lt=1, description="The genes' correlation in them.")
    n_matrices: int = Field(default=200, ge=1, description="The number of matrices to sample.")
    n_samples: int = Field(default=200, ge=12, description="The size of the simulated cohorts.")
    n_draws: int = Field(default=200_000, ge=1000, le=10**7, description="Exact draws for each distribution.")
    n_simulated: int = Field(
        default=10_000, ge=100, description="Whole cohorts to simulate, as a check of the sampler."
    )

    @model_validator(mode="after")
    def _enough_samples(self) -> Self:
        if self.n_samples < self.n_mirnas + 3:
            raise InputError(f"With {self.n_mirnas} miRNAs, n_samples must be at least {self.n_mirnas + 3}.")
        return self
