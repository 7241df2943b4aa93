"""Check all that can be checked of a study before its kernel starts."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
from pydantic import TypeAdapter, ValidationError

from ssnkit import shipped
from ssnkit.errors import InputError, did_you_mean
from ssnkit.parameters import MODELS, Parameters, model_named
from ssnkit.run.parameter_file import read_yaml
from ssnkit.validated import exponents_as_numbers


@dataclass(frozen=True)
class Plan:
    """A study that is ready to run. `values` are those to inject."""

    notebook: nbformat.NotebookNode
    values: dict[str, object]
    parameters: Parameters


def read_plan(file: Path) -> Plan:
    """Check a parameter file against its notebook, and that the user's files exist."""
    plan = make_plan(read_yaml(file))
    for name in plan.parameters.paths():
        if not Path(name).expanduser().exists():
            raise InputError(f"There is no file {name}. Paths are relative to the working directory, {Path.cwd()}.")
    return plan


def make_plan(values: dict[str, object]) -> Plan:
    if "notebook" not in values:
        raise InputError(f"Name a notebook, as in 'notebook: lioness'. Choose from: {', '.join(MODELS)}.")
    notebook = read_notebook(str(values["notebook"]))
    model = model_named(notebook.metadata.get("ssnkit", {}).get("model"))
    declared = assigned(parameters_cell(notebook).source)
    literal = {name: value for name, value in declared.items() if value is not ...}
    parameters = model.checked(literal | values, own=declared)
    parameters.check_complete()
    own = {name: _like(declared[name], value) for name, value in values.items() if name not in model.model_fields}
    return Plan(notebook, values | own, parameters)


def read_notebook(name: str) -> nbformat.NotebookNode:
    """A name is a shipped notebook's; whatever ends in .ipynb is a path."""
    path = Path(name).expanduser() if name.endswith(".ipynb") else shipped.path("notebooks", f"{name}.ipynb")
    if not path.is_file():
        advice = did_you_mean(path.stem, MODELS) or f" Choose from: {', '.join(MODELS)}."
        raise InputError(f"There is no notebook {name}.{advice}")
    try:
        notebook = nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise InputError(f"{path} is not a Jupyter notebook.") from error
    if any("from ssnkit.report.studies" in cell.source for cell in notebook.cells):
        raise InputError(
            f"{path} is a copy of a notebook of ssnkit 0.1.0, whose helpers are gone. "
            "Copy today's notebook, and make your changes there; CHANGELOG.md lists the new calls."
        )
    return notebook


def parameters_cell(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """The cell after which papermill injects values."""
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            return cell
    raise InputError("The notebook has no cell tagged 'parameters'.")


def assigned(source: str) -> dict[str, object]:
    """Return the names that a cell assigns, with their values; `...` stands for one that is not a literal."""
    try:
        statements = ast.parse(source).body
    except SyntaxError as error:
        raise InputError(f"Line {error.lineno} of the parameters cell is not plain Python: {error.msg}.") from None
    values: dict[str, object] = {}
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                values[name] = ...
                with suppress(ValueError):
                    values[name] = ast.literal_eval(value)
    return values


def _like(default: object, value: object) -> object:
    """A parameter that a user has added has no type but that of its default."""
    if isinstance(default, bool) and isinstance(value, str):
        with suppress(ValidationError):
            return TypeAdapter(bool).validate_python(value)
    return exponents_as_numbers(value)
