import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit
from ssnkit import datasets
from ssnkit.differential import edge_permutations
from ssnkit.differential.design import make_design
from ssnkit.differential.scores import PermutationResult


def test_freedman_lane_matches_a_loop_over_permuted_residuals(from_r):
    by_name = sorted(from_r.genes.index, key=str)  # the order in which a design holds its samples
    nets, s = ssnkit.lioness(from_r.genes.loc[by_name]), from_r.samples.loc[by_name]
    options = {"contrast": ("a", "b"), "covariates": s.age, "blocks": s.batch}
    result = ssnkit.permutation_test(nets, s.two, **options, method="limma", n_permutations=30, seed=3)
    d0, s0 = (result.edges.attrs[name] for name in ("prior_df", "prior_variance"))
    reduced = np.column_stack([pd.get_dummies(s.batch), s.age]).astype(float)
    full, weights = np.column_stack([reduced, s.two == "a"]), nets.edges().to_numpy()
    left = weights - reduced @ np.linalg.lstsq(reduced, weights)[0]
    design, rng = make_design(s.index, s.two, **options), np.random.default_rng(3)
    squares = []
    for order in [np.arange(48), *(design.shuffle(rng) for _ in range(30))]:
        assert (s.batch.to_numpy()[order] == s.batch).all()
        slopes, rss = np.linalg.lstsq(full, left[np.argsort(order)])[:2]
        squares.append(slopes[-1] ** 2 / np.linalg.inv(full.T @ full)[-1, -1] * (d0 + 43) / (d0 * s0 + rss))
    squares, observed = np.array(squares), np.sort(squares[0])[::-1]
    assert_allclose(result.network_scores, squares.mean(axis=1))
    assert_allclose(result.gene_scores.g1, squares[:, :9].mean(axis=1))
    assert_allclose(result.edges.p_family, (squares.max(axis=1)[:, None] >= observed).mean(axis=0))
    ratios = (squares[:, :, None] >= observed).sum(axis=1).mean(axis=0) / np.arange(1, 46)
    assert_allclose(result.edges.fdr_permutation, np.minimum.accumulate(ratios[::-1])[::-1].clip(max=1), atol=0.01)


def test_a_hub_of_weak_edges_is_found_as_a_gene_but_makes_no_pathway():
    cohort = datasets.simulate_rewiring(sizes=(40, 40), n_genes=300, n_pairs=0, hub_size=100, cor=0.2)
    nets, names = ssnkit.lioness(cohort.genes), cohort.genes.columns
    result = ssnkit.permutation_test(nets, cohort.samples.group, contrast=("A", "B"), n_permutations=99)
    assert result.edges.attrs["n_called"] <= 2
    assert result.genes.index[0] == "GENE001" and result.genes.p_adj.iloc[0] < 0.05
    sets = result.gene_sets({"hub": names[:5], "rest": names[-20:], "tiny": names[:2], "unknown": ["x"] * 9})
    assert list(sets.index) == ["hub", "rest"] and sets.p_rewired["hub"] < 0.025 and sets.p_adj.min() > 0.05
    assert result.gene_sets({}).empty and "99 permutations" in repr(result)


def test_where_every_set_is_rewired_only_one_that_stands_out_is_called():
    rng, module = np.random.default_rng(0), np.arange(120) // 12
    cor = np.repeat([np.where(module == 0, 0.85, 0.5), np.where(module == 0, 0, 0.15)], 120, axis=0)
    genes = pd.DataFrame(
        cor**0.5 * rng.normal(size=(240, 10))[:, module] + (1 - cor) ** 0.5 * rng.normal(size=cor.shape)
    )
    groups = pd.Series(np.repeat(["A", "B"], 120))
    result = ssnkit.permutation_test(ssnkit.lioness(genes), groups, contrast=("A", "B"), n_permutations=39)
    sets = result.gene_sets({f"module {i}": np.flatnonzero(module == i) for i in range(10)})
    assert (sets.p_rewired < 0.05).all() and list(sets.index[sets.p_adj < 0.05]) == ["module 0"]
    random = result.gene_sets({str(i): rng.choice(120, 12, replace=False) for i in range(400)})
    assert (random.p_rewired < 0.05).all() and 0.01 < (random.p_value < 0.05).mean() < 0.08


def test_nineteen_permutations_can_reach_five_percent():
    assert PermutationResult(pd.DataFrame(), pd.DataFrame(), np.arange(20.0)[::-1], None).p_network == 0.05


def test_regulators_are_nodes_of_their_own(random_table):
    genes = random_table(20, 6)
    nets, groups = ssnkit.lioness(genes, regulators=genes.iloc[:, :2] ** 2), pd.Series(list("ab") * 10, genes.index)
    result = ssnkit.permutation_test(nets, groups, contrast=("a", "b"), n_permutations=5)
    squares = (result.edges.t**2).groupby(result.edges.gene_a).mean()
    assert result.genes.score["g1 (regulator)"] == pytest.approx(squares["g1"]) and len(result.genes) == 8


def test_the_budget_lowers_the_number_of_permutations(random_table):
    tables = [random_table(53, size) for size in (500, 10_000, 25_000)]
    assert [ssnkit.affordable_permutations(ssnkit.sweet(table)) for table in tables] == [1000, 39, 0]
    assert [ssnkit.affordable_permutations(ssnkit.lioness(table)) for table in tables] == [1000] * 3


@pytest.mark.filterwarnings("error")
def test_no_permutations_leave_the_edges_tested_and_all_else_empty():
    cohort = datasets.simulate_rewiring(n_genes=20)
    arguments = ssnkit.lioness(cohort.genes), cohort.samples.group
    result = ssnkit.permutation_test(*arguments, contrast=("A", "B"), n_permutations=0)
    pd.testing.assert_frame_equal(result.edges, ssnkit.differential_edges(*arguments, contrast=("A", "B")))
    assert result.genes.empty and result.gene_sets({"all": cohort.genes.columns}).empty
    assert np.isnan(result.p_network) and result.n_permutations == 0
    assert "only the edges" in repr(result)


def test_regrouping_counts_only_beyond_a_thousand_samples(random_table):
    def extra(n_samples):
        nets = ssnkit.lioness(random_table(n_samples, 20))
        return edge_permutations.work(nets, rebuilds=True) - edge_permutations.work(nets, rebuilds=False)

    assert extra(50) == extra(1000) == 0 < extra(1500) == extra(2000) / 2
