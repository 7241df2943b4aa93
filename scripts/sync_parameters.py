"""Write each notebook's `parameters` cell, and docs/parameters.md, from the models in ssnkit/parameters."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import nbformat

from ssnkit.cohort.options import CohortOptions, GeneOptions, MirnaOptions
from ssnkit.parameters import MODELS, Parameters
from ssnkit.run import plan
from ssnkit.validated import Validated

ROOT = Path(__file__).resolve().parents[1]
INTRODUCTION = """# Parameters

A parameter file names a `notebook`, and gives whatever should differ from the defaults on this page.
[Running studies](running.md) explains the file. `python scripts/sync_parameters.py` writes this page.
"""
INPUT = """These say what is read, and are also the options of `ssnkit.load_cohort`. Most studies need only
the first few. [Your own data](own-data.md) explains the files. Those about miRNAs and the prior belong to the notebooks
`sponge` and `patient_cerna`. The notebook `sponge` has no groups, and `comparison` has neither groups nor covariates.
"""
RUNNING = "Every notebook takes these parameters.\n"


def expected() -> Iterator[tuple[Path, str]]:
    """Yield each generated file, with the text that it should have."""
    shared = Parameters.defaults() | CohortOptions.defaults()
    sections = [
        INTRODUCTION,
        _section("The input", CohortOptions, CohortOptions.defaults(), INPUT),
        _section("Running, and figures", Parameters, Parameters.defaults(), RUNNING),
    ]
    described: dict[str, str] = {}
    for name, model in MODELS.items():
        notebook = plan.read_notebook(name)
        plan.parameters_cell(notebook).source = parameters_cell(model)
        yield ROOT / "notebooks" / f"{name}.ipynb", nbformat.writes(notebook) + "\n"
        own = [key for key, value in model.defaults().items() if shared.get(key, ...) != value]
        again = [key for key in own if described.get(_row(model, key), name) != name]
        described = dict.fromkeys((_row(model, key) for key in own), name) | described
        opening = ""
        if len(again) > 5:
            source = described[_row(model, again[0])]
            opening = f"It takes the parameters of `{source}` from `{again[0]}` to `{again[-1]}`, and these.\n"
            own = [key for key in own if key not in again]
        sections.append(_section(f"The notebook `{name}`", model, own, opening))
    yield ROOT / "docs" / "parameters.md", "\n".join(sections)


def parameters_cell(model: type[Parameters]) -> str:
    """The essential parameters, then those of the analysis, of reading the files, and of running."""
    reading = {*GeneOptions.model_fields, *MirnaOptions.model_fields}
    groups: dict[str, list[str]] = {"": [], "The analysis": [], "Reading the files": [], "Running, and figures": []}
    for name, default in model.defaults().items():
        if name in model.essentials:
            heading = ""
        elif name in Parameters.model_fields:
            heading = "Running, and figures"
        elif name in reading:
            heading = "Reading the files"
        else:
            heading = "The analysis" if model.essentials else ""
        first_sentence = re.split(r"(?<=\.) ", str(model.model_fields[name].description))[0]
        groups[heading].append(f"{name} = {_literal(default)}  # {first_sentence.replace('`', '')}")
    parts = ["\n".join([f"# {heading}", *lines] if heading else lines) for heading, lines in groups.items() if lines]
    return "\n\n".join(parts)


def _section(title: str, model: type[Validated], names: Iterable[str], opening: str) -> str:
    table = ["| Parameter | Default | Meaning |", "|---|---|---|", *(_row(model, name) for name in names)]
    return "\n".join(filter(None, [f"## {title}\n", opening, *table])) + "\n"


def _row(model: type[Validated], name: str) -> str:
    field = model.model_fields[name]
    return f"| `{name}` | `{json.dumps(field.default)}` | {field.description} |"


def _literal(value: object) -> str:
    """Python source, as ruff formats it."""
    if isinstance(value, int) and value >= 10_000:
        return f"{value:_}"
    return repr(value).replace("'", '"')


if __name__ == "__main__":
    for file, text in expected():
        file.write_bytes(text.encode())
