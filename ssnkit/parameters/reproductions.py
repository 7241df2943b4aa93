"""The parameters of the three reproductions. The defaults are their sources' own choices."""

from typing import Self

from pydantic import Field, model_validator

from ssnkit.errors import InputError
from ssnkit.parameters.common import Parameters


class LionessPaper(Parameters):
    n_genes: int = Field(500, ge=2, description="The number of most variable genes to use.")
    min_difference: float = Field(0.5, ge=0, lt=2, description="Test the edges whose r differs by more than this.")
    n_edges: int = Field(50, ge=1, le=150, description="The number of best edges that make up the network.")
    n_shuffles: int = Field(100, ge=1, description="How often our check shuffles the patients' labels.")


class SpongeTutorial(Parameters):
    threshold: float = Field(-0.05, lt=0, description="A regulator's coefficient must lie below this.")
    n_draws: int = Field(100, ge=10, le=10**7, description="The number of draws in each cell of the null model.")
    fdr: float = Field(0.2, gt=0, le=1, description="The nominal false discovery rate of the network's edges.")
    n_shuffles: int = Field(20, ge=1, description="How often our check shuffles the miRNAs' samples.")


class NullModel(Parameters):
    n_mirnas: int = Field(3, ge=1, le=200, description="The number of miRNAs in the example matrices.")
    cor: float = Field(0.5, gt=-1, lt=1, description="The correlation of the two genes in them.")
    n_matrices: int = Field(200, ge=1, description="The number of matrices to sample.")
    n_samples: int = Field(200, ge=12, description="The size of the simulated cohorts.")
    n_draws: int = Field(200_000, ge=1000, le=10**7, description="The number of draws for each distribution.")
    n_simulated: int = Field(10_000, ge=100, description="The number of whole cohorts that our check simulates.")

    @model_validator(mode="after")
    def _enough_samples(self) -> Self:
        if self.n_samples < self.n_mirnas + 3:
            raise InputError(f"With {self.n_mirnas} miRNAs, n_samples must be at least {self.n_mirnas + 3}.")
        return self
