"""Read parameters from a notebook's cells, and write its `parameters` cell from its model."""

import ast
import json
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ssnkit.report.parameters import Parameters

INJECTED = "# Parameters\n"
"""How the cell that papermill injects begins."""
WIDTH = 120


def parameters_cell(model: type[Parameters]) -> str:
    """Return the source of a notebook's `parameters` cell: the analysis first, then what all studies share."""
    defaults, lines = model.defaults(), []
    for name in sorted(defaults, key=lambda name: name in Parameters.model_fields):
        description = model.model_fields[name].description or ""
        lines += textwrap.wrap(description, WIDTH, initial_indent="# ", subsequent_indent="# ")
        line = f"{name} = {_literal(defaults[name])}"
        if len(line) > WIDTH and isinstance(defaults[name], list | tuple):
            line = f"{name} = [\n" + "".join(f"    {_literal(item)},\n" for item in defaults[name]) + "]"
        lines.append(line)
    return "\n".join(lines)


def assigned(source: str) -> dict[str, Any]:
    """Return the names that a cell assigns, with their values; `...` stands for one that is not a literal."""
    values: dict[str, Any] = {}
    with suppress(SyntaxError):  # a kernel's history also holds cells that never ran
        for statement in ast.parse(source).body:
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                    values[name] = ...
                    with suppress(ValueError):
                        values[name] = ast.literal_eval(value)
    return values


def changed(model: type[Parameters], values: Mapping[str, Any]) -> dict[str, Any]:
    """Keep the model's parameters whose values are not the default."""
    return {
        name: values[name]
        for name, default in model.defaults().items()
        if values.get(name, ...) is not ... and _literal(values[name]) != _literal(default)
    }


def from_namespace(model: type[Parameters], namespace: Mapping[str, Any]) -> tuple[Parameters, dict[str, Any]]:
    """Check a running notebook's variables. Also return the parameters that an edited copy has added."""
    declared: dict[str, Any] = {}
    injected: dict[str, Any] = {}
    # papermill only warns about unknown names, and tells the kernel nothing; IPython's history shows them.
    for source in namespace.get("In", []):
        names = assigned(source)
        if declared and source.startswith(INJECTED) and names.keys() != declared.keys():
            injected = names
        elif "notebook" in names:
            declared, injected = names, {}
    own = {name: namespace.get(name) for name in declared if name not in model.model_fields}
    strangers = {name: value for name, value in injected.items() if name not in model.model_fields}
    return model.checked(strangers | changed(model, namespace), own=own), own


def _literal(value: Any) -> str:
    """Python source, as ruff formats it."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return repr(value).replace("e+", "e")
