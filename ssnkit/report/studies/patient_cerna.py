"""The parameters of notebooks/patient_cerna.ipynb."""

from typing import ClassVar

from pydantic import Field

from ssnkit.report.inputs.models import Label
from ssnkit.report.studies.cerna import CernaModel


class Model(CernaModel):
    example: ClassVar[str] = "simulated_subtypes"

    group: str = Field(default="subtype", description="The sample table's column of subtypes.")
    contrast: list[Label] | None = Field(
        default=None, description="The subtypes to compare; by default all with at least six training samples."
    )
    test_share: float = Field(default=0.3, gt=0, lt=1, description="With no second cohort, the share held out to test.")
    max_edges: int = Field(default=50_000, ge=1, description="Patients' networks are made of this many best edges.")
    n_permutations: int = Field(default=200, ge=19, description="Permutations for the test of sponges.")
    patient: str | None = Field(default=None, description="The sample to draw; by default the most typical one.")
    n_central: int = Field(default=50, ge=1, description="The number of central genes that modules form around.")
    min_mscor: float = Field(default=0.0, description="Modules use only edges of higher mscor.")
    module_sizes: tuple[int, int] = Field(default=(10, 200), description="The smallest and largest module.")
