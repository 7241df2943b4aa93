import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import ssnkit
from ssnkit import datasets
from ssnkit.differential.edges import EdgeTest
from ssnkit.networks.base import SampleNetworks

AB = {"contrast": ("A", "B")}


@pytest.fixture(scope="module")
def cohort():
    return datasets.simulate_rewiring(sizes=(40, 25), n_genes=40, n_pairs=3, cor=0.8, module_cor=0.4)


def all_edges(genes, groups, **options):
    table = ssnkit.differential_edges(ssnkit.lioness(genes), groups, **AB, **options)
    return table.set_index(table[["gene_a", "gene_b"]].apply(lambda ends: "".join(sorted(ends)), axis=1)).sort_index()


def test_for_skewed_genes_the_effect_is_a_difference_of_fishers_z_of_normal_scores(cohort):
    def z(part):
        n = len(part)
        r = np.corrcoef(stats.norm.ppf((part.iloc[:, :2].rank() - 3 / 8) / (n + 1 / 4)).T)[0, 1]
        return np.arctanh((1 - 1 / 25) * r * (1 + 0.4 * np.log(n) / n * np.sqrt(1 - r * r)))

    found = all_edges(np.exp(4 * cohort.genes), cohort.samples.group).loc["GENE01GENE02"]
    assert found.effect == pytest.approx(z(cohort.genes.iloc[:40]) - z(cohort.genes.iloc[40:]), rel=2e-3)


def test_for_normal_genes_the_test_is_close_to_fishers(cohort):
    first, second = (
        np.arctanh(part.corr().to_numpy()[np.triu_indices(40, 1)]) for part in (cohort.genes[:40], cohort.genes[40:])
    )
    found = all_edges(cohort.genes, cohort.samples.group)
    assert_allclose(found.effect, first - second, atol=0.06)
    assert_allclose(found.t, (first - second) / np.sqrt(1 / 37 + 1 / 22), rtol=0.05, atol=0.25)


def test_no_shift_or_scale_within_a_group_matters_and_a_monotone_change_hardly_does(cohort):
    changed, expected = cohort.genes.copy(), all_edges(cohort.genes, cohort.samples.group).t
    changed.iloc[40:] = 3 * changed.iloc[40:] - 20
    assert_allclose(all_edges(changed, cohort.samples.group).t, expected)
    changed.iloc[40:] = np.exp(changed.iloc[40:])
    assert np.corrcoef(all_edges(changed, cohort.samples.group).t, expected)[0, 1] > 0.95


def test_order_does_not_matter_even_with_ties(cohort):
    genes = cohort.genes.round()
    assert_allclose(all_edges(genes.iloc[::-1, ::-1], cohort.samples.group).t, all_edges(genes, cohort.samples.group).t)


def test_a_gene_that_is_silent_in_one_group_is_named_and_not_called(cohort):
    genes = cohort.genes.copy()
    genes.iloc[40:, -2:] = 0
    genes.iloc[:40, -1] = genes.iloc[:40, -2]
    with pytest.warns(UserWarning, match="Constant within a group.*GENE39, GENE40"):
        found = all_edges(genes, cohort.samples.group)
    assert np.isfinite(found.t).all() and found.p_adj["GENE39GENE40"] > 0.05


def test_matrix_products_match_explicit_weights(random_table):
    genes, rng = random_table(45, 270), np.random.default_rng(0)
    groups, age = (pd.Series(values, index=genes.index) for values in (list("abc") * 15, rng.normal(size=45)))
    data = EdgeTest(
        ssnkit.lioness(genes),
        groups,
        contrast=None,
        covariates=age,
        blocks=None,
        method="rewiring",
        keep_outliers=False,
        seed=0,
    ).data
    for tile in data.nets.layout.tiles:
        for fast, slow in zip(
            data.moments(tile), SampleNetworks.moments(data.nets, tile, data.design.basis), strict=True
        ):
            assert_allclose(fast, slow, atol=1e-8)


def test_a_batch_in_one_group_is_not_rewiring_once_adjusted_for():
    cohort = datasets.simulate_rewiring(sizes=(40, 40), n_genes=20, n_pairs=0)
    batch = pd.Series(np.arange(80) < 20, index=cohort.genes.index, name="batch")
    genes = cohort.genes.add(8 * batch, axis=0)
    assert (all_edges(genes, cohort.samples.group).p_adj < 0.05).sum() > 20
    assert (all_edges(genes, cohort.samples.group, covariates=batch).p_adj < 0.05).sum() == 0


def test_a_covariates_slope_may_scale_with_the_group():
    cohort, rng = datasets.simulate_rewiring(sizes=(90, 30), n_genes=40, n_pairs=0), np.random.default_rng(0)
    age = pd.Series(rng.normal(size=120), index=cohort.genes.index, name="age")
    genes = cohort.genes + np.outer(age, 2 * rng.normal(size=40))
    scaled = genes.mul(np.where(cohort.samples.group == "A", 3, 1), axis=0)
    assert_allclose(*(all_edges(table, cohort.samples.group, covariates=age).t for table in (genes, scaled)))


def test_expression_that_follows_a_skewed_outcome_is_not_rewiring():
    rng = np.random.default_rng(0)
    genes, dose = pd.DataFrame(rng.normal(size=(200, 30))), pd.Series(rng.lognormal(size=200))
    shifted = genes + np.outer(dose, rng.normal(size=30))
    found = (ssnkit.differential_edges(ssnkit.lioness(table), dose, keep_outliers=True) for table in (genes, shifted))
    assert_allclose(*(edges.t for edges in found))


def test_numbered_groups_are_not_taken_for_a_trend(cohort):
    with pytest.raises(ssnkit.InputError, match=r"contrast=\(1, 0\)"):
        ssnkit.differential_edges(ssnkit.lioness(cohort.genes), (cohort.samples.group == "A") * 1)


def test_small_groups_are_named(cohort):
    with pytest.raises(ssnkit.InputError, match="fewer than 6 samples: B"):
        all_edges(cohort.genes.iloc[:44], cohort.samples.group)


@pytest.mark.parametrize("build", [ssnkit.sweet, ssnkit.bonobo, lambda g: ssnkit.ssn(g, reference=g.iloc[:40])])
def test_other_methods_find_the_planted_edges_with_their_sign(build, cohort):
    found = ssnkit.differential_edges(build(cohort.genes), cohort.samples.group, **AB, top=3)
    assert set(found.gene_a) == set(cohort.truth.gene_a) and (found.effect > 0).all() and (found.p_adj < 0.05).all()


def test_influence_finds_an_outlier(cohort):
    genes = cohort.genes.copy()
    genes.loc["S07"] += 12 * genes.std()
    nets = ssnkit.lioness(genes)
    influence = ssnkit.sample_influence(nets)
    assert influence.index[0] == "S07" and influence.mean() == pytest.approx(1)
    found = ssnkit.edge_influence(nets, [("GENE10", "GENE30")]).iloc[0]
    assert found.top_sample == "S07" and found.rests_on_one_sample
    assert not ssnkit.edge_influence(ssnkit.lioness(cohort.genes), cohort.truth).rests_on_one_sample.any()


def test_correlations_by_group_match_pandas(cohort):
    by_group = cohort.genes.groupby(cohort.samples.group).corr()
    difference = ssnkit.correlation_difference(cohort.genes, cohort.samples.group, **AB)
    assert_allclose(difference, (by_group.loc["A"] - by_group.loc["B"]).stack()[difference.index], atol=1e-12)
    found = ssnkit.group_correlations(cohort.genes, cohort.samples.group, cohort.truth)
    assert found.loc[0, "B"] == pytest.approx(by_group.loc["B"].iloc[0, 1])


def test_preselection_calls_edges_under_shuffled_labels():
    cohort = datasets.simulate_rewiring(n_genes=100, n_pairs=0)
    nets, groups = ssnkit.lioness(cohort.genes), cohort.samples.group
    assert (ssnkit.preselected_edges(nets, groups, **AB).difference.abs() > 0.5).all()
    assert np.median(ssnkit.shuffled_calls(nets, groups, **AB, n_shuffles=10)) > 50
    assert ssnkit.preselected_edges(nets, groups, **AB, min_difference=1.9).empty
