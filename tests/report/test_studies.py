"""Every shipped notebook runs, on small parameters."""

import hashlib
from dataclasses import replace
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest
import yaml
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from ssnkit import datasets, shipped
from ssnkit.evaluation.trials import recovered
from ssnkit.report import plan
from ssnkit.report.cli import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Render a study in the test's folder, and return its findings."""
    monkeypatch.chdir(tmp_path)

    def render(**values):
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(values))
        result = CliRunner().invoke(app, ["run", "study.yaml"])
        assert result.exit_code == 0, result.output
        page = (tmp_path / "reports/study/report.html").read_text(encoding="utf-8")
        assert str(tmp_path) not in page and "Set the parameters below" not in page
        return " ".join(BeautifulSoup(page, "html.parser").select_one("#findings").get_text().split())

    return render


def save(cohort, prefix=""):
    cohort.genes.T.to_csv(f"{prefix}genes.tsv", sep="\t")
    if cohort.mirnas is not None:
        cohort.mirnas.T.to_csv(f"{prefix}mirnas.csv")


def test_shipped_parameter_files_are_valid():
    notebooks = {plan.read_plan(file).notebook.stem for file in shipped.path("params").rglob("*.yaml")}
    assert notebooks == set(plan.shipped_notebooks()) - {"getting_started"}


def test_lioness_on_own_files_with_every_section(run):
    cohort = datasets.simulate_rewiring(sizes=(35, 30), n_genes=30, n_pairs=0, hub_size=4, cor=0.85)
    save(replace(cohort, genes=cohort.genes.rename(columns={"GENE30": "ENSG00000141510"})))
    cohort.samples.assign(mets=cohort.samples.group.map({"A": "yes", "B": "no"})).to_csv("clinical.csv")
    findings = run(
        notebook="lioness", genes="genes.tsv", samples="clinical.csv", group="mets", contrast=[True, False],
        n_genes=25, focus=[*cohort.genes.columns[:5], "TP53"], preselect=0.5, n_permutations=39,
        survival_edges=[["GENE01", "GENE02"]],
    )  # fmt: skip
    edges = pd.read_csv("reports/study/edges.csv")
    assert f"{(edges.p_adj < 0.05).sum()} differ by mets (yes against no)" in findings and "led by GENE01" in findings
    assert recovered(edges[:4], cohort.truth) == (0, 1) and (edges.effect[:4] > 0).all()
    assert "TP53" in set(edges.symbol_a) | set(edges.symbol_b) and "predict survival" in findings
    assert "Shuffled" in findings and len(pd.read_csv("reports/study/published_recipe.csv")) < len(edges)


def test_lioness_over_panda_with_three_groups_and_no_permutations(run):
    cohort = datasets.simulate_rewiring(sizes=(8, 8, 8), n_genes=12, n_pairs=0)
    save(cohort)
    cohort.samples.assign(batch=[1, 2, 3] * 8).to_csv("clinical.csv")
    pd.DataFrame({"tf": list("XYZ") * 4, "gene": cohort.genes.columns, "w": 1}).to_csv(
        "motif.tsv", header=False, index=False
    )
    findings = run(
        notebook="lioness", genes="genes.tsv", samples="clinical.csv", method="panda", motif="motif.tsv",
        covariates=["batch"], n_permutations=0,
    )  # fmt: skip
    assert "Of 36 edges, none differ" in findings and "No permutations" in findings
    assert hashlib.sha256(Path("motif.tsv").read_bytes()).hexdigest() in Path("reports/study/report.html").read_text(
        "utf-8"
    )


def test_lioness_says_what_it_found_about_the_samples(run):
    cohort = datasets.simulate_rewiring(sizes=(40, 40), n_genes=40, n_pairs=0, module_cor=0.3)
    cohort.genes.iloc[:20] += np.random.default_rng(1).normal(0, 3, 40)
    cohort.genes.iloc[-1] -= 15
    save(cohort)
    cohort.samples.assign(patient=np.arange(80) // 2).to_csv("clinical.csv")
    findings = run(notebook="lioness", genes="genes.tsv", samples="clinical.csv", n_permutations=19)
    assert "failed libraries: S80." in findings and "79 samples come from 40 patients" in findings
    index = Path("reports/index.html").read_text("utf-8")
    assert "none differ" in index and "S80" not in index
    assert "clusters (of 59 and 20)" in findings and "none differ" in findings
    assert pd.read_csv("reports/study/clusters.csv").cluster.tolist() == ["cluster 2"] * 20 + ["cluster 1"] * 59


def test_sponge_with_a_second_cohort(run):
    model = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4, regulated=0.8, explained=0.6)
    save(model.cohort(100))
    save(model.cohort(99, seed=1), "second_")
    model.targets.to_csv("targets.csv", index=False)
    findings = run(
        notebook="sponge", genes="genes.tsv", mirnas="mirnas.csv", targets="targets.csv", n_draws=5000, n_shuffles=2,
        n_subsamples=2, second_genes="second_genes.tsv", second_mirnas="second_mirnas.csv",
    )  # fmt: skip
    edges, again = (pd.read_csv(f"reports/study/{name}.csv") for name in ("edges", "replication"))
    assert f"{len(edges)} are ceRNA edges" in findings and (again.p_adj < 0.05).mean() > 0.8


@pytest.mark.parametrize(
    "values, finding",
    [
        ({"notebook": "sponge", "cohort": "simulated_cerna", "threshold": 99, "n_shuffles": 1}, "none are ceRNA edges"),
        ({"notebook": "patient_cerna", "cohort": "simulated_subtypes", "threshold": 99}, "too few for patients"),
        (
            {
                "notebook": "patient_cerna",
                "cohort": "simulated_subtypes",
                "n_draws": 9999,
                "n_permutations": 19,
                "n_central": 12,
            },
            "Module scores classify",
        ),
        ({"notebook": "null_model", "n_draws": 2000, "n_simulated": 200}, "mscor is zero"),
        ({"notebook": "calibration", "repeats": 2, "max_scenarios": 1, "threads": 1}, "error rates of the default"),
        (
            {
                "notebook": "comparison",
                "cohort": "simulated_rewiring",
                "n_genes": 10,
                "sample_sizes": [12],
                "repeats": 2,
            },
            "most accurate",
        ),
    ],
)
def test_other_studies(values, finding, run):
    assert finding in run(**values)


def test_getting_started(tmp_path):
    source = shipped.path("notebooks", "getting_started.ipynb")
    papermill.execute_notebook(source, tmp_path / "out.ipynb", progress_bar=False)
    assert "SampleNetworks (mscor)" in nbformat.read(tmp_path / "out.ipynb", 4).cells[-1].outputs[0].data["text/plain"]


def test_notebooks_are_stored_without_outputs():
    for path in shipped.path("notebooks").glob("*.ipynb"):
        assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)
