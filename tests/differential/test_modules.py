"""Modules, and the permutations that never visit an edge."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit
from ssnkit import datasets
from ssnkit.differential import gram
from ssnkit.differential.coexpression import leading_sets
from ssnkit.evaluation.nuisances import DESIGNS, untidy

AB = ("A", "B")


def modular(couplings=(0.3, 0.3), loosening=1.0, n=60):
    rng, groups = np.random.default_rng(0), pd.Series(np.repeat(AB, n))
    factors, r = rng.normal(size=(2 * n, 4)), np.repeat(couplings, n)
    factors[:, 1] = r * factors[:, 0] + np.sqrt(1 - r * r) * factors[:, 1]
    factors[n:, 3] *= loosening
    return pd.DataFrame(np.repeat(factors, 20, axis=1) + rng.normal(size=(2 * n, 80))).add_prefix("G"), groups


@pytest.mark.filterwarnings("ignore::ssnkit.notes.InputNote")
@pytest.mark.parametrize("n_genes", [12, 120])
@pytest.mark.parametrize("design", DESIGNS)
def test_gene_scores_match_a_loop_over_edges(design, n_genes, random_table):
    cohort = untidy(random_table(40, n_genes), design=design, nuisances=["covariates"])
    test = ssnkit.permutation_test(ssnkit.lioness(cohort.genes), cohort.outcome, n_permutations=0, **cohort.design).test
    regrouping = gram.Regrouping(test.rewiring)
    for order in (None, test.design.shuffle(np.random.default_rng(0))):
        x, tested = regrouping.arranged(order)
        expected = [
            np.mean([(tested.T @ (own * other)) ** 2 for other in np.delete(x.T, i, 0)]) for i, own in enumerate(x.T)
        ]
        assert_allclose(gram.gene_scores(x, tested), expected, rtol=1e-3)


def test_for_two_groups_a_score_is_the_squared_difference_of_correlations():
    genes, groups = modular((0.8, -0.2))
    result = ssnkit.permutation_test(ssnkit.lioness(genes), groups, contrast=AB, n_permutations=19)
    first, second = (result.test.rewiring.tables[0].iloc[rows].corr() for rows in result.test.rewiring.members)
    expected = ((first - second) ** 2).sum() / 79 / (2 / 59)
    assert_allclose(result.gene_scores.iloc[0], expected / (1 + 0.6 / 60), rtol=1e-4)


def test_only_the_edges_stay_under_the_budget(monkeypatch):
    genes, groups = modular()
    arguments = ssnkit.lioness(genes), groups
    full = ssnkit.permutation_test(*arguments, contrast=AB, n_permutations=50)
    monkeypatch.setattr("ssnkit.differential.permutation.WORK_BUDGET", 1)
    poor = ssnkit.permutation_test(*arguments, contrast=AB, n_permutations=50, executor=ThreadPoolExecutor(1))
    assert poor.edges.p_family.isna().all() and full.edges.p_family.notna().all()
    pd.testing.assert_frame_equal(poor.genes, full.genes, check_exact=True)
    asked = ssnkit.permutation_test(*arguments, contrast=AB, n_permutations=50, n_edge_permutations=19)
    assert asked.edges.attrs["n_permutations"] == 19 and asked.edges.p_family.min() >= 1 / 20


def test_sets_name_their_leading_genes_and_their_twins():
    cohort = datasets.simulate_rewiring(sizes=(40, 40), n_genes=40, n_pairs=0, hub_size=8)
    result = ssnkit.permutation_test(ssnkit.lioness(cohort.genes), cohort.samples.group, contrast=AB, n_permutations=39)
    names = cohort.genes.columns
    sets = result.gene_sets({"hub": names[:9], "hub and one": names[:10], "half": names[5:20], "rest": names[25:]})
    best, twin = sets.index[:2]
    assert sets.same_as.to_dict() == {best: "", twin: best, "half": "", "rest": ""}
    assert sets.leading_genes["hub"].split(", ") == [gene for gene in result.genes.index if gene in names[:9]]


def test_a_changed_coupling_and_a_loosened_module_are_told_apart():
    genes, groups = modular((0.7, -0.5), loosening=0.4)
    found = ssnkit.rewired_modules(genes, groups, contrast=AB)
    first, second, _, loose = found.members[["G0", "G20", "G40", "G60"]]
    assert found.members[genes.columns].tolist() == np.repeat([first, second, _, loose], 20).tolist()
    assert list(found.modules.index[found.modules.p_adj < 0.01]) == [loose]
    (best,) = found.pairs[found.pairs.p_adj < 0.01].itertuples()
    assert {best.module_a, best.module_b} == {first, second} and best.kind == "reversed"
    by_group = found.scores[best.module_a, best.module_b].groupby(groups).mean()
    assert_allclose(by_group, [best.r_A, best.r_B], atol=0.05)
    cor = genes.iloc[60:, 60:].corr().to_numpy()
    assert found.modules.cohesion_B[loose] == pytest.approx(cor[np.triu_indices(20, 1)].mean(), abs=0.01)
    assert found.map_edges().coupling.tolist().count("differs") >= 1


@pytest.mark.filterwarnings("ignore::ssnkit.notes.InputNote")
@pytest.mark.parametrize("design", DESIGNS)
def test_modules_take_every_design_in_any_order(design):
    cohort = untidy(modular()[0], design=design, nuisances=["covariates", "shift", "failed libraries"])
    found, turned = (
        ssnkit.rewired_modules(genes, cohort.outcome, n_permutations=39, **cohort.design)
        for genes in (cohort.genes, cohort.genes.iloc[::-1, ::-1])
    )
    assert len(found.modules) == 4 and found.pairs.p_adj.min() > 0.01 and len(found.pairs.attrs["outliers"]) == 3
    pd.testing.assert_frame_equal(found.modules, turned.modules, atol=1e-4)
    assert_allclose(found.pairs.p_value, turned.pairs.p_value, rtol=1e-6)


def test_parts_of_one_module_are_joined_unless_their_number_is_given():
    genes, groups = modular((0.99, 0.99))
    assert len(ssnkit.rewired_modules(genes, groups, contrast=AB, n_permutations=1).modules) == 3
    assert len(ssnkit.rewired_modules(genes, groups, contrast=AB, n_permutations=1, n_modules=5).modules) == 5
    with pytest.raises(ssnkit.InputError, match="cannot form 41 modules"):
        ssnkit.rewired_modules(genes, groups, contrast=AB, n_modules=41)


def test_the_sets_of_a_module_match_enrichment():
    members = pd.Series(np.repeat(["M1", "M2"], 30), [f"G{i}" for i in range(60)])
    sets = {"first": members.index[:12], "mixed": members.index[25:40], "tiny": ["G0"]}
    found = leading_sets(members, sets).query("module == 'M1'")
    assert_allclose(found.p_value, ssnkit.enrichment(members.index[:30], members.index, sets).p_value)
    assert leading_sets(members, {}).empty
