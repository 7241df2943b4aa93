import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from ssnkit import normal
from ssnkit.columns import centred, residuals, span, unit


def misfits(values):
    return normal.misfit(normal.departures(centred(values), normal.normal_scores(values)))


@pytest.mark.parametrize("n", [8, 30, 300])
def test_the_misfit_of_normal_values_is_as_expected(n):
    found = misfits(np.random.default_rng(0).normal(size=(n, 4000)))
    assert_allclose([found.mean(), np.quantile(found, 0.99)], normal.normal_misfit(n), rtol=0.1)


def test_normal_values_keep_their_spacing_and_skewed_ones_do_not():
    values = np.random.default_rng(0).normal(size=(30, 500))
    assert normal.normality(misfits(values), 30) > 0.9 and normal.normality(misfits(np.exp(values)), 30) < 0.03


def test_a_stray_value_is_tamed_even_among_normal_genes():
    values = centred(np.r_[1000, np.random.default_rng(0).normal(size=39)][:, None])
    scores = normal.normal_scores(values)
    assert normal.blended(scores, normal.departures(values, scores), 1.0).max() < 4


def test_tied_values_share_a_score():
    values = np.array([[3.0], [1], [3], [2]])
    assert_allclose(normal.rank_scores(values), stats.norm.ppf((stats.rankdata(values, axis=0) - 0.375) / 4.25))


@pytest.mark.parametrize("measured", [lambda x, dose: np.exp(1.5 * x), lambda x, dose: np.exp(x + dose), np.add])
def test_a_skewed_covariate_plants_no_correlation(measured):
    rng = np.random.default_rng(0)
    dose = rng.lognormal(sigma=0.7, size=(60, 1))
    table = pd.DataFrame(measured(rng.normal(size=(60, 200)), dose * rng.normal(size=200)))

    def mean_square(scores):
        return 58 * ((unit(scores).T @ unit(scores))[np.triu_indices(200, 1)] ** 2).mean()

    assert mean_square(normal.scored_residuals(table, span(dose), span(normal.rank_scores(dose)), 0)[1]) < 1.1
    if measured is not np.add:  # regressing first, as for normal genes, does plant some
        assert mean_square(normal.normal_scores(residuals(table.to_numpy(), span(dose)))) > 1.3
