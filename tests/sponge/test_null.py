import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import ssnkit
from ssnkit import sponge
from ssnkit.sponge import variates
from ssnkit.sponge.null import CELLS, cell_of


def mscor_of(covariances):
    """cor − pcor of the first two variables of each matrix, by its definition."""

    def correlation(matrices):
        return matrices[:, 0, 1] / np.sqrt(matrices[:, 0, 0] * matrices[:, 1, 1])

    return correlation(covariances) + correlation(np.linalg.inv(covariances))


def simulated_mscor(covariances, *, n_samples, n_cohorts, seed=0):
    """Draw whole cohorts from the matrices in turn."""
    factors = np.linalg.cholesky(covariances)[np.arange(n_cohorts) % len(covariances)]
    values = factors @ np.random.default_rng(seed).normal(size=(*factors.shape[:2], n_samples))
    values -= values.mean(axis=2, keepdims=True)
    return mscor_of(values @ values.mT)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(m=st.integers(1, 30), cor=st.floats(-0.98, 0.98))
def test_sampled_matrices_have_zero_mscor(m, cor):
    matrices = sponge.null_covariances(n_mirnas=m, cor=cor, n_matrices=20)
    assert np.linalg.eigvalsh(matrices).min() > 0
    assert_allclose(matrices[:, 0, 1] / np.sqrt(matrices[:, 0, 0] * matrices[:, 1, 1]), cor, atol=1e-12)
    assert_allclose(mscor_of(matrices), 0, atol=1e-7)


@pytest.mark.parametrize("m, n", [(1, 4), (1, 40), (2, 12), (3, 6), (4, 15), (9, 60)])
def test_exact_draws_follow_simulated_cohorts(m, n):
    loadings = np.random.default_rng(m).normal(size=(3, m + 2, m + 4))
    matrices = loadings @ loadings.mT
    exact = sponge.null_mscor(matrices, n_samples=n, n_draws=100_000)
    assert stats.ks_2samp(exact, simulated_mscor(matrices, n_samples=n, n_cohorts=30_000)).pvalue > 1e-3


@pytest.mark.parametrize("df", [None, 1, 2, 3, 6, 40, 363, 100_000])
def test_variates_follow_their_distributions_into_the_tails(df):
    rng, values = np.random.default_rng(df or 0), np.empty(10**6, dtype=np.float32)
    variates.fill_normal(rng, values)
    if df:
        variates.to_chi(rng, df, values)
    shares = np.array([0, 1e-4, 1e-3, 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 0.999, 0.9999, 1])
    counts = np.histogram(values, (stats.chi(df) if df else stats.norm).ppf(shares))[0]
    assert stats.chisquare(counts, np.diff(shares) * 10**6).pvalue > 1e-3


def test_cells():
    cells = cell_of(np.array([1, 3, 8, 30]), np.array([0.1, 0.25, -0.651, 0.99]))
    assert [CELLS[cell] for cell in cells] == [(1, 0.2), (3, 0.2), (8, 0.7), (8, 0.9)]


def test_p_values_match_counting_and_scipy():
    rng, null = np.random.default_rng(0), sponge.null_model(n_samples=80, n_draws=999)
    pairs = pd.DataFrame({"n_mirnas": rng.integers(1, 3, 300), "cor": rng.choice([0.3, 0.6], 300), "se": 0.05})
    pairs = pairs.assign(mscor=rng.normal(0.1, 0.1, 300), p_shared=rng.random(300) ** 8)
    counted = np.array([(1 + (null[m, cor] >= x).sum()) / 1000 for m, cor, _, x, _ in pairs.itertuples(index=False)])
    assert "4 of 64 cells" in repr(null)
    published = sponge.p_values(pairs, null, method="sponge")
    assert_allclose(published.p_value, counted)
    assert_allclose(
        published.p_adj, published.groupby(["n_mirnas", "cor"]).p_value.transform(stats.false_discovery_control)
    )


def test_the_two_stages_match_a_loop_over_levels(cerna):
    pairs = sponge.interactions(
        cerna.genes, cerna.mirnas, sponge.select_mirnas(cerna.genes, cerna.mirnas, cerna.targets)
    )
    found = sponge.p_values(pairs)
    rates = {t: 2 * t * (found.p_shared <= t).sum() / (found.p_value <= t).sum() for t in found.p_value}
    expected = [min(1, *(rate for t, rate in rates.items() if t >= p)) for p in found.p_value]
    assert_allclose(found.p_adj, expected, rtol=0.01)
    assert (found.p_value >= found.p_shared).all() and found.p_value.min() < 1e-9  # no floor from a number of draws
    with pytest.raises(ssnkit.InputError, match="needs a null_model"):
        sponge.p_values(pairs, method="sponge")


def test_for_one_weak_mirna_the_own_test_is_that_of_the_weaker_link():
    rng = np.random.default_rng(0)
    sources = np.linalg.qr(ssnkit.columns.centred(rng.normal(size=(4000, 3))))[0]
    genes = pd.DataFrame(sources[:, :2] - sources[:, 2:] * [0.04, 0.05])
    regulators = pd.DataFrame({"gene": [0, 1], "mirna": 0})
    pair = pd.DataFrame({"gene_a": [0], "gene_b": [1]})
    found = sponge.replicate(pair, regulators, genes, pd.DataFrame(sources[:, 2])).iloc[0]
    assert stats.norm.isf(found.p_value) == pytest.approx(0.04 * np.sqrt(4000), rel=0.05)
    assert found.mscor / found.se < 2  # Sobel's test


def test_bad_matrices_are_refused():
    with pytest.raises(ssnkit.InputError, match="positive definite"):
        sponge.null_mscor(np.ones((3, 3)), n_samples=20, n_draws=5)
    with pytest.raises(ssnkit.InputError, match=r"\(2, 0.5\)"):
        sponge.null_model(n_samples=20, covariances={})[2, 0.5]
