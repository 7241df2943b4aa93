"""The notebooks stay readable."""

import ast
import re
from collections import Counter

import pytest

import ssnkit
from ssnkit import datasets, plot, shipped, sponge
from ssnkit.parameters import MODELS
from ssnkit.run.plan import read_notebook

REPRODUCTIONS = ["lioness_paper", "sponge_tutorial", "null_model"]


def code(name):
    return [ast.parse(cell.source) for cell in read_notebook(name).cells if cell.cell_type == "code"]


def bound(statements):
    for statement in statements:
        if isinstance(statement, ast.Assign):
            names = (node for target in statement.targets for node in ast.walk(target) if isinstance(node, ast.Name))
            yield from (name.id for name in names if isinstance(name.ctx, ast.Store))
        elif isinstance(statement, ast.If | ast.With):
            yield from bound(statement.body)


@pytest.mark.parametrize("name", [*MODELS, "getting_started"])
def test_cells_are_short_bind_no_name_twice_and_are_stored_without_outputs(name):
    cells = code(name)
    assert [own for own, n in Counter(own for cell in cells for own in bound(cell.body)).items() if n > 1] == []
    assert max(len(cell.body) for cell in cells[2:]) <= 8
    assert not any(cell.get("outputs") for cell in read_notebook(name).cells)


@pytest.mark.parametrize("name", REPRODUCTIONS)
def test_a_reproduction_has_no_branches_and_only_documented_calls(name):
    modules = {"ssnkit": ssnkit, "sponge": sponge, "plot": plot, "datasets": datasets}
    of_study = re.findall(r"`(?:with )?study\.(\w+)", shipped.path("docs", "notebooks.md").read_text("utf-8"))
    public = {name: module.__all__ for name, module in modules.items()} | {"study": of_study}
    for node in (node for cell in code(name) for node in ast.walk(cell)):
        assert not isinstance(node, ast.If | ast.IfExp | ast.Try | ast.Match)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ssnkit"):
            assert node.module in ("ssnkit", "ssnkit.report")
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in public:
            assert node.attr in public[node.value.id]
