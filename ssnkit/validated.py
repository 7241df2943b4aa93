"""Named values that are checked against their types, with messages that a user can act on."""

import re
from collections.abc import Collection, Mapping
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, ValidatorFunctionWrapHandler, field_validator

from ssnkit.errors import InputError, did_you_mean

_EXPONENT = re.compile(r"[-+]?(\d{1,6}|\d*\.\d+|\d+\.)[eE][-+]?\d+")


class Validated(BaseModel):
    """The base of `load_cohort`'s options and of each notebook's parameters."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    essentials: ClassVar[tuple[str, ...]] = ()
    """The few that nearly everyone sets. They are listed first."""

    @classmethod
    def checked(cls, values: Mapping[str, object], *, own: Collection[str] = ()) -> Self:
        """Build the model, or raise InputError. `own` names the parameters that an edited notebook has added."""
        known = [*cls.model_fields, *own]
        if unknown := [name for name in values if name not in known]:
            raise InputError(" ".join(f"Unknown parameter {name!r}.{did_you_mean(name, known)}" for name in unknown))
        try:
            return cls(**{name: value for name, value in values.items() if name in cls.model_fields})
        except ValidationError as error:
            raise InputError(_explain(error, values)) from None

    @classmethod
    def defaults(cls) -> dict[str, object]:
        """Each default, the essential ones first."""
        return {name: cls.model_fields[name].default for name in (*cls.essentials, *cls.model_fields)}

    @field_validator("*", mode="wrap")
    @classmethod
    def _from_yaml(cls, value: object, check: ValidatorFunctionWrapHandler) -> object:
        try:
            result = check(value)
        except ValidationError:
            result = check(exponents_as_numbers(value))
        if isinstance(value, bool) and type(result) in (int, float):
            raise ValueError("Input should be a number")
        return result


def exponents_as_numbers(value: object) -> object:
    """YAML leaves 1e6 as text. A gene such as 2310009E13 stays so."""
    if isinstance(value, list | tuple):
        return [exponents_as_numbers(item) for item in value]
    return float(value) if isinstance(value, str) and _EXPONENT.fullmatch(value) else value


def _explain(error: ValidationError, values: Mapping[str, object]) -> str:
    reasons: dict[str, list[str]] = {}
    for problem in error.errors():
        reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if problem["type"] == "is_instance_of":  # a parameter file cannot hold a DataFrame
            continue
        if problem["type"] == "string_type" and isinstance(problem["input"], bool):
            reason += " (YAML reads yes, no, on and off as booleans: put the word in quotes)"
        if problem["type"] == "list_type" and isinstance(problem["input"], str):
            reason += f", as in [{problem['input']}]"
        reasons.setdefault(str(problem["loc"][0]) if problem["loc"] else "", []).append(reason)
    return " ".join(
        (f"Parameter {name} = {values.get(name)!r}: " if name else "") + "; or ".join(dict.fromkeys(found)) + "."
        for name, found in reasons.items()
    )
