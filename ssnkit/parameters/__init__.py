"""Each notebook's parameters. `scripts/sync_parameters.py` writes them into the notebooks and the manual."""

from ssnkit.errors import InputError, did_you_mean
from ssnkit.parameters.cerna import PatientCerna, Sponge
from ssnkit.parameters.common import Parameters
from ssnkit.parameters.evaluations import Calibration, Comparison
from ssnkit.parameters.lioness import Lioness
from ssnkit.parameters.reproductions import LionessPaper, NullModel, SpongeTutorial

MODELS: dict[str, type[Parameters]] = {
    "lioness_paper": LionessPaper,
    "sponge_tutorial": SpongeTutorial,
    "null_model": NullModel,
    "lioness": Lioness,
    "sponge": Sponge,
    "patient_cerna": PatientCerna,
    "comparison": Comparison,
    "calibration": Calibration,
}
"""By the notebook's name, in the order of the index."""


def model_named(name: str | None) -> type[Parameters]:
    """A notebook that names no model has the parameters that all notebooks share."""
    if name is not None and name not in MODELS:
        raise InputError(f"There is no set of parameters called {name!r}.{did_you_mean(name, MODELS)}")
    return Parameters if name is None else MODELS[name]
