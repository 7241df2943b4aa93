"""Every shipped notebook runs, on small parameters."""

import base64
import gzip
import hashlib
import re
from dataclasses import replace
from pathlib import Path

import igraph
import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest
from bs4 import BeautifulSoup

import ssnkit
from ssnkit import datasets, shipped
from ssnkit.evaluation.trials import recovered
from ssnkit.parameters import MODELS
from ssnkit.run.plan import make_plan, read_plan


def select(selector):
    page = BeautifulSoup(Path("reports/study/report.html").read_text("utf-8"), "html.parser")
    return [" ".join(found.get_text().split()) for found in page.select(selector)]


def headings():
    return select("h2")


def part(selector):
    return " ".join(select(selector))


def save(cohort, prefix=""):
    cohort.genes.T.to_csv(f"{prefix}genes.tsv", sep="\t")
    if cohort.mirnas is not None:
        cohort.mirnas.T.to_csv(f"{prefix}mirnas.csv")


def test_shipped_parameter_files_are_valid():
    notebooks = {read_plan(file).parameters.notebook for file in shipped.path("params").rglob("*.yaml")}
    assert (
        notebooks
        == set(MODELS)
        == {path.stem for path in shipped.path("notebooks").glob("*.ipynb")} - {"getting_started"}
    )


def test_lioness_on_own_files_with_every_section(run):
    cohort = datasets.simulate_rewiring(sizes=(35, 30), n_genes=30, n_pairs=0, hub_size=4, cor=0.85)
    save(replace(cohort, genes=cohort.genes.rename(columns={"GENE30": "ENSG00000141510"})))
    cohort.samples.assign(mets=cohort.samples.group.map({"A": "yes", "B": "no"})).to_csv("clinical.csv")
    findings = run(
        notebook="lioness", genes="genes.tsv", samples="clinical.csv", group="mets", contrast=[True, False],
        n_genes=25, focus=[*cohort.genes.columns[:5], "TP53"], preselect=0.5, n_permutations=39,
        survival_edges=[["GENE01", "GENE02"], ["GENE02", "GENE01"]],
    )  # fmt: skip
    edges = pd.read_csv("reports/study/edges.csv")
    assert f"{(edges.p_adj < 0.05).sum()} differ by mets (yes against no)" in findings and ": GENE01" in findings
    assert recovered(edges[:4], cohort.truth) == (0, 1) and (edges.effect[:4] > 0).all()
    assert "TP53" in set(edges.symbol_a) | set(edges.symbol_b)
    hazard = ssnkit.load_results("reports/study").tables["survival"].loc["GENE01–GENE02"]
    assert f"Of 1 chosen edge, {'1 is' if hazard.p_adj < 0.05 else 'none are'} predictive of survival" in findings
    assert findings.index("modules") < findings.index("survival")
    for words in (
        "that vary most",
        "used as given",
        "65 samples by mets (yes, n = 35; no, n = 30)",
        "A Cox model",
        "39 perm",
    ):
        assert words in part("#methods + p")
    assert f"{(edges.p_adj < 0.05).sum()} of {len(edges)} single pairs of genes" in part(".summary")
    assert not re.search(r"\bedges?\b|FDR|_", part(".summary"))
    published = pd.read_csv("reports/study/published_recipe.csv")
    assert f"recipe calls {(published.p_adj < 0.15).sum()} edges" in findings and len(published) < len(edges)
    assert "The network of the significant edges" in headings() and "The planted edges" not in headings()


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
    assert "permutations of the residuals" not in part("#methods + p") and "Westfall" not in part(".references")
    assert "adjusted for batch" in part("#methods + p") and "moderated F" in part("#methods + p")
    assert "The network of the significant edges" not in headings() and not list(Path().rglob("network.svg"))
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
    assert "failed libraries: [hidden]." in findings and "79 samples come from 40 patients" in findings
    assert "failed libraries: S80." in Path("reports/study/account.csv").read_text("utf-8")
    assert "Gene sets were not tested" in findings and "name a GMT file in gene_sets" in findings
    index = Path("reports/index.html").read_text("utf-8")
    assert "No clear change shows in sets of genes" in index and "S80" not in index
    assert "clusters (of 59 and 20)" in findings and ", none differ" in findings
    assert pd.read_csv("reports/study/clusters.csv").cluster.tolist() == ["cluster 2"] * 20 + ["cluster 1"] * 59


def test_a_study_without_groups_clusters_its_samples_and_scores_new_ones(run):
    cohort = datasets.simulated_rewiring()
    save(replace(cohort, genes=cohort.genes[:90]))
    cohort.samples.drop(columns="group").to_csv("samples.csv")
    findings = run(notebook="lioness", genes="genes.tsv", samples="samples.csv")
    assert "No groups were compared" in findings and "log-rank p" in findings and "Modules" not in headings()
    results = ssnkit.load_results("reports/study")
    assert list(results.tables["network_clusters"].index) == list(results.cohort.genes.index)
    found = results.score(genes=cohort.genes[90:])
    pd.testing.assert_frame_equal(found, ssnkit.against_cohort(cohort.genes[90:], results.cohort.genes)[list(found)])


def test_sponge_with_a_second_cohort(run):
    model = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4, regulated=0.8, explained=0.6)
    save(model.cohort(100))
    save(model.cohort(99, seed=1), "second_")
    model.targets.to_csv("targets.csv", index=False)
    people = pd.Index([*model.cohort(100).genes.index, *model.cohort(99, seed=1).genes.index])
    pd.DataFrame({"age": np.random.default_rng(0).normal(60, 9, len(people))}, people).to_csv("samples.csv")
    findings = run(
        notebook="sponge", genes="genes.tsv", mirnas="mirnas.csv", targets="targets.csv", n_draws=5000, n_shuffles=2,
        samples="samples.csv", second_samples="samples.csv", covariates=["age"],
        n_subsamples=2, second_genes="second_genes.tsv", second_mirnas="second_mirnas.csv",
    )  # fmt: skip
    edges, again = (pd.read_csv(f"reports/study/{name}.csv") for name in ("edges", "replication"))
    assert f"{len(edges)} are ceRNA edges" in findings and (again.p_adj < 0.05).mean() > 0.8
    assert (edges.grade == 3).sum() == (again.p_adj < 0.05).sum() and edges.grade.is_monotonic_decreasing
    assert f"holds its FDR, calls {len(edges)}." in findings and "The real prior does better than 20 decoys" in findings
    index = Path("reports/index.html").read_text("utf-8")
    assert "dealt to the wrong samples" in index and "so the real sites do better" in index
    assert "tested again in 99 samples" in part("#methods + p") and not re.search(r"edge|mscor|FDR", part(".summary"))


def lncrna_cohort():
    """Simulated genes under real names, of which the first ten are lncRNAs."""
    cohort = datasets.simulate_regulation(n_genes=60, n_mirnas=8, n_candidates=3, regulated=0.9).cohort(100)
    table = ssnkit.io.gene_table().dropna().drop_duplicates("symbol").drop_duplicates("ensembl", keep=False)
    table = pd.concat([table[table.type == kind].head(n) for kind, n in (("lncRNA", 10), ("protein-coding", 50))])
    names = dict(zip(cohort.genes, table.ensembl, strict=True))
    save(replace(cohort, genes=cohort.genes.rename(columns=names)))
    cohort.targets.assign(gene=cohort.targets.gene.map(names)).to_csv("targets.csv", index=False)
    followed = {"OS.time": 900 * np.exp(-cohort.genes.iloc[:, :10].mean(axis=1)), "OS": 1}
    pd.DataFrame(followed).to_csv("samples.csv")
    return table


def test_lncrnas_against_mrnas(run):
    table = lncrna_cohort()
    files = {name: f"{name}.csv" for name in ("mirnas", "targets", "samples")}
    watched = [*table.symbol.iloc[[0, 20]], "NOT_A_GENE"]
    findings = run(
        notebook="sponge", genes="genes.tsv", **files, anchors="lncRNA", focus=watched, n_draws=999, n_shuffles=1,
        n_decoys=3, validated=[["PTEN", "PTENP1"]],
    )  # fmt: skip
    tables = ssnkit.load_results("reports/study").tables
    triplets, lncrnas = tables["triplets"], set(table.symbol[:10])
    assert len(triplets) > 20 and set(triplets.symbol_a) <= lncrnas and not set(triplets.symbol_b) & lncrnas
    assert set(tables["survival"].index) == set(tables["hubs"].index) and "predicts survival" in findings
    assert tables["focus"].outcome.tolist()[1:] == ["not measured"] * 2 and "none are measured" in findings
    graph = igraph.Graph.Read_GraphML("reports/study/triplets.graphml")
    kinds = {("anchor", "lncRNA"), ("miRNA", "miRNA"), ("partner", "protein-coding")}
    assert set(zip(graph.vs["role"], graph.vs["type"], strict=True)) == kinds


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"anchors": "lncrna"}, "use targets: mircode"),
        ({"gene_list": ["PTEN"]}, "name it in anchors"),
        ({"focus": ["PTEN"]}, "needs two genes"),
        ({"n_decoys": 2}, "n_decoys"),
    ],
)
def test_a_cerna_study_that_cannot_work_is_refused_at_once(values, message):
    with pytest.raises(ssnkit.InputError, match=message):
        make_plan({"notebook": "sponge", "cohort": "liver", "targets": "targetscan", **values})


def test_one_anchor_needs_no_brackets():
    for given, meant in (("PTEN", ["PTEN"]), ("AC004556.1", ["AC004556.1"]), ("mine.txt", "mine.txt")):
        assert (
            make_plan({"notebook": "sponge", "cohort": "simulated_cerna", "anchors": given}).parameters.anchors == meant
        )


def test_sponge_with_no_edges(run):
    Path("anchors.txt").write_text("GENE007\nNOT_A_GENE\n")
    findings = run(notebook="sponge", cohort="simulated_cerna", threshold=99, n_shuffles=1, anchors="anchors.txt")
    assert "barely expressed: NOT_A_GENE." in findings
    assert "Of 0 tested gene pairs, none are ceRNA edges" in findings and "Central genes" not in headings()
    assert "ran out at the step “regulators”" in findings and "lower threshold" in findings


def test_patients_with_no_edges_end_early(run):
    assert "too few for patients" in run(notebook="patient_cerna", cohort="simulated_subtypes", threshold=99)
    assert headings() == [
        "Findings",
        "The input",
        "The cohort's network",
        "Results to take away",
        "Methods",
        "Provenance",
    ]
    assert ssnkit.load_results("reports/study").tables["modules"].empty


def test_calibration(run):
    findings = run(notebook="calibration", repeats=2, max_scenarios=1, threads=1)
    rates = pd.concat(ssnkit.load_results("reports/study").tables)
    defaults = rates[rates.default]
    assert len(defaults) > 30 and f"{defaults.holds.sum()} of {len(defaults)} error rates" in findings
    errors = [caption for caption in select("figcaption") if "Error of" in caption]
    assert len(errors) == len(rates.groupby(level=0)) and all(
        "nominal level" in own and "A row" in own for own in errors
    )
    assert rates.query("test == 'rewiring' and scenario == '34 + 19, Gaussian'").power.item() > 0.5


def test_comparison(run):
    findings = run(notebook="comparison", cohort="simulated_rewiring", n_genes=10, sample_sizes=[40], repeats=2)
    scores = ssnkit.load_results("reports/study").tables["scores"].query("kind == 'samples differ much'")
    identified = scores.groupby("method").identified.mean()
    assert identified.pop("One network for all") == pytest.approx(1 / 40) and identified.min() > 0.5
    assert "BONOBO is the most accurate" in findings


def test_a_study_and_load_cohort_give_the_same_numbers(run):
    given = datasets.simulate_rewiring(sizes=(40, 40), n_genes=40, module_cor=0.3)
    given.genes.iloc[:20] += np.random.default_rng(1).normal(0, 3, 40)
    save(replace(given, genes=(2**given.genes).round()))
    given.samples.to_csv("clinical.csv")
    options = {"genes": "genes.tsv", "samples": "clinical.csv", "group": "group", "covariates": ["OS_MONTHS"]}
    run(notebook="lioness", **options, n_permutations=0)
    results, cohort = ssnkit.load_results("reports/study"), ssnkit.load_cohort(**options)
    pd.testing.assert_frame_equal(results.cohort.genes, cohort.genes)
    for own in (cohort, results.cohort):
        edges = ssnkit.differential_edges(
            ssnkit.lioness(ssnkit.most_variable(own.genes, 500)), own.groups, **own.design
        )
        pd.testing.assert_frame_equal(results.tables["edges"][edges.columns], edges)


@pytest.mark.parametrize("notebook", ["lioness", "patient_cerna"])
def test_a_page_names_no_patient_unless_asked(run, notebook):
    given = datasets.simulated_subtypes()
    names = {name: f"MRN{number}x" for number, name in enumerate(given.genes.index)}
    genes, mirnas = (table.rename(names).iloc[:, :60] for table in (given.genes, given.mirnas))
    genes.iloc[5] -= 15
    save(replace(given, genes=genes.rename(str.lower), mirnas=mirnas[1:]))
    people = pd.DataFrame({"subtype": ["A", "B", "C"] * 121}, [*names.values(), "Ada King", "MRN998x", "MRN999x"])
    people.assign(subtype=people.subtype.mask(people.index == "MRN7x")).to_csv("clinical.csv")
    options = {"notebook": notebook, "genes": "genes.tsv", "samples": "clinical.csv", "group": "subtype"}
    if notebook == "patient_cerna":
        options |= {"mirnas": "mirnas.csv", "targets": "none", "n_draws": 9999, "patient": "mrn1x"}

    def leaked(**more):
        run(**options, **more, n_permutations=19)
        texts = [file.read_text("utf-8") for file in Path("reports").rglob("*.*") if file.suffix in (".html", ".svg")]
        packed = re.findall(r'data-packed="([^"]+)"', " ".join(texts))
        texts += [gzip.decompress(base64.b64decode(own)).decode() for own in packed]
        return set(re.findall(r"(?i)\bMRN\d+x\b|Ada King", " ".join(texts)))

    assert leaked() == set()
    tables = ssnkit.load_results("reports/study").tables
    assert tables["sample_numbers"].index.isin(genes.index.str.lower()).all()
    assert tables["account"].what.str.contains("Ada King").any()
    assert {"Ada King", "mrn7x"} <= leaked(show_samples=True)


def test_lioness_along_a_continuous_outcome(run):
    findings = run(notebook="lioness", cohort="simulated_rewiring", group="OS_MONTHS", n_genes=20, focus=["GENE001"])
    assert "differ along OS_MONTHS" in findings and "Your own genes and edges" in headings()


def test_getting_started(tmp_path):
    source = shipped.path("notebooks", "getting_started.ipynb")
    papermill.execute_notebook(source, tmp_path / "out.ipynb", progress_bar=False)
    assert "SampleNetworks (mscor)" in nbformat.read(tmp_path / "out.ipynb", 4).cells[-1].outputs[0].data["text/plain"]
