import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit
from ssnkit import io, reads
from ssnkit.evaluation.trials import recovered

AB, N = {"contrast": ("A", "B")}, 250
GROUPS = pd.Series(np.repeat(["A", "B"], N))


def counted(*, depth=1.0, fold=1.0, spread=1.0, n_genes=100):
    """Modules that are alike in both groups, but measured worse in B. Only genes 0 and 1 are rewired."""
    rng = np.random.default_rng(0)
    latent = 0.8 * rng.normal(size=(2 * N, 4))[:, np.arange(n_genes) % 4] + 0.6 * rng.normal(size=(2 * N, n_genes))
    latent[:, :2] = rng.normal(size=(2 * N, 2))
    latent[:, 1] = np.repeat([0.6, -0.6], N) * latent[:, 0] + 0.8 * latent[:, 1]
    latent[N:] *= spread
    means = np.c_[np.r_[500, 500, rng.lognormal(3, 0.7, n_genes - 2)] * np.exp(0.5 * latent), np.full(2 * N, 1e7)]
    means[N:] *= depth
    means[N:, 2:30] *= fold
    return pd.DataFrame(rng.poisson(means))


def called(genes, outcome=GROUPS, **design):
    return ssnkit.differential_edges(ssnkit.lioness(genes.iloc[:, :100]), outcome, fdr=0.05, **(design or AB))


@pytest.mark.parametrize("worse", [{"depth": 0.15}, {"fold": 0.1}, {"spread": 0.4}])
def test_counting_noise_is_matched_or_else_marked(worse):
    counts = counted(**worse)
    genes = io.log_cpm(counts, min_count=0)
    for known in (genes, counts):
        edges = called(known)
        assert recovered(edges[:1], [(0, 1)]) == (0, 1) and len(edges) <= 2 and "lost_reads" not in edges
    edges = called(pd.DataFrame(genes.to_numpy()))
    assert len(edges) > 100 and edges.lost_reads[1:].mean() > 0.9 and not edges.lost_reads[0]


def test_depth_may_follow_a_continuous_outcome():
    rng, dose = np.random.default_rng(1), pd.Series(np.linspace(0, 1, 2 * N))
    genes = io.log_cpm(pd.DataFrame(rng.binomial(counted(), 0.1 ** dose.to_numpy()[:, None])), min_count=0)
    assert len(called(genes, dose, contrast=None)) <= 2 < 100 < len(called(genes + 1e3, dose, contrast=None))


def test_one_gene_that_floods_some_libraries_makes_no_others_correlate():
    rng = np.random.default_rng(0)
    means = 200 * rng.lognormal(sigma=0.4, size=(2 * N, 300))
    means[N:, -1] = 3e4 * rng.lognormal(size=N)
    genes = io.log_cpm(pd.DataFrame(rng.poisson(means)))
    assert len(called(genes)) == 0 < len(called(pd.DataFrame(genes.to_numpy())))


def test_thinning_follows_names_and_not_order():
    genes = io.log_cpm(counted(depth=0.3)).iloc[:, :20]
    forward, backward = (
        ssnkit.differential_edges(ssnkit.lioness(g), GROUPS, **AB) for g in (genes, genes.iloc[::-1, ::-1])
    )
    assert_allclose(forward.t, backward.t)


def test_library_sizes_survive_selection_and_saving_but_not_scaling(tmp_path):
    counts = counted().rename(columns=str)
    io.log_cpm(counts).to_parquet(tmp_path / "genes.parquet")
    genes = ssnkit.most_variable(pd.read_parquet(tmp_path / "genes.parquet").iloc[::-2], 5)
    assert_allclose(reads.counts_of(genes)[0], counts.loc[genes.index, genes.columns], atol=1e-6)
    for changed in (genes - genes.mean(), genes * np.log(2), genes.rename("x{}".format)):
        assert reads.counts_of(changed) is None


def test_rounded_logarithms_are_not_counts(random_table):
    assert reads.counts_of(counted()) is not None and reads.counts_of((random_table(40, 20) + 30).round()) is None


def test_raw_counts_may_vary_more_in_depth_in_one_group():
    rng = np.random.default_rng(0)
    depths = rng.lognormal(sigma=np.repeat([0.1, 0.5], N))[:, None]
    samples = pd.MultiIndex.from_arrays([GROUPS, range(2 * N)])
    counts = pd.DataFrame(rng.poisson(depths * rng.lognormal(4, 1, 100) * rng.gamma(10, 0.1, (2 * N, 100))), samples)
    edges = called(counts, GROUPS.set_axis(samples))
    assert len(edges) == 0 and edges.attrs["outliers"] == []
