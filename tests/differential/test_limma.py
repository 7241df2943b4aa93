import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit
from ssnkit.covariates import model_columns

DESIGNS = {
    "plain": lambda s: (s.two, {"contrast": ("b", "a")}),
    "covariates": lambda s: (s.two, {"contrast": ("b", "a"), "covariates": s[["batch", "age"]]}),
    "pairs": lambda s: (s.two, {"contrast": ("b", "a"), "covariates": s.age, "blocks": s[["pair"]]}),
    "continuous": lambda s: (s.dose, {"covariates": s.batch}),
    "three": lambda s: (s.three, {"covariates": s.age}),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_genes_and_edges_match_limma(name, from_r):
    expected = from_r.read("limma").query("design == @name").drop(columns="design").set_index("feature")
    outcome, design = DESIGNS[name](from_r.samples.iloc[::-1])
    edges = ssnkit.differential_edges(ssnkit.lioness(from_r.genes), outcome, method="limma", **design)
    edges = edges.set_index(edges.gene_a + " " + edges.gene_b).drop(columns=["gene_a", "gene_b"])
    found = pd.concat([ssnkit.moderated_t(from_r.genes, outcome, **design), edges])
    assert_allclose(found.loc[expected.index], expected, rtol=1e-6)


@pytest.fixture(scope="module")
def wide(random_table):
    genes = random_table(40, 300)
    genes.iloc[:20] += 3 * np.random.default_rng(0).normal(size=300)
    genes.iloc[:20] *= 3
    genes["twin"] = genes.g0  # its edge has no variance, so the variance prior's floor counts
    groups = pd.Series(["a"] * 10 + ["b"] * 30, index=genes.index)
    nets = ssnkit.lioness(genes)
    return nets, groups, ssnkit.moderated_t(nets.edges(), groups, contrast=("a", "b")).sort_values("p_value")


def test_tiles_give_the_whole_tables_result(wide):
    nets, groups, expected = wide
    found = ssnkit.differential_edges(nets, groups, contrast=("a", "b"), top=200, method="limma")
    assert list(zip(found.gene_a, found.gene_b, strict=True))[:1] == list(expected.index[:1])
    assert_allclose(found.t, expected.t[:200], rtol=1e-7)
    assert_allclose(found.p_adj, expected.p_adj[:200], rtol=1e-3)
    assert found.attrs["n_tested"] == len(expected)
    assert found.attrs["n_called"] == pytest.approx((expected.p_adj < 0.05).sum(), abs=3)


def test_fdr_returns_every_call(wide):
    nets, groups, expected = wide
    found = ssnkit.differential_edges(nets, groups, contrast=("a", "b"), fdr=0.5, method="limma")
    assert len(found) == found.attrs["n_called"] == (expected.p_adj < 0.5).sum() > 10_000


@pytest.mark.parametrize(
    "options, message",
    [
        (lambda s: {"covariates": s[["age"]].assign(site=s.two + "!")}, "'two' is confounded with 'site'"),
        (lambda s: {"covariates": s[["age", "batch"]].assign(days=s.age * 365)}, "'days' is confounded with 'age',"),
        (lambda s: {"blocks": s.two.rename("ward")}, "'two' is confounded with 'ward'"),
        (lambda s: {"covariates": s.age.where(s.index != 5)}, "'age' has no value for 5"),
        (lambda s: {"covariates": s[["two"]]}, "cannot be a covariate"),
        (lambda s: {"contrast": ("a", "a")}, "different groups of: a, b"),
        (lambda s: {"contrast": None}, "which way"),
    ],
)
def test_bad_designs_are_named(options, message, from_r):
    with pytest.raises(ssnkit.InputError, match=message):
        ssnkit.moderated_t(from_r.genes, from_r.samples.two, **{"contrast": ("a", "b"), **options(from_r.samples)})


@pytest.mark.parametrize("value", ["f", 0.1])
def test_a_constant_covariate_is_passed_over(value, from_r):
    arguments, constant = (from_r.genes, from_r.samples.dose), pd.Series(value, from_r.samples.index, name="sex")
    with pytest.warns(UserWarning, match="'sex' is the same"):
        assert_allclose(ssnkit.moderated_t(*arguments, covariates=constant), ssnkit.moderated_t(*arguments))


@pytest.mark.parametrize(
    "name, codes, n_columns",
    [("lot", [1, 2, 3], 2), ("lot", [0.5, 1, 2], 1), ("parasite", range(40, 56), 1), ("Batch ID", range(40, 56), 15)],
)
def test_whole_numbers_that_are_codes_are_categories(name, codes, n_columns):
    assert model_columns(pd.Series(np.resize(codes, 48), name=name)).shape[1] == n_columns


def test_numbered_batches_are_the_same_as_named_ones(from_r):
    arguments, numbered = (from_r.genes, from_r.samples.dose), pd.Series(np.resize([1, 2, 3], 48), name="lot")
    with pytest.warns(UserWarning, match="'lot' for categories"):
        found = ssnkit.moderated_t(*arguments, covariates=numbered)
    assert_allclose(found, ssnkit.moderated_t(*arguments, covariates=numbered.astype(str)))


def test_a_group_of_one_is_refused(from_r):
    with pytest.raises(ssnkit.InputError, match=r"group of one.*: c"):
        ssnkit.moderated_t(from_r.genes, from_r.samples.two.mask(from_r.samples.index == 0, "c"))


def test_samples_without_a_label_are_left_out_by_name(from_r):
    groups = from_r.samples.two.drop(7).mask(lambda labels: labels.index == 3)
    with pytest.warns(UserWarning) as caught:
        found = ssnkit.moderated_t(from_r.genes, groups, contrast=("a", "b"))
    assert [str(warning.message)[-2:] for warning in caught] == ["7.", "3."]
    assert_allclose(found, ssnkit.moderated_t(from_r.genes.drop([3, 7]), from_r.samples.two, contrast=("a", "b")))
