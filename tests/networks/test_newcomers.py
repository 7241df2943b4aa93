"""New samples beside a cohort, and clusters of a cohort's networks."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import ssnkit


def test_a_new_sample_gets_its_lioness_weights_in_the_larger_cohort(random_table):
    genes = random_table(25, 8)
    cohort, new = genes[:22], genes[22:]
    found = ssnkit.against_cohort(new.iloc[:, ::-1], cohort)
    own = ssnkit.lioness(cohort).strength()
    for name in new.index:
        larger = ssnkit.lioness(pd.concat([cohort, new.loc[[name]]]))
        change = larger.edges().loc[name] - cohort.corr().to_numpy()[np.triu_indices(8, 1)]
        assert found.deviation[name] == pytest.approx(np.sqrt((change**2).mean()))
        assert_allclose(found.loc[name, own.columns], 100 * (own < larger.strength().loc[name]).mean())


def test_samples_of_the_same_kind_reach_any_percentile(random_table):
    tables = (random_table(31, 20, seed=seed) for seed in range(150))
    found = pd.concat(ssnkit.against_cohort(table[:1], table[1:]) for table in tables)
    for column in ("percentile", "g0"):
        assert stats.kstest(found[column] / 100, "uniform").pvalue > 0.01


def test_clusters_follow_the_strengths_and_are_never_tiny():
    rng = np.random.default_rng(0)
    kinds = np.repeat([0, 1, 2], [30, 20, 10])
    strength = pd.DataFrame(3 * rng.normal(size=(3, 40))[kinds] + rng.normal(size=(60, 40)))
    found = ssnkit.network_clusters(strength)
    assert found.tolist() == [f"cluster {kind + 1}" for kind in kinds] and found.attrs["silhouette"] > 0.4
    assert found.equals(ssnkit.network_clusters(strength.iloc[::-1]).iloc[::-1])
    noise = ssnkit.lioness(ssnkit.datasets.simulated_rewiring().genes).strength()
    assert ssnkit.network_clusters(noise).value_counts().min() >= 5
