import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit
from ssnkit import datasets, io, screening, sponge

AB = {"contrast": ("A", "B")}


@pytest.fixture
def cohort():
    return datasets.simulate_rewiring(sizes=(40, 30), n_genes=120, n_pairs=2, module_cor=0.4)


def spoil(genes, n, by):
    genes = genes.copy()
    genes.iloc[:n] -= by * genes.std().to_numpy()
    return genes


@pytest.mark.parametrize("n, by", [(1, 5), (3, 2.5), (3, 50), (6, 8)])
@pytest.mark.parametrize("scale", [lambda table: table, np.exp2])
def test_outliers_are_found_in_any_order_and_on_either_scale(n, by, scale, cohort):
    genes = scale(spoil(cohort.genes, n, by))
    assert set(ssnkit.outliers(genes).index) == set(genes.index[:n])
    assert_allclose(ssnkit.outliers(genes.iloc[::-1, ::-1]), ssnkit.outliers(genes))


@pytest.mark.parametrize("distribution", ["gaussian", "log-normal", "counts"])
def test_clean_cohorts_have_no_outliers_and_no_clusters(distribution):
    for seed in range(10):
        genes = datasets.simulate_rewiring(module_cor=0.7, distribution=distribution, seed=seed).genes
        assert ssnkit.outliers(genes).empty and ssnkit.sample_clusters(genes).nunique() == 1


def test_a_small_unusual_group_is_spared_but_not_its_own_outlier():
    cohort = datasets.simulate_rewiring(sizes=(100, 9), n_pairs=0, shift=3, spread=4)
    genes, groups = cohort.genes.copy(), cohort.samples.group
    assert len(ssnkit.outliers(genes)) == 9 and ssnkit.outliers(genes, groups=groups).empty
    genes.iloc[0] += 9 * genes.iloc[:100].std()
    assert list(ssnkit.outliers(genes, groups=groups).index) == ["S001"]


@pytest.mark.parametrize("in_a, in_b", [(7, 5), (11, 9), (6, 0)])
def test_labels_do_not_choose_among_samples_that_stray_together(in_a, in_b):
    rng, groups = np.random.default_rng(0), pd.Series(np.repeat(["A", "B"], 60))
    genes = pd.DataFrame(rng.normal(size=(120, 150)))
    genes.iloc[np.r_[:in_a, 60 : 60 + in_b]] += rng.normal(0, 4, 150)
    assert set(ssnkit.outliers(genes, groups=groups).index) == set(ssnkit.outliers(genes).index)


def test_patients_are_neither_outliers_nor_clusters():
    rng, patients = np.random.default_rng(0), pd.Series(np.repeat(range(16), np.tile([8, 8, 8, 3, 8, 2, 8, 4], 2)))
    genes = pd.DataFrame(1.5 * rng.normal(size=(16, 300))[patients] + rng.normal(size=(98, 300)))
    assert ssnkit.outliers(genes, blocks=patients).empty
    assert ssnkit.sample_clusters(genes, blocks=patients).nunique() == 1


def test_a_large_cohort_is_screened_against_some_of_its_samples(monkeypatch):
    monkeypatch.setattr(screening, "MOST_DISTANCES", 0)
    genes = spoil(datasets.simulate_rewiring(sizes=(400,), n_genes=50).genes, 3, 8)
    assert len(screening._Distances(genes, None).others) == 100
    assert sorted(ssnkit.outliers(genes).index) == ["S001", "S002", "S003"]


def test_a_library_with_few_reads_has_failed_whatever_it_looks_like(cohort):
    depths = np.r_[0.02, np.ones(69)][:, None]
    counts = pd.DataFrame(np.random.default_rng(0).poisson(100 * 2**cohort.genes * depths), *cohort.genes.axes)
    assert list(ssnkit.outliers(io.log_cpm(counts)).index) == ["S01"]


def test_the_rewiring_test_is_that_of_the_other_samples(cohort):
    genes, groups = spoil(cohort.genes, 3, 8), cohort.samples.group
    with pytest.warns(UserWarning, match="gross outliers.*S0[123]"):
        found = ssnkit.differential_edges(ssnkit.lioness(genes), groups, **AB)
    assert sorted(found.attrs["outliers"]) == ["S01", "S02", "S03"]
    assert_allclose(found.t, ssnkit.differential_edges(ssnkit.lioness(genes[3:]), groups, **AB).t)
    for options in ({"keep_outliers": True}, {"method": "limma"}):
        kept = ssnkit.differential_edges(ssnkit.lioness(genes), groups, **AB, **options)
        assert kept.attrs["outliers"] == [] and not np.allclose(kept.t, found.t)


@pytest.mark.parametrize("noise", [0, 0.01, 0.1])
def test_a_copy_is_refused_unless_it_shares_a_block(noise, cohort):
    genes, groups = cohort.genes.copy(), cohort.samples.group
    genes.loc["S17"] = genes.loc["S03"] + noise * np.random.default_rng(0).normal(size=120)
    with pytest.raises(ssnkit.InputError, match="S03 and S17"):
        ssnkit.differential_edges(ssnkit.lioness(genes), groups, **AB)
    patients = genes.index.to_series().replace("S17", "S03")
    assert ssnkit.differential_edges(ssnkit.lioness(genes), groups, **AB, blocks=patients).attrs["n_called"] == 2


def test_a_cerna_network_is_that_of_the_other_samples(cerna):
    genes, mirnas, options = cerna.genes, spoil(cerna.mirnas, 1, 10), {"n_draws": 5000}
    folds = {"selection": {"folds": np.arange(120) % 5}}
    with pytest.warns(UserWarning, match="gross outliers.*S001"):
        found = sponge.network(genes, mirnas, cerna.targets, **options, **folds)
    clean = sponge.network(genes[1:], mirnas[1:], cerna.targets, **options, selection={"folds": np.arange(1, 120) % 5})
    assert list(found.outliers) == ["S001"] and clean.n_edges > 20
    pd.testing.assert_frame_equal(found.edges, clean.edges)
    with pytest.warns(UserWarning, match="gross outliers"):
        assert_allclose(sponge.replicate(clean.edges, clean.regulators, genes, mirnas).mscor, clean.edges.mscor)
    for keeping in ({"keep_outliers": True}, {"method": "sponge"}):
        assert sponge.network(genes, mirnas, cerna.targets, **options, **keeping).outliers.empty
    with pytest.warns(UserWarning, match="can hide every edge: S001"):
        sponge.select_mirnas(genes, mirnas, cerna.targets)


def test_a_cerna_network_refuses_a_copy(cerna):
    genes = cerna.genes.copy()
    genes.iloc[5] = genes.iloc[0]
    with pytest.raises(ssnkit.InputError, match="S001 and S006"):
        sponge.network(genes, cerna.mirnas, cerna.targets)


@pytest.mark.parametrize("sizes", [(50, 30), (70, 8), (40, 30, 20)])
def test_clusters_are_found_unless_a_covariate_explains_them(sizes, random_table):
    genes, rng = random_table(sum(sizes), 100), np.random.default_rng(1)
    tissue = pd.Series(np.repeat(np.arange(len(sizes)), sizes), genes.index, name="tissue")
    genes += genes.std().to_numpy() * rng.normal(size=(len(sizes), 100))[tissue]
    expected = tissue.map(lambda code: f"cluster {code + 1}").tolist()
    assert ssnkit.sample_clusters(genes).tolist() == ssnkit.sample_clusters(genes[::-1]).tolist()[::-1] == expected
    assert ssnkit.sample_clusters(genes, covariates=tissue).nunique() == 1


def test_a_large_cohort_needs_no_table_of_samples_by_edges_or_events():
    cohort = datasets.simulate_rewiring(sizes=(2000, 2000), n_genes=200)
    nets, survival = ssnkit.lioness(cohort.genes), ssnkit.io.survival(cohort.samples)
    calls = (
        lambda: ssnkit.sample_influence(nets),
        lambda: ssnkit.principal_components(nets.random_edges()),
        lambda: ssnkit.outliers(cohort.genes),
        lambda: ssnkit.cox(cohort.genes, survival),
    )
    for call in calls:
        tracemalloc.start()
        try:
            call()
            assert tracemalloc.get_traced_memory()[1] < 250 * 2**20
        finally:
            tracemalloc.stop()
