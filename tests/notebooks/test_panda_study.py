import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from typer.testing import CliRunner

from ssnkit import datasets
from ssnkit.run.cli import app


def test_a_study_keeps_the_priors_genes_and_tells_its_time_to_the_terminal_only(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohort, motif = datasets.simulate_targeting(sizes=(30, 30), n_genes=60, n_changed=6, cor=0.8)
    cohort.genes.drop(columns="GENE60").T.to_csv("genes.csv")
    cohort.samples.to_csv("samples.csv")
    motif = motif[motif.gene != "GENE30"]
    motif.to_csv("motif.csv", index=False)
    files = {"genes": "genes.csv", "samples": "samples.csv", "motif": "motif.csv"}
    Path("s.yaml").write_text(yaml.safe_dump({"notebook": "lioness", "method": "panda", "n_permutations": 0, **files}))
    result = CliRunner().invoke(app, ["run", "s.yaml"])
    assert result.exit_code == 0, result.output
    page, used = Path("reports/s/report.html").read_text("utf-8"), motif[motif.gene != "GENE60"]
    assert "fitted 184 times" in result.output and "fitted 184 times" not in page
    assert f"to {used.gene.nunique()} genes, and use {len(used)} of the prior" in page
    edges = pd.read_csv("reports/s/edges.csv")
    assert set(zip(edges.gene_a[edges.in_prior], edges.gene_b[edges.in_prior], strict=True)) == set(
        zip(used.regulator, used.gene, strict=True)
    )
    assert len(pd.read_csv("reports/s/targeting_regulators.csv")) == 10
    assert Path("reports/s/figures/targeting.svg").exists()


def test_a_study_of_the_first_version_opens_its_stored_networks(run, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "panda_0.1.0", tmp_path, dirs_exist_ok=True)
    stored = np.load("networks/weights.npy")
    assert "4 regulators to 500 genes" in run(**yaml.safe_load(Path("study.yaml").read_text()))
    strength = pd.read_csv("reports/study/strength.csv", index_col=0)
    np.testing.assert_allclose(strength, stored.reshape(12, 4, 500).sum(axis=1), atol=1e-4)
