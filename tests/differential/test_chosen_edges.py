"""Chosen edges, each group's correlation, and the weights behind the test."""

import numpy as np
import pandas as pd
import pytest

import ssnkit
from ssnkit import datasets
from ssnkit.differential.kinds import kinds
from ssnkit.normal import rank_scores

COHORT = datasets.simulate_rewiring(sizes=(40, 32), n_genes=24, n_pairs=2, cor=0.8, shift=1)
GENES, GROUPS = COHORT.genes, COHORT.samples.group
AGE = pd.Series(np.random.default_rng(0).normal(size=72) + (GROUPS == "A"), GROUPS.index, name="age")
PLACE = GROUPS.groupby(GROUPS).cumcount()
DESIGNS = {
    "plain": {},
    "covariate": {"covariates": AGE},
    "partly paired": {"blocks": PLACE.rename("pair"), "covariates": AGE},
    "patients": {"blocks": GROUPS.astype(str) + (PLACE // 2).astype(str)},
}


def edges_of(nets, **options):
    return ssnkit.differential_edges(nets, GROUPS, contrast=("A", "B"), **options)


@pytest.mark.parametrize("method", ["rewiring", "limma"])
@pytest.mark.parametrize("build", [ssnkit.lioness, ssnkit.sweet])
def test_chosen_edges_have_the_p_values_of_the_full_test(build, method):
    nets = build(GENES)
    full = edges_of(nets, method=method)
    own = full[(full.gene_a == "GENE03") | (full.gene_b == "GENE03")].reset_index(drop=True)
    chosen = edges_of(nets, method=method, pairs=nets.pairs_of("GENE03"))
    pd.testing.assert_frame_equal(chosen.drop(columns="p_adj"), own.drop(columns="p_adj"))
    assert chosen.attrs["n_tested"] == 23
    one = edges_of(nets, method=method, pairs=[tuple(own.iloc[4, [1, 0]]), tuple(own.iloc[4, :2])])
    assert one.p_adj.tolist() == one.p_value.tolist() == [pytest.approx(own.p_value[4])]


def test_odd_choices_of_edges():
    nets = ssnkit.lioness(GENES)
    assert edges_of(nets, pairs=nets.pairs_of([])).columns.equals(edges_of(nets).columns)
    assert len(edges_of(nets, pairs=nets.pairs_of(["GENE01", "GENE02"]), top=5)) == 5
    for pairs in [("GENE01", "GENE01")], [("GENE01", "nothing")]:
        with pytest.raises(ssnkit.InputError):
            edges_of(nets, pairs=pairs)
    bipartite = ssnkit.lioness(GENES.iloc[:, 3:], regulators=GENES.iloc[:, :3])
    assert [len(bipartite.pairs_of(gene)) for gene in ("GENE01", "GENE09")] == [21, 3]


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
@pytest.mark.parametrize("counted", [False, True])
def test_correlations_and_weights_agree_with_the_effect(design, counted):
    genes = GENES.copy()
    genes.iloc[0] -= 30
    if counted:
        counts = np.random.default_rng(1).poisson(50 * 2 ** (GENES - GENES.mean()))
        genes = pd.DataFrame(counts, *GENES.axes)
    nets = ssnkit.lioness(genes)
    edges = edges_of(nets, **design)
    assert (np.sign(edges.r_A - edges.r_B) == np.sign(edges.effect)).all()
    assert edges.kind.notna().all()
    weights = ssnkit.rewiring_weights(nets, GROUPS, contrast=("A", "B"), pairs=edges, **design)
    assert weights.index.equals(GENES.index.drop(edges.attrs["outliers"]))
    means = weights.drop_duplicates().groupby(GROUPS).mean()
    np.testing.assert_allclose(means.loc["A"] - means.loc["B"], edges.effect, atol=1e-10)


@pytest.mark.parametrize(
    "build", [ssnkit.lioness, ssnkit.bonobo, lambda genes: ssnkit.lioness(genes, network="spearman")]
)
def test_correlations_are_close_to_the_plain_ones(build):
    edges = edges_of(build(GENES))
    scores = GENES.groupby(GROUPS).transform(lambda gene: rank_scores(gene.to_numpy()[:, None])[:, 0])
    plain = ssnkit.group_correlations(GENES if build is ssnkit.lioness else scores, GROUPS, edges)
    np.testing.assert_allclose(edges[["r_A", "r_B"]], plain, atol=0.12)
    assert edges.kind[0] == "reversed"


def test_kinds():
    first, second = np.array([[0.8, 0.1], [-0.8, 0.1], [0.1, -0.8], [0.2, 0.6], [0.5, -0.6]]).T
    assert kinds(first, second).tolist() == ["gained", "gained", "lost", "lost", "reversed"]


def test_other_designs_and_networks_have_the_columns_that_make_sense():
    nets = ssnkit.lioness(GENES)
    three = ssnkit.differential_edges(nets, (PLACE % 3).map(dict(enumerate("xyz"))))
    assert three.columns[-3:].tolist() == ["r_x", "r_y", "r_z"]
    trend = ssnkit.differential_edges(nets, AGE)
    assert (np.sign(trend.r_high - trend.r_low) == np.sign(trend.effect)).all()
    assert "kind" not in edges_of(nets, method="limma")
    assert "kind" not in edges_of(ssnkit.lioness(GENES, network="partial"))


def test_weights_refuse_a_gene_paired_with_itself(random_table):
    genes = random_table(30, 5)
    groups = pd.Series(list("ab") * 15, genes.index)
    with pytest.raises(ssnkit.InputError, match="itself"):
        ssnkit.rewiring_weights(ssnkit.lioness(genes), groups, contrast=("a", "b"), pairs=[("g1", "g1")])
