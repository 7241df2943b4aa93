import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit
from ssnkit import datasets
from ssnkit.differential.dependence import excess_variance
from ssnkit.differential.design import make_design
from ssnkit.differential.edges import EdgeTest
from ssnkit.differential.units import UnitPearson

REWIRING = {"covariates": None, "method": "rewiring", "keep_outliers": False, "seed": 0}
AB = {"contrast": ("A", "B")}


@pytest.fixture(scope="module")
def repeated():
    """Forty patients, and the same with one to six identical samples each."""
    cohort = datasets.simulate_rewiring(sizes=(22, 18), n_genes=30, n_pairs=2, cor=0.85, module_cor=0.5)
    patients = pd.Series(cohort.genes.index.repeat(np.random.default_rng(0).integers(1, 7, 40)), name="patient")
    genes, groups = (table.loc[patients].reset_index(drop=True) for table in (cohort.genes, cohort.samples.group))
    return cohort, genes, groups, patients


def test_leaving_out_a_patient_matches_a_loop(random_table):
    genes, units = random_table(20, 4), np.random.default_rng(0).permutation(np.repeat(range(6), [1, 2, 3, 4, 5, 5]))

    def correlation(kept):
        covariance = np.cov(genes[kept].T, aweights=1 / np.bincount(units)[units[kept]])
        return (covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance))))[np.triu_indices(4, 1)]

    expected = [6 * correlation(units >= 0) - 5 * correlation(units != patient) for patient in range(6)]
    assert_allclose(UnitPearson([genes], units).edges(), expected, atol=1e-12)


def test_limma_tests_the_patients_means(repeated):
    cohort, genes, groups, patients = repeated
    expected = ssnkit.moderated_t(cohort.genes, cohort.samples.group, **AB)
    assert_allclose(ssnkit.moderated_t(genes, groups, **AB, blocks=patients), expected)


@pytest.mark.parametrize("build", [ssnkit.lioness, ssnkit.bonobo])
def test_repeating_patients_adds_no_evidence(build, repeated):
    cohort, genes, groups, patients = repeated
    result = ssnkit.permutation_test(build(genes), groups, **AB, blocks=patients, n_permutations=39)
    called = result.edges[result.edges.p_adj < 0.05]
    assert sorted(called.gene_a) == list(cohort.truth.gene_a)
    assert result.network_scores[1:].mean() == pytest.approx(1, abs=0.25)


def test_permutations_move_whole_patients(repeated):
    _, genes, groups, patients = repeated
    test = EdgeTest(ssnkit.lioness(genes), groups, **AB, blocks=patients, **REWIRING)
    order = test.design.shuffle(np.random.default_rng(0))
    first = test.rewiring.data(order).nets.parts[0]
    sizes = patients.value_counts()[patients[test.design.samples].unique()]  # patients in the order of the units
    assert list(np.diff(first.starts)) == list(sizes.iloc[order[test.design.groups == 0]])


@pytest.mark.parametrize("build", [ssnkit.lioness, ssnkit.sweet])
def test_one_group_may_have_more_samples_of_each_patient(build):
    patients = pd.Series(np.repeat(range(24), [6] * 12 + [1] * 12))
    groups, options = (patients < 12).map({True: "A", False: "B"}), {"blocks": patients, "n_permutations": 19, **AB}
    tables = (pd.DataFrame(np.random.default_rng(seed).normal(size=(84, 60))) for seed in range(25))
    assert np.mean([ssnkit.permutation_test(build(t), groups, **options).p_network for t in tables]) > 0.35


def test_unmatched_samples_are_compared_with_each_other():
    cohort = datasets.simulate_rewiring(sizes=(40, 40), n_genes=20, n_pairs=2)
    patients = cohort.genes.index.to_series().replace("S80", "S01")
    edges = ssnkit.differential_edges(ssnkit.lioness(cohort.genes), cohort.samples.group, **AB, blocks=patients)
    assert edges.attrs["n_called"] == 2


def test_a_few_pairs_among_many_unmatched_samples_are_not_regressed_away():
    cohort = datasets.simulate_rewiring(sizes=(150, 30), n_genes=40, n_pairs=2, cor=0.8)
    patients = pd.Series(np.r_[:150, :30], cohort.genes.index)
    test = EdgeTest(ssnkit.lioness(cohort.genes), cohort.samples.group, **AB, blocks=patients, **REWIRING)
    edges = test.best(780, 0.05)
    assert list(test.rewiring.n_fitted) == [1, 1] and (edges.p_adj[:2] < 0.05).all()
    assert (edges.t[2:] ** 2).mean() == pytest.approx(1, abs=0.15)


def test_too_few_patients_are_refused(repeated):
    _, genes, groups, patients = repeated
    with pytest.raises(ssnkit.InputError, match=r"fewer than 6 patients.*: B"):
        ssnkit.differential_edges(ssnkit.lioness(genes[patients < "S27"]), groups, **AB, blocks=patients)


def test_blocks_take_care_of_a_patients_own_covariates(from_r):
    options = {"contrast": ("a", "b"), "blocks": from_r.samples.pair}
    arguments, ward = (from_r.genes, from_r.samples.two), from_r.samples.pair.rename("ward")
    assert_allclose(
        ssnkit.moderated_t(*arguments, **options, covariates=ward), ssnkit.moderated_t(*arguments, **options)
    )


def test_excess_variance_matches_the_full_matrices():
    rng, groups = np.random.default_rng(0), pd.Series(list("AB") * 10)
    design = make_design(groups.index, groups, **AB, covariates=pd.Series(rng.normal(size=20)))
    removed, tested = np.linalg.qr(rng.normal(size=(20, 4)))[0], design.basis[:, -1]
    products, left = (np.eye(20) - removed @ removed.T) ** 2, np.eye(20) - design.basis @ design.basis.T
    seen = np.diag(left @ products @ left) / np.diag(left)
    assert excess_variance(removed, design)[0, 0] == pytest.approx(tested @ products @ tested / (tested**2 @ seen))
