from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from ssnkit import datasets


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
