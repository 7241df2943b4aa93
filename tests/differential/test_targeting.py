from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import ssnkit
from ssnkit import datasets
from ssnkit.differential.few_permutations import against_permuted, ranked_sets
from ssnkit.evaluation.targeting_trials import targeting_trial
from ssnkit.networks.panda_model import PandaModel

pytestmark = pytest.mark.filterwarnings("ignore:Genes with no motif")


@pytest.fixture(scope="module")
def case():
    cohort, motif = datasets.simulate_targeting(sizes=(70, 60), shift=2)

    def tested(genes=cohort.genes, **options):
        options = {"contrast": ("A", "B"), "n_permutations": 15} | options
        return ssnkit.differential_targeting(genes, cohort.samples.group, motif=motif, **options)

    return cohort, tested


def test_planted_genes_and_their_set_lead_with_the_right_sign(case):
    cohort, tested = case
    found, names = tested(n_permutations=30), cohort.genes.columns
    assert set(found.genes.index[:20]) <= set(names[:30])  # the reversed genes, and those that they part from
    assert (found.genes.t[cohort.truth.gene_b] > 2).all()
    sets = {start: names[start : start + 10] for start in range(0, 100, 10)}
    best, opposite = found.gene_sets(sets).iloc[0], tested(contrast=("B", "A"), n_permutations=30).gene_sets(sets)
    assert best.name in (0, 10, 20) and best.p_adj < 0.05
    assert 0 < best.effect == pytest.approx(-opposite.effect[best.name])
    assert found.gene_sets({}).empty


def test_expression_order_and_threads_change_nothing(case):
    cohort, tested = case
    moved = cohort.genes.copy()
    moved[cohort.samples.group == "A"] = 3 * moved[cohort.samples.group == "A"] + np.arange(100)
    with ThreadPoolExecutor(3) as threads:
        pd.testing.assert_frame_equal(tested(moved[::-1], executor=threads).genes, tested().genes)


def test_stored_fits_are_not_repeated(case, tmp_path, monkeypatch):
    first = case[1](out=tmp_path)
    monkeypatch.delattr(PandaModel, "network")
    pd.testing.assert_frame_equal(case[1](out=tmp_path).regulators, first.regulators)


def test_too_few_permutations_are_refused(case):
    with pytest.raises(ssnkit.InputError, match="at least 10"):
        case[1](n_permutations=3)


@pytest.mark.parametrize("design", ["covariate", "trend", "pairs", "batches", "patients"])
def test_what_a_design_allows_for_is_not_called(design):
    errors = [targeting_trial(seed=seed, full=False, design=design, shift=2, sizes=(24, 24)) for seed in range(3)]
    assert sum(error for found in errors for error, _ in found.values()) <= 2


def test_the_real_contrast_is_tested_as_one_more_draw():
    contrasts = np.random.default_rng(0).normal(size=(21, 3, 4000))
    table = against_permuted(contrasts[:, :1], pd.RangeIndex(4000))
    assert_allclose(table.p_value[7], stats.ttest_ind(contrasts[:1, 0, 7], contrasts[1:, 0, 7]).pvalue)
    assert stats.kstest(against_permuted(contrasts, pd.RangeIndex(4000)).p_value, "uniform").pvalue > 0.01


def test_neither_correlated_sets_nor_random_sets_of_changed_genes_are_called():
    rng = np.random.default_rng(0)
    t = 0.8 * rng.normal(size=(31, 1000)).repeat(10, axis=1) + 0.6 * rng.normal(size=(31, 10_000))
    modules = dict(enumerate(np.arange(10_000).reshape(-1, 10)))
    assert (ranked_sets(t[:, None], pd.RangeIndex(10_000), modules, range(5, 500)).p_value < 0.05).mean() < 0.07
    t[0] += 8 * (rng.random(10_000) < 0.2)
    random = dict(enumerate(rng.permutation(10_000).reshape(-1, 10)))
    assert (ranked_sets(t[:, None], pd.RangeIndex(10_000), random, range(5, 500)).p_value < 0.05).mean() < 0.07
