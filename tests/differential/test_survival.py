import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from statsmodels.duration.hazard_regression import PHReg

import ssnkit


@pytest.fixture
def case(random_table):
    features, rng = random_table(80, 5), np.random.default_rng(0)
    time = rng.exponential(np.exp(-stats.zscore(features.g2)))
    return features, pd.DataFrame({"time": time, "event": rng.random(80) < 0.7}, index=features.index)


def test_hazard_ratio_maximises_the_partial_likelihood(case):
    features, survival = case
    x = stats.zscore(stats.norm.ppf((features.g2.rank() - 3 / 8) / 80.25))
    at_risk, event = survival.time.to_numpy()[:, None] <= survival.time.to_numpy(), survival.event.to_numpy()
    best = optimize.minimize_scalar(lambda b: (np.log(at_risk @ np.exp(b * x)) - b * x)[event].sum()).x
    found = ssnkit.cox(features, survival.iloc[::-1])
    assert found.hazard_ratio["g2"] == pytest.approx(np.exp(best), rel=1e-5)
    assert found.p_adj["g2"] == pytest.approx(5 * found.p_value["g2"]) and found.low["g2"] > 1


def test_score_test_matches_statsmodels_with_ties_and_covariates(case):
    features, survival = case
    survival = survival.round(1)
    x = stats.norm.ppf((features.g1.rank() - 3 / 8) / 80.25)
    null, full = (
        PHReg(survival.time, d, survival.event, ties="efron") for d in (features[["g2"]], np.c_[x, features.g2])
    )
    at = np.r_[0, null.fit().params]
    found = ssnkit.cox(features[["g0", "g1"]], survival, covariates=features.g2)
    assert found.z["g1"] == pytest.approx(full.score(at)[0] * np.sqrt(np.linalg.inv(-full.hessian(at))[0, 0]))
    assert len(ssnkit.cox(features, survival, top=2)) == 2


def test_a_covariate_takes_its_share(case):
    features, survival = case
    echo = (features.g2 + 0.5 * features.g2.std() * np.random.default_rng(1).normal(size=80)).to_frame()
    assert ssnkit.cox(echo, survival).p_value.item() < 1e-4
    assert ssnkit.cox(echo, survival, covariates=features.g2).p_value.item() > 0.05


def test_too_few_events_and_odd_codes_are_refused(case):
    features, survival = case
    with pytest.raises(ssnkit.InputError, match="10 events"):
        ssnkit.cox(features, survival.assign(event=np.arange(80) < 10))
    with pytest.raises(ssnkit.InputError, match="1 or 0"):
        ssnkit.cox(features, survival.assign(event=survival.event + 1))


def test_limits_match_statsmodels_with_ties_and_covariates(case):
    features, survival = case
    survival = survival.round(1)
    x = stats.zscore(stats.norm.ppf((features.g2.rank() - 3 / 8) / 80.25))
    fit = PHReg(survival.time, np.c_[x, features[["g0", "g1"]]], survival.event, ties="efron").fit()
    found = ssnkit.cox(features[["g2"]], survival, covariates=features[["g0", "g1"]])
    np.testing.assert_allclose(np.log(found.iloc[0, :3]), [fit.params[0], *fit.conf_int()[0]], rtol=1e-7)


def test_a_level_with_no_events_counts_for_nothing_and_a_repeated_feature_is_refused(case):
    features, survival = case
    spared = pd.Series(~survival.event & (np.arange(80) < 30), name="spared")
    found = ssnkit.cox(features[["g2"]], survival, covariates=spared)
    x = stats.zscore(stats.norm.ppf((features.g2.rank() - 3 / 8) / 80.25))
    fit = PHReg(survival.time[~spared], np.asarray(x)[~spared, None], survival.event[~spared], ties="efron").fit()
    np.testing.assert_allclose(np.log(found.iloc[0, :3]), [fit.params[0], *fit.conf_int()[0]], rtol=1e-5)
    with pytest.raises(ssnkit.InputError, match="no solution"):
        ssnkit.cox(features[["g2"]], survival, covariates=pd.Series(x, features.index, name="copy"))


def test_a_negative_top_is_refused(case):
    with pytest.raises(ssnkit.InputError, match="negative"):
        ssnkit.cox(*case, top=-1)
