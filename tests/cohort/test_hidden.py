import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit
from ssnkit import datasets


@pytest.fixture
def load(tmp_path):
    """Save tables as a user's files, and load them as a study does."""

    def run(tables, **options):
        for name, table in tables.items():
            (table if name == "samples" else table.T).to_csv(tmp_path / f"{name}.csv")
        group = "group" if "samples" in tables else None
        return ssnkit.load_cohort(**{name: tmp_path / f"{name}.csv" for name in tables}, group=group, **options)

    return run


@pytest.fixture
def tables():
    cohort = datasets.simulate_rewiring(sizes=(40, 40), n_genes=60, n_pairs=0, module_cor=0.3)
    return {"genes": cohort.genes, "samples": cohort.samples[["group"]]}


@pytest.fixture
def paired(cerna):
    return {"genes": cerna.genes + 9, "mirnas": cerna.mirnas + 9}


def findings(cohort):
    return " ".join(cohort.account.query("step == 'Finding'")[["what", "why"]].to_numpy().ravel())


def shifted(table, rows):
    table = table.copy()
    table.iloc[rows] += 2 * table.std().to_numpy() * np.random.default_rng(0).normal(size=table.shape[1])
    return table


def renamed(tables, names):
    return {name: table.set_axis(names) for name, table in tables.items()}


def test_an_outlier_has_no_say_in_anything(load, tables):
    counts = (2 ** tables["genes"]).round()
    counts.iloc[0] = (counts.iloc[0] / 1000).round()
    without = load(tables | {"genes": counts[1:]})
    found = load(tables | {"genes": counts})
    pd.testing.assert_frame_equal(found.genes, without.genes)
    assert "Left out gross outliers, such as failed libraries: S01." in findings(found) and not findings(without)
    kept = load(tables | {"genes": counts}, keep_outliers=True)
    assert len(kept.genes) == 80 and "S01" in findings(kept)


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
    found = load(renamed(tables, names))
    assert words in findings(found) and (None if found.blocks is None else found.blocks.nunique()) == n_blocks


def test_a_column_of_patients_is_noticed_but_not_one_of_cases_and_controls(load, tables):
    samples = tables["samples"]
    found = load(tables | {"samples": samples.assign(Patient_ID=np.arange(80) // 4)})
    assert found.blocks.nunique() == 20
    assert load(tables | {"samples": samples.assign(patient=["yes", "no"] * 40)}).blocks is None


def test_a_cerna_study_keeps_one_sample_of_a_patient(load, paired):
    names = [f"TCGA-AB-{i // 2:04}-{'01' if i % 2 else '06'}A" for i in range(120)]
    found = load(renamed(paired, names), targets="none")
    assert list(found.genes.index) == names[1::2] and "60 samples" in findings(found)


def test_a_cerna_study_adjusts_for_unnamed_tissues(load, paired):
    mixed = {name: shifted(table, slice(80, None)) for name, table in paired.items()}
    options = {"targets": "none", "orientation": "samples_in_columns"}
    found = load(mixed, **options)
    assert found.covariates.iloc[:, 0].tolist() == ["cluster 1"] * 80 + ["cluster 2"] * 40
    assert "of 80 and 40" in findings(found)
    assert load(mixed, **options, adjust_clusters=False).covariates is None
    assert load(paired, **options).covariates is None


def test_a_hidden_batch_in_one_group_is_not_rewiring(load, tables):
    found = load(tables | {"genes": shifted(tables["genes"], slice(20))})
    arguments = ssnkit.lioness(found.genes), found.samples.group
    pooled, adjusted = (
        ssnkit.differential_edges(*arguments, contrast=("A", "B"), covariates=covariates).attrs["n_called"]
        for covariates in (None, found.covariates)
    )
    assert pooled > 100 and adjusted == 0


@pytest.mark.parametrize("rows", [slice(40), slice(None, None, 2)])
def test_clusters_that_are_the_groups_or_are_shared_evenly_change_nothing(rows, load, tables):
    genes = shifted(tables["genes"], rows)
    assert ssnkit.sample_clusters(genes).nunique() == 2
    assert load(tables | {"genes": genes}).covariates is None


def test_clusters_are_adjusted_for_where_chance_has_shared_them_unevenly(load, tables):
    genes = shifted(tables["genes"], np.r_[:9, 40:44])
    assert "adjusts for them" in findings(load(tables | {"genes": genes}))


def test_codes_too_long_for_a_float_stay_apart(load, tables):
    samples = pd.DataFrame({"group": [10**17 + 1, 10**17 + 2] * 40}, tables["genes"].index)
    assert load(tables | {"samples": samples}).samples.group.nunique() == 2


def test_sweet_weighs_samples_by_all_genes(load, tables):
    genes = tables["genes"].assign(FLAT=1.5)
    found = load(tables | {"genes": genes})
    edges = found.networks(found.choose_genes(5), method="sweet").edges()
    with pytest.warns(UserWarning, match="FLAT"):
        assert_allclose(edges, ssnkit.sweet(genes).edges(edges.columns))
