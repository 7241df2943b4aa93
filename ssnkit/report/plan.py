"""Read a parameter file, and check all that can be checked before a kernel starts."""

import pkgutil
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
import yaml

from ssnkit import shipped
from ssnkit.errors import InputError
from ssnkit.report import cells
from ssnkit.report.parameters import Parameters, suggestion

STUDIES = "ssnkit.report.studies"


@dataclass(frozen=True)
class Plan:
    """A study that is ready to run. `values` are those to inject."""

    notebook: Path
    values: dict[str, Any]
    parameters: Parameters


def read_plan(file: Path) -> Plan:
    """Check a parameter file against its notebook's model, and that the user's files exist."""
    values = read_yaml(file)
    if "notebook" not in values:
        raise InputError(f"Name a notebook, as in 'notebook: lioness'. {suggestion('', shipped_notebooks())}")
    path = find_notebook(str(values["notebook"]))
    notebook = read_notebook(path)
    model, declared = model_of(notebook), cells.assigned(parameters_cell(notebook).source)
    parameters = model.checked(cells.changed(model, declared) | values, own=declared)
    parameters.check_file()
    for name in parameters.paths():
        if not Path(name).expanduser().exists():
            raise InputError(f"There is no file {name}. Paths are relative to the working directory, {Path.cwd()}.")
    own = {
        name: _WORDS.get(str(values[name]).lower(), values[name]) for name in values if type(declared.get(name)) is bool
    }
    return Plan(path, values | own, parameters)


def read_yaml(file: Path) -> dict[str, Any]:
    """Read `name: value` lines. Labels such as yes, 007 and 2024-01-31 stay text, and a repeated name is refused."""
    try:
        values = yaml.load(file.read_bytes(), _Loader)
    except yaml.YAMLError as error:
        raise InputError(
            "Not valid YAML: " + " ".join(str(error).replace('in "<byte string>",', "at").split())
        ) from None
    if not isinstance(values, dict):
        raise InputError("A parameter file holds lines of the form 'name: value'.")
    return values


def shipped_notebooks() -> list[str]:
    """The names of the notebooks that come with the kit."""
    return sorted(path.stem for path in shipped.path("notebooks").glob("*.ipynb"))


def find_notebook(name: str) -> Path:
    """A name is a shipped notebook's; whatever ends in .ipynb is a path."""
    if name in shipped_notebooks():
        return shipped.path("notebooks", f"{name}.ipynb")
    path = Path(name).expanduser().absolute()
    if path.suffix != ".ipynb" or not path.is_file():
        raise InputError(f"There is no notebook {name}. {suggestion(path.stem, shipped_notebooks())}")
    return path


def read_notebook(path: Path) -> nbformat.NotebookNode:
    """Read a notebook, or say why it is none."""
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise InputError(f"{path} is not a Jupyter notebook.") from error


def parameters_cell(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """The cell after which papermill injects values."""
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            return cell
    raise InputError("The notebook has no cell tagged 'parameters'.")


def model_of(notebook: nbformat.NotebookNode) -> type[Parameters]:
    """The model that a notebook names in its metadata, or else the base."""
    name = notebook.metadata.get("ssnkit", {}).get("model")
    if name is None:
        return Parameters
    known = [module.name for module in pkgutil.iter_modules(import_module(STUDIES).__path__)]
    if name not in known:
        raise InputError(f"The notebook's metadata name an unknown model, {name!r}. {suggestion(name, known)}")
    return import_module(f"{STUDIES}.{name}").Model


_WORDS = {"yes": True, "on": True, "no": False, "off": False}  # for parameters whose default is a boolean


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        names = [str(key.value) for key, _ in node.value]
        for i, (key, _) in enumerate(node.value):
            if names[i] in names[:i]:
                raise InputError(f"{names[i]!r} is given twice, the second time on line {key.start_mark.line + 1}.")
        return super().construct_mapping(node, deep)


_Loader.yaml_implicit_resolvers = {}
for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][\d_]*)",
    "float": r"[-+]?(\d+\.\d*|\.\d+)([eE][-+]?\d+)?|[-+]?\d+e[-+]?\d\d?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)
