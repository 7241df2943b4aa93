"""The parameters of notebooks/comparison.ipynb."""

from pydantic import Field

from ssnkit.report.inputs.models import ExpressionInputs


class Model(ExpressionInputs):
    n_genes: int = Field(
        default=150, ge=3, le=1000, description="The most variable genes on which methods are compared."
    )
    sample_sizes: list[int] = Field(default=[20, 50, 200], min_length=1, description="The simulated cohorts' sizes.")
    repeats: int = Field(default=4, ge=2, description="Simulated cohorts of each size.")
