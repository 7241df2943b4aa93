"""The three reproductions give their sources' numbers. Two need published data, and are skipped without them."""

from pathlib import Path

import numpy as np
import pytest

import ssnkit
from ssnkit import shipped
from ssnkit.datasets import download
from ssnkit.run.parameter_file import read_yaml


def needs(*names):
    files = [download.cache() / file for name in names for file in download.hashes(name)]
    return pytest.mark.skipif(not all(file.exists() for file in files), reason="The published data are not cached.")


@pytest.fixture
def reproduce(run):
    def with_changes(name, **changes):
        findings = run(**read_yaml(shipped.path("params", f"{name}.yaml")) | changes)
        return findings, ssnkit.load_results("reports/study").tables

    return with_changes


@needs("osteosarcoma")
def test_the_lioness_paper(reproduce):
    findings, tables = reproduce("lioness_paper")
    assert findings.startswith("Findings STAT1 is the hub of the network, with 19 of the 50")
    assert "-0.67 in patients without metastases, and 0.30 in those with them" in findings
    assert "STAT1 does not hold up" in findings
    assert ssnkit.load_results("reports/study").cohort.contrast == ["yes", "no"]
    edges, check, explained = tables["published_recipe"], tables["check"], tables["check_explained"]
    assert (len(edges), (edges.p_adj < 0.15).sum()) == (11_757, 8_103)
    assert check.cause.value_counts().to_dict() == {
        "No difference": 7,
        "An error in the paper": 4,
        "A newer annotation": 2,
        "Rounding": 1,
    }
    assert len(explained) == 3 and (explained.printed == explained.computed).all()


@needs("osteosarcoma")
def test_a_change_to_the_papers_recipe_is_not_blamed_on_the_paper(reproduce):
    findings, tables = reproduce("lioness_paper", n_genes=40, n_edges=10, n_shuffles=3)
    assert "STAT1" not in findings
    assert set(tables["check"].cause) == {"No difference", "Unknown, as this notebook was changed"}


@needs("liver", "targetscan", "sponge_covariances")
def test_the_sponge_tutorial(reproduce):
    findings, tables = reproduce("sponge_tutorial")
    assert "20 of the 24 tested gene pairs are ceRNA edges" in findings
    assert tables["regulators"].query("gene == 'ASAP2'").coefficient.item() == pytest.approx(-0.252677, abs=1e-6)
    causes = tables["check"].cause
    assert causes.value_counts().to_dict() == {"Random draws (p only)": 7, "No difference": 4, "Random folds": 2}
    assert set(causes["UST"]) == {"Random folds"}


@needs("liver", "targetscan", "sponge_covariances")
def test_a_change_to_step_a_is_not_blamed_on_the_folds(reproduce):
    _, tables = reproduce("sponge_tutorial", threshold=-0.5, n_shuffles=2)
    assert set(tables["check"].cause) == {"A change to this notebook"}


def test_the_null_model(reproduce):
    _, tables = reproduce("null_model")
    assert tables["check"]["largest mscor"].item() < 1e-12 and tables["check"]["KS p"].item() > 0.01
    needed = tables["tails"].iloc[:, 0]
    assert needed["n_samples", "250"] / needed["n_samples", "1000"] == pytest.approx(2, rel=0.05)
    assert needed["cor", "0.2"] > 3 * needed["cor", "0.9"]
    assert np.load(Path("reports/study/matrices.npy")).shape == (200, 5, 5)
