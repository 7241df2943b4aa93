import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import ElasticNet

import ssnkit
from ssnkit import sponge

pytestmark = pytest.mark.filterwarnings("ignore:With fewer than")


def as_matrix(table, genes, mirnas):
    return (
        table.pivot(index="gene", columns="mirna", values="coefficient").reindex(index=genes, columns=mirnas).fillna(0)
    )


def pairs_of(table):
    return set(zip(table.gene, table.mirna, strict=True))


@pytest.mark.parametrize("folds", [10, 20])
@pytest.mark.parametrize("alphas", [[0], [0.5], [1], [0, 0.5, 1]])
def test_coefficients_match_glmnet(folds, alphas, from_r):
    fits = from_r.read("glmnet").query("folds == @folds and alpha in @alphas")
    expected = fits.loc[fits.groupby("gene").error.idxmin()].set_index("gene")[from_r.mirnas.columns]
    found = sponge.select_mirnas(
        from_r.genes, from_r.mirnas, None, threshold=None, alphas=alphas, folds=np.arange(48) % folds
    )
    assert_allclose(as_matrix(found, *expected.axes), expected, atol=2e-3)


def test_more_candidates_than_samples_match_scikit_learn(random_table):
    x = random_table(30, 40, prefix="m")
    x["m9"] = np.eye(30)[0]  # constant in one training fold
    y, fold = x.m1 / x.m1.std() - x.m2 / x.m2.std() + 0.5 * np.random.default_rng(1).normal(size=30), np.arange(30) % 5

    def fit(rows, penalty):
        sx, sy = x[rows].std(ddof=0).replace(0, 1), y[rows].std(ddof=0)
        model = ElasticNet(penalty / sy, l1_ratio=0.5, tol=1e-10, max_iter=10**5).fit(x[rows] / sx, y[rows] / sy)
        return model.coef_ * sy / sx, sy * model.predict(x / sx)

    grid = y.std(ddof=0) * x.corrwith(y).abs().max() / 0.5 * np.geomspace(1, 1e-2, 100)
    errors = [sum(((y - fit(fold != k, penalty)[1])[fold == k] ** 2).sum() for k in range(5)) for penalty in grid[:70]]
    found = sponge.select_mirnas(y.to_frame("g"), x, None, threshold=None, alphas=[0.5], folds=fold)
    assert np.argmin(errors) < 60
    assert_allclose(as_matrix(found, ["g"], x.columns).iloc[0], fit(fold >= 0, grid[np.argmin(errors)])[0], atol=1e-4)


def test_threshold_and_direction(from_r):
    def select(**options):
        return pairs_of(sponge.select_mirnas(from_r.genes, from_r.mirnas, None, **options))

    every = sponge.select_mirnas(from_r.genes, from_r.mirnas, None, threshold=None)
    assert select() == pairs_of(every[every.coefficient < -0.05])
    assert (
        select(threshold=0.3)
        == select(threshold=-0.3, direction="positive")
        == pairs_of(every[every.coefficient > 0.3])
    )
    assert select(threshold=0.3, direction="both") == pairs_of(every[every.coefficient.abs() > 0.3])


def test_f_test_matches_nested_least_squares(from_r):
    gene = from_r.genes[["g2"]]
    chosen = sponge.select_mirnas(gene, from_r.mirnas, None, threshold=None).set_index("mirna").coefficient
    fit = sm.OLS(gene, sm.add_constant(from_r.mirnas[chosen.index])).fit()
    expected = pd.Series(stats.false_discovery_control(fit.pvalues[1:]), chosen.index)
    found = sponge.select_mirnas(gene, from_r.mirnas, None, method="f_test", f_test_fdr=0.5).set_index("mirna").p_adj
    assert len(found) and set(found.index) == set(expected.index[(expected < 0.5) & (chosen < 0)])
    assert_allclose(found, expected[found.index], rtol=1e-6)


def test_priors_are_summed_and_absent_genes_get_nothing(from_r):
    first = pd.DataFrame(
        {"gene": ["g1", "g1", "other", "g3"], "mirna": ["m1", "m2", "m3", "m4"], "score": [1, 2, 1, 0]}
    )
    second = pd.DataFrame({"gene": ["g1", "g2"], "mirna": ["m1", "m5"], "score": [-1, 1]})
    found = sponge.select_mirnas(from_r.genes, from_r.mirnas, [first, second], method="prior")
    assert pairs_of(found) == {("g1", "m2"), ("g2", "m5")}
    slope = sponge.select_mirnas(from_r.genes, from_r.mirnas, second, threshold=None).coefficient.item()
    assert slope == pytest.approx(np.polyfit(from_r.mirnas.m5, from_r.genes.g2, 1)[0])


def test_variance_filter_and_self_regulation(from_r):
    found = sponge.select_mirnas(from_r.genes, from_r.genes, None, method="prior", min_variance=6)
    varied = set(from_r.genes.columns[from_r.genes.var() >= 6])
    assert 1 < len(varied) < 10 and pairs_of(found) == {(a, b) for a in varied for b in varied if a != b}


def test_the_order_of_samples_does_not_change_the_folds(cerna):
    first, second = (sponge.select_mirnas(g, cerna.mirnas, cerna.targets) for g in (cerna.genes, cerna.genes[::-1]))
    pd.testing.assert_frame_equal(first, second, atol=1e-4)


def test_names_that_do_not_meet_are_shown(cerna):
    with pytest.raises(ssnkit.InputError, match=r"No miRNA of the prior \(mmu-.*\(miR-01"):
        sponge.select_mirnas(cerna.genes, cerna.mirnas, cerna.targets.assign(mirna="mmu-" + cerna.targets.mirna))
    with pytest.warns(UserWarning, match="covers only 1 of 60"):
        sponge.select_mirnas(cerna.genes, cerna.mirnas, cerna.targets.head(1))
