import nbformat
import pytest
import yaml

from ssnkit.report.cells import parameters_cell
from ssnkit.report.parameters import Parameters

OPENING = """
import numpy as np, pandas as pd, warnings
from ssnkit import InputError, plot
from ssnkit.report import Study
from ssnkit.report.parameters import Parameters
study = Study(Parameters, globals())
"""


@pytest.fixture(scope="session")
def write_study():
    """Write NAME.ipynb and NAME.yaml. Sources that start with ## are Markdown; `bare` leaves out the slow imports."""

    def write(folder, name, *sources, own="", bare=False, metadata=None, **values):
        new = nbformat.v4
        cells = [new.new_code_cell(f"{parameters_cell(Parameters)}\n{own}", metadata={"tags": ["parameters"]})]
        for source in sources if bare else (OPENING, *sources):
            cells.append(new.new_markdown_cell(source) if source.startswith("##") else new.new_code_cell(source))
        kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
        nbformat.write(new.new_notebook(cells=cells, metadata=kernel | (metadata or {})), folder / f"{name}.ipynb")
        file = folder / f"{name}.yaml"
        file.write_text(yaml.safe_dump({"notebook": str(folder / f"{name}.ipynb"), **values}))
        return file

    return write
