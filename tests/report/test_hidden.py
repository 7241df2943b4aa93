import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit
from ssnkit import datasets
from ssnkit.report import choices, inputs
from ssnkit.report.studies import lioness, sponge


@pytest.fixture
def load(tmp_path):
    """Save tables as a user's files, and load them as a study does."""

    def run(model, tables, **options):
        for name, table in tables.items():
            (table if name == "samples" else table.T).to_csv(tmp_path / f"{name}.csv")
        parameters = model.Model(**{name: str(tmp_path / f"{name}.csv") for name in tables}, **options)
        return inputs.load(parameters, needs=["group"] if model is lioness else [])

    return run


@pytest.fixture
def tables():
    cohort = datasets.simulate_rewiring(sizes=(40, 40), n_genes=60, n_pairs=0, module_cor=0.3)
    return {"genes": cohort.genes, "samples": cohort.samples[["group"]]}


@pytest.fixture
def paired(cerna):
    return {"genes": cerna.genes + 9, "mirnas": cerna.mirnas + 9}


def shifted(table, rows):
    table = table.copy()
    table.iloc[rows] += 2 * table.std().to_numpy() * np.random.default_rng(0).normal(size=table.shape[1])
    return table


def renamed(tables, names):
    return {name: table.set_axis(names) for name, table in tables.items()}


def test_an_outlier_has_no_say_in_anything(load, tables):
    counts = (2 ** tables["genes"]).round()
    counts.iloc[0] = (counts.iloc[0] / 1000).round()
    without = load(lioness, tables | {"genes": counts[1:]})
    found = load(lioness, tables | {"genes": counts})
    pd.testing.assert_frame_equal(found.cohort.genes, without.cohort.genes)
    assert "S01" in found.hidden.left_out[0] and not without.hidden.left_out
    kept = load(lioness, tables | {"genes": counts}, keep_outliers=True)
    assert len(kept.cohort.genes) == 80 and "S01" in kept.hidden.findings[0]


@pytest.mark.parametrize(
    "patient, code, n_blocks, words",
    [
        (np.arange(80) // 2, ["01", "06"] * 40, 40, "once in a group"),
        (np.arange(80) % 40, ["01"] * 40 + ["11"] * 40, 40, "within each patient"),
        (np.arange(80) % 75, ["01"] * 40 + ["11"] * 40, None, "Too few are matched"),
    ],
)
def test_repeated_tcga_patients_are_noticed(patient, code, n_blocks, words, load, tables):
    names = [f"TCGA-AB-{one:04}-{kind}A" for one, kind in zip(patient, code, strict=True)]
    hidden = load(lioness, renamed(tables, names)).hidden
    assert words in hidden.findings[0] and (None if hidden.blocks is None else hidden.blocks.nunique()) == n_blocks


def test_a_column_of_patients_is_noticed_but_not_one_of_cases_and_controls(load, tables):
    samples = tables["samples"]
    found = load(lioness, tables | {"samples": samples.assign(Patient_ID=np.arange(80) // 4)})
    assert found.hidden.blocks.nunique() == 20
    assert load(lioness, tables | {"samples": samples.assign(patient=["yes", "no"] * 40)}).hidden.blocks is None


def test_a_cerna_study_keeps_one_sample_of_a_patient(load, paired):
    names = [f"TCGA-AB-{i // 2:04}-{'01' if i % 2 else '06'}A" for i in range(120)]
    found = load(sponge, renamed(paired, names), targets="none")
    assert list(found.cohort.genes.index) == names[1::2] and "60 samples" in found.hidden.left_out[0]


def test_a_cerna_study_adjusts_for_unnamed_tissues(load, paired):
    mixed = {name: shifted(table, slice(80, None)) for name, table in paired.items()}
    options = {"targets": "none", "orientation": "samples_in_columns"}
    hidden = load(sponge, mixed, **options).hidden
    assert hidden.covariates.iloc[:, 0].tolist() == ["cluster 1"] * 80 + ["cluster 2"] * 40
    assert "of 80 and 40" in hidden.findings[0]
    assert load(sponge, mixed, **options, adjust_clusters=False).hidden.covariates is None
    assert load(sponge, paired, **options).hidden.covariates is None


def test_a_hidden_batch_in_one_group_is_not_rewiring(load, tables):
    found = load(lioness, tables | {"genes": shifted(tables["genes"], slice(20))})
    arguments = ssnkit.lioness(found.cohort.genes), found.cohort.samples.group
    pooled, adjusted = (
        ssnkit.differential_edges(*arguments, contrast=("A", "B"), covariates=covariates).attrs["n_called"]
        for covariates in (None, found.hidden.covariates)
    )
    assert pooled > 100 and adjusted == 0


@pytest.mark.parametrize("rows", [slice(40), slice(None, None, 2)])
def test_clusters_that_are_the_groups_or_are_shared_evenly_change_nothing(rows, load, tables):
    genes = shifted(tables["genes"], rows)
    assert ssnkit.sample_clusters(genes).nunique() == 2
    assert load(lioness, tables | {"genes": genes}).hidden.covariates is None


def test_clusters_are_adjusted_for_where_chance_has_shared_them_unevenly(load, tables):
    genes = shifted(tables["genes"], np.r_[:9, 40:44])
    assert "adjusts for them" in load(lioness, tables | {"genes": genes}).hidden.findings[0]


def test_codes_too_long_for_a_float_stay_apart(load, tables):
    samples = pd.DataFrame({"group": [10**17 + 1, 10**17 + 2] * 40}, tables["genes"].index)
    assert load(lioness, tables | {"samples": samples}).cohort.samples.group.nunique() == 2


def test_sweet_weighs_samples_by_all_genes(load, tables):
    genes, parameters = tables["genes"].assign(FLAT=1.5), lioness.Model(method="sweet", n_genes=5)
    found = load(lioness, tables | {"genes": genes})
    chosen = choices.network_genes(parameters, found)
    edges = ssnkit.sweet(chosen, **choices.method_inputs(parameters, found, chosen, None)).edges()
    with pytest.warns(UserWarning, match="FLAT"):
        assert_allclose(edges, ssnkit.sweet(genes).edges(edges.columns))
