import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import ssnkit
from ssnkit.networks.base import SampleNetworks


def naive_lioness(genes, name):
    return len(genes) * genes.corr() - (len(genes) - 1) * genes.drop(name).corr()


def naive_ssn(genes, name):
    return pd.concat([genes.iloc[::2] + 0.5, genes.loc[[name]]]).corr() - genes.iloc[::2].corr()


def naive_sweet(genes, name):
    likeness = (genes.T.corr().sum() - 1) / (len(genes) - 1)
    weight = (likeness[name] - likeness.min() + 0.01) / (likeness.max() - likeness.min() + 0.01)
    return genes.corr() + 0.1 * len(genes) * weight * (pd.concat([genes, genes.loc[[name]]]).corr() - genes.corr())


def naive_bonobo(genes, name):
    rest, own, n = genes.drop(name).cov(), genes.loc[name] - genes.mean(), len(genes)
    deltas = {q: 1 / (3 + 2 * genes.drop(q).std().mean() / genes.drop(q).var().var(ddof=0)) for q in genes.index}
    too_small = any(delta / (1 - delta) <= n / (n - 1) / (n - 2) for delta in deltas.values())
    delta = (2 * n - 1) / (n * n - n + 1) if too_small else deltas[name]
    posterior = delta * np.outer(own, own) + (1 - delta) * rest
    return posterior / np.sqrt(np.outer(np.diag(posterior), np.diag(posterior)))


METHODS = {
    "lioness": (ssnkit.lioness, naive_lioness),
    "ssn": (lambda genes: ssnkit.ssn(genes, reference=genes.iloc[::2, ::-1] + 0.5), naive_ssn),
    "sweet": (ssnkit.sweet, naive_sweet),
    "bonobo": (ssnkit.bonobo, naive_bonobo),
}


@pytest.mark.filterwarnings("ignore:With δ")
@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=8, deadline=None, derandomize=True)
@given(n=st.integers(8, 25), n_genes=st.integers(3, 9), seed=st.integers(0, 99))
def test_every_view_matches_a_refit(method, random_table, n, n_genes, seed):
    genes, (fast, naive) = random_table(n, n_genes, seed), METHODS[method]
    nets, expected = fast(genes), np.array([naive(genes, name) for name in genes.index])
    a, b = np.triu_indices(n_genes, 1)
    assert_allclose([matrix for _, matrix in nets.items()], expected, atol=1e-9)
    assert_allclose(nets.edges(), expected[:, a, b], atol=1e-9)
    assert list(nets.edges().columns) == list(zip(genes.columns[a], genes.columns[b], strict=True))
    assert_allclose(nets.strength(), expected.sum(axis=2) - np.einsum("qii->qi", expected), atol=1e-9)


@pytest.mark.parametrize("method", METHODS)
def test_matrix_products_match_explicit_weights(method, random_table):
    nets = METHODS[method][0](random_table(20, 300))
    nets = nets.select(nets.samples[:2:-1])
    basis = np.linalg.qr(np.column_stack([np.ones(17), np.random.default_rng(0).normal(size=(17, 2))]))[0]
    for tile in nets.layout.tiles:
        for fast, slow in zip(nets.moments(tile, basis), SampleNetworks.moments(nets, tile, basis), strict=True):
            assert_allclose(fast, slow, atol=1e-9)


def test_many_samples_cost_no_digits(random_table):
    nets = ssnkit.lioness(random_table(20_000, 4))
    squares = nets.moments(nets.layout.tiles[0], np.ones((20_000, 1)))[1]
    assert_allclose(squares, (nets.edges() ** 2).sum(), rtol=1e-10)


def test_genes_whose_variance_is_nearly_all_one_samples(random_table):
    genes = random_table(30, 4)
    genes.iloc[0, :2] = 3e4
    nets, expected = ssnkit.lioness(genes), np.array([naive_lioness(genes, name) for name in genes.index])
    squares = nets.moments(nets.layout.tiles[0], np.ones((30, 1)))[1]
    assert_allclose(squares, (expected**2).sum(axis=0)[np.triu_indices(4, 1)], rtol=1e-5)


@pytest.mark.parametrize("n_genes", [2, 256, 257, 513])
def test_tiles_cover_each_edge_once(n_genes, random_table):
    layout = ssnkit.lioness(random_table(5, n_genes)).layout
    a, b = np.hstack([tile.pairs() for tile in layout.tiles])
    assert np.array_equal(np.sort(a * n_genes + b), np.flatnonzero(~np.tri(n_genes, dtype=bool)))


def test_bipartite_pearson_matches_the_joined_table(random_table):
    genes, mirnas = random_table(15, 5), random_table(15, 3, 1, "m")
    nets, joined = ssnkit.lioness(genes, regulators=mirnas.iloc[::-1]), ssnkit.lioness(genes.join(mirnas))
    expected = joined.sample("s3").loc[mirnas.columns, genes.columns]
    assert_allclose(nets.sample("s3"), expected, atol=1e-10)
    assert_allclose(nets.edges().loc["s3"], expected.stack(), atol=1e-10)
    assert_allclose(nets.strength().loc["s3"], expected.sum(), atol=1e-10)
    assert_allclose(nets.strength(of="regulators").loc["s3"], expected.sum(axis=1), atol=1e-10)


@pytest.mark.parametrize("network", ["pearson", "spearman"])
def test_asking_for_some_samples_keeps_the_background(network, random_table):
    genes = random_table(12, 4)
    some, everyone = (ssnkit.lioness(genes, network=network, samples=names) for names in (["s7", "s2"], None))
    assert_allclose(some.edges(), everyone.edges().loc[["s7", "s2"]])
    assert_allclose(some.strength(), everyone.strength().loc[["s7", "s2"]])
    assert_allclose(some.sample("s2"), everyone.sample("s2"))


def test_edge_scores_follow_their_definitions(random_table):
    genes = random_table(20, 5)
    nets = ssnkit.sweet(genes)
    weights = nets.edges().to_numpy()
    assert_allclose(nets.select(["s1"]).scores("s1"), (nets.sample("s1") - weights.mean()) / weights.std())
    nets = ssnkit.ssn(genes.iloc[15:], reference=genes.iloc[:15])
    r = genes.iloc[:15].corr().iloc[0, 1]
    assert nets.scores("s16").iloc[0, 1] == pytest.approx(nets.sample("s16").iloc[0, 1] * 14 / (1 - r * r))
    nets = ssnkit.bonobo(genes, delta=0.1)
    r = nets.sample("s1").iloc[0, 1]
    assert nets.scores("s1").iloc[0, 1] == pytest.approx(r / np.sqrt((11 * r * r + 9) / 70))
    with pytest.raises(ssnkit.InputError, match="no edge scores"):
        ssnkit.lioness(genes).scores("s1")


def test_bonobo_on_scaled_genes_still_points_towards_each_sample(random_table):
    genes = random_table(40, 8)
    with pytest.warns(UserWarning, match="too alike"):
        weights = ssnkit.bonobo(genes / genes.std()).edges()
    assert weights.corrwith(ssnkit.lioness(genes).edges()).min() > 0.9
    with pytest.warns(UserWarning, match="Pass a delta above 0.026"):
        ssnkit.bonobo(genes, delta=0.01)
    with pytest.raises(ssnkit.InputError, match="more samples"):
        ssnkit.bonobo(genes[:5] / genes[:5].std())


def test_a_table_that_cannot_fit_is_refused(random_table):
    with pytest.raises(ssnkit.InputError, match=r"199,990,000 edges.*GiB.*differential_edges"):
        ssnkit.lioness(random_table(10, 20_000)).edges()
