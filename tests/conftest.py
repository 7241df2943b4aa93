import socket
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
import yaml

from ssnkit import datasets
from ssnkit.parameters import Parameters

OPENING = """
import numpy as np, pandas as pd, warnings
from ssnkit import InputError, load_cohort, plot
from ssnkit.report import Study
study = Study(globals())
"""


@pytest.fixture(scope="session", autouse=True)
def _no_downloads():
    """Published data come from the cache or not at all: their address is a port at which nothing listens."""
    with socket.socket() as unused, pytest.MonkeyPatch.context() as patch:
        unused.bind(("127.0.0.1", 0))
        patch.setenv("SSNKIT_DATA_URL", f"http://127.0.0.1:{unused.getsockname()[1]}")
        yield


@pytest.fixture(scope="session")
def from_r():
    """The cohort of fixtures/make.R, and a reader of R's results."""

    def read(name):
        return pd.read_csv(Path(__file__).parent / "fixtures" / f"{name}.csv")

    cohort = read("cohort")
    genes, mirnas = (cohort.filter(regex=rf"^{letter}\d") for letter in "gm")
    return SimpleNamespace(genes=genes, mirnas=mirnas, samples=cohort.iloc[:, :6], read=read)


@pytest.fixture(scope="session")
def random_table():
    """Make correlated samples x genes with unequal means and spreads."""

    def make(n_samples, n_genes, seed=0, prefix="g"):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(n_samples, n_genes)) + rng.normal(size=(n_samples, 1)) * rng.normal(size=n_genes)
        values = values * rng.uniform(0.3, 4, n_genes) + rng.uniform(0, 12, n_genes)
        return pd.DataFrame(values).rename(index="s{}".format, columns=f"{prefix}{{}}".format)

    return make


@pytest.fixture(scope="session")
def cerna():
    model = datasets.simulate_regulation(n_genes=60, n_mirnas=20, n_candidates=5, regulated=0.8, explained=0.5)
    return model.cohort(120)


@pytest.fixture(scope="session")
def write_study():
    """Write NAME.ipynb and NAME.yaml. Sources that start with ## are Markdown; `bare` leaves out the slow imports."""

    def write(folder, name, *sources, own="", bare=False, **values):
        new = nbformat.v4
        declared = "".join(f"{key} = {value!r}\n" for key, value in Parameters.defaults().items())
        cells = [new.new_code_cell(declared + own, metadata={"tags": ["parameters"]})]
        for source in sources if bare else (OPENING, *sources):
            cells.append(new.new_markdown_cell(source) if source.startswith("##") else new.new_code_cell(source))
        kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
        nbformat.write(new.new_notebook(cells=cells, metadata=kernel), folder / f"{name}.ipynb")
        file = folder / f"{name}.yaml"
        file.write_text(yaml.safe_dump({"notebook": str(folder / f"{name}.ipynb"), **values}))
        return file

    return write
