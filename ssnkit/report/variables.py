"""A running notebook's parameters, which are its variables."""

from collections.abc import MutableMapping
from itertools import takewhile
from pathlib import PurePath
from types import ModuleType

from ssnkit.errors import InputError, did_you_mean
from ssnkit.parameters import Parameters
from ssnkit.validated import exponents_as_numbers

_PLAIN = (type(None), bool, int, float, str, list, tuple, dict, PurePath)


def checked_parameters(
    model: type[Parameters], variables: MutableMapping[str, object]
) -> tuple[Parameters, dict[str, object]]:
    """Check the model's parameters, and put them back as their proper types. Also return the notebook's own."""
    parameters = model.checked({name: variables[name] for name in model.model_fields if name in variables})
    # Variables keep the order in which they were first set, and the parameters come before the imports.
    names = [name for name in variables if name not in (*model.model_fields, "In", "Out") and not name.startswith("_")]
    first = takewhile(lambda name: name != "Study" and not isinstance(variables[name], ModuleType), names)
    own = {name: variables[name] for name in first if isinstance(variables[name], _PLAIN)}
    for name in own:
        _refuse_typo(name, model)
    own |= {name: exponents_as_numbers(value) for name, value in own.items() if isinstance(value, str)}
    variables.update({name: value for name, value in parameters if name in variables} | own)
    return parameters, own


def _refuse_typo(name: str, model: type[Parameters]) -> None:
    """papermill only warns of a name that it does not know, and the study would run with the default."""
    similar = [known for known in model.model_fields if abs(len(known) - len(name)) <= 1]
    if advice := did_you_mean(name, similar, cutoff=0.75):
        raise InputError(f"Unknown parameter {name!r}.{advice} If it is your own, give it a less similar name.")
