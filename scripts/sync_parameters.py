"""Write each notebook's `parameters` cell, and docs/parameters.md, from the models in ssnkit/report/studies."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import nbformat

from ssnkit.report import cells, plan
from ssnkit.report.parameters import Parameters

ROOT = Path(__file__).resolve().parents[1]
INTRODUCTION = """# Parameters

A parameter file gives `notebook` and whatever should differ from these defaults.
[Running studies](running.md) explains the file. `python scripts/sync_parameters.py` writes this page.
"""


def expected() -> Iterator[tuple[Path, str]]:
    """Yield each generated file, with the text that it should have."""
    sections = [INTRODUCTION, _section("Every notebook", Parameters, Parameters.model_fields)]
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        notebook = plan.read_notebook(path)
        if "ssnkit" not in notebook.metadata:
            continue
        model = plan.model_of(notebook)
        cell, source = plan.parameters_cell(notebook), cells.parameters_cell(model)
        if cell.source != source:
            cell.source = source
            yield path, nbformat.writes(notebook) + "\n"
        shared = Parameters.defaults()
        if own := [
            name for name, value in model.defaults().items() if name != "notebook" and shared.get(name, ...) != value
        ]:
            sections.append(_section(f"`{path.stem}`", model, own))
    yield ROOT / "docs" / "parameters.md", "\n".join(sections)


def _section(title: str, model: type[Parameters], names: Iterable[str]) -> str:
    lines = [f"## {title}", "", "| Parameter | Default | Meaning |", "|---|---|---|"]
    for name in names:
        default = json.dumps(model.defaults()[name], ensure_ascii=False)
        meaning = (model.model_fields[name].description or "").replace("|", r"\|")
        lines.append(f"| `{name}` | `{default}` | {meaning} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for file, text in expected():
        file.write_bytes(text.encode())
