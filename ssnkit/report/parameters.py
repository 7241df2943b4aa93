"""The parameters that every study has, and their checks. A notebook's own model adds to them."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from ssnkit.errors import InputError

_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")


class Parameters(BaseModel):
    """The base of each notebook's `Model`. Defaults are plain literals, as the `parameters` cell shows them."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    notebook: str | None = Field(default=None, description="A shipped notebook's name, or the path of an edited copy.")
    title: str | None = Field(default=None, description="The report's title, in place of the notebook's own.")
    seed: int = Field(default=0, ge=0, description="The seed of everything random.")
    threads: int | None = Field(default=None, ge=1, description="Threads to use; by default, every granted CPU.")
    scheduler: str | None = Field(default=None, description="A Dask scheduler's address, to compute on a cluster.")
    out: str | None = Field(
        default=None,
        description="The folder for tables and figures. By default it is the report's folder under `ssnkit run`, "
        "and otherwise a folder in `results/`, one for each set of parameters.",
    )
    figure_format: Literal["svg", "pdf"] = Field(default="svg", description="The format of the files in `figures/`.")
    figure_width: float = Field(default=7.5, ge=2, le=40, description="The width of figures, in inches.")
    font: str = Field(default="DejaVu Sans", description="The font of figures; it must be installed.")
    font_size: float = Field(default=9.0, ge=4, le=40, description="The size of text in figures, in points.")

    @classmethod
    def checked(cls, values: Mapping[str, Any], *, own: Collection[str] = ()) -> Self:
        """Build the parameters, or raise InputError. `own` names those that an edited notebook has added."""
        known = [*cls.model_fields, *own]
        if unknown := [name for name in values if name not in known]:
            raise InputError(" ".join(f"Unknown parameter {name!r}. {suggestion(name, known)}" for name in unknown))
        try:
            return cls(**{name: value for name, value in values.items() if name in cls.model_fields})
        except ValidationError as error:
            raise InputError(_explain(error, values)) from None

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """Each parameter's default."""
        return {name: field.get_default(call_default_factory=True) for name, field in cls.model_fields.items()}

    def shipped_data(self) -> list[str]:
        """The published data sets that the study needs."""
        return []

    def paths(self) -> list[str]:
        """The user's files that the study reads."""
        return []

    def check_file(self) -> None:
        """Raise InputError if something is missing that a parameter file must state, though a bare Run All need not."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _undo_yaml(cls, value: Any, check: ValidatorFunctionWrapHandler) -> Any:
        try:
            result = check(value)
        except ValidationError:
            result = check(_exponents_as_numbers(value))  # only as a last resort: 2310009E13 is a gene
        if isinstance(value, bool) and type(result) in (int, float):
            raise ValueError("Input should be a number")
        return result


def suggestion(name: object, known: Iterable[str]) -> str:
    """Name the nearest valid choice, or else all of them."""
    known = sorted(set(known))
    nearest = difflib.get_close_matches(str(name).lower(), known, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(known)}."


def _exponents_as_numbers(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_exponents_as_numbers(item) for item in value]
    return float(value) if isinstance(value, str) and _EXPONENT.fullmatch(value) else value


def _explain(error: ValidationError, values: Mapping[str, Any]) -> str:
    reasons: dict[str, list[str]] = {}
    for problem in error.errors():
        reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if problem["type"] == "string_type" and isinstance(problem["input"], bool):
            reason += " (YAML reads yes, no, on and off as booleans: put the word in quotes)"
        if problem["type"] == "list_type" and isinstance(problem["input"], str):
            reason += f", as in [{problem['input']}]"
        reasons.setdefault(str(problem["loc"][0]) if problem["loc"] else "", []).append(reason)
    return " ".join(
        (f"Parameter {name} = {values.get(name)!r}: " if name else "") + "; or ".join(dict.fromkeys(found)) + "."
        for name, found in reasons.items()
    )
