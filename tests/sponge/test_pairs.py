import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ssnkit import sponge

pytestmark = pytest.mark.filterwarnings("ignore:With fewer than")
WINDOWS = pd.DataFrame([(f"g{i}", f"m{i + k}") for i in range(1, 10) for k in range(4)], columns=["gene", "mirna"])


def partial(genes, given):
    given = np.column_stack([np.ones(len(genes)), given])
    return np.corrcoef((genes.to_numpy() - given @ np.linalg.lstsq(given, genes)[0]).T)[0, 1]


def test_pcor_matches_ppcor(from_r):
    found = sponge.interactions(from_r.genes, from_r.mirnas, WINDOWS, min_cor=-1)
    both = from_r.read("ppcor").merge(found, on=["gene_a", "gene_b"], how="outer", suffixes=("_r", ""))
    assert_allclose(both[["cor", "pcor"]], both[["cor_r", "pcor_r"]], atol=1e-12)
    assert_allclose(both.mscor, both.cor_r - both.pcor_r, atol=1e-12)


@pytest.mark.parametrize("each_mirna", [False, True])
def test_many_tiles_and_words_match_a_loop(each_mirna, random_table):
    genes, mirnas = random_table(60, 280), random_table(60, 140, 1, "m")
    binds = pd.DataFrame(np.random.default_rng(0).random((280, 140)) < 0.05, genes.columns, mirnas.columns)
    regulators = binds.stack().loc[lambda s: s].rename_axis(["gene", "mirna"]).reset_index()
    found = sponge.interactions(genes, mirnas, regulators, min_cor=0.3, each_mirna=each_mirna)
    counts = np.triu((binds * 1) @ binds.T * (genes.corr() >= 0.3), 1)
    assert len(found) == (counts.sum() if each_mirna else np.count_nonzero(counts))
    names = sponge.shared_mirnas(found, regulators)
    for row in found.sample(60, random_state=0).itertuples():
        shared = list(mirnas.columns[binds.loc[row.gene_a] & binds.loc[row.gene_b]])
        assert sorted(names[row.Index].split(", ")) == sorted(shared)
        given = mirnas[[row.mirna] if each_mirna else shared]
        assert row.pcor == pytest.approx(partial(genes[[row.gene_a, row.gene_b]], given))


def test_chosen_genes_and_listed_pairs(from_r):
    def pairs(**options):
        found = sponge.interactions(from_r.genes, from_r.mirnas, WINDOWS, min_cor=-1, **options)
        return list(found.gene_a.astype(str) + found.gene_b.astype(str))

    assert pairs(among=["g3", "g1", "g9"]) == ["g1g3"]
    assert pairs(pairs=[("g2", "g1"), ("g2", "g3"), ("g1", "g2"), ("g1", "g9"), ("g2", "g2"), ("g10", "g9")]) == [
        "g2g1",
        "g2g3",
    ]
    assert pairs(pairs=[]) == pairs(among=[]) == []


def test_identical_mirnas_count_once(from_r):
    twice = pd.concat([WINDOWS, WINDOWS[WINDOWS.mirna == "m4"].assign(mirna="copy")])
    found = sponge.interactions(from_r.genes, from_r.mirnas.assign(copy=from_r.mirnas.m4 * 2), twice, min_cor=-1)
    expected = sponge.interactions(from_r.genes, from_r.mirnas, WINDOWS, min_cor=-1)
    assert_allclose(found[["n_mirnas", "pcor"]], expected[["n_mirnas", "pcor"]])


def test_more_mirnas_than_the_samples_carry(from_r):
    genes, mirnas = from_r.genes.iloc[:12, :3], from_r.mirnas.iloc[:12]
    with pytest.warns(UserWarning, match="Left out 3 pairs"):
        assert sponge.interactions(
            genes, mirnas, sponge.select_mirnas(genes, mirnas, None, method="prior"), min_cor=-1
        ).empty


def test_covariates_are_partialled_out_and_cost_samples(from_r):
    found = sponge.interactions(from_r.genes, from_r.mirnas, WINDOWS, min_cor=-1, covariates=from_r.samples[["batch"]])
    batches = pd.get_dummies(from_r.samples.batch) * 1.0
    assert found.cor[0] == pytest.approx(partial(from_r.genes[["g1", "g2"]], batches))
    assert found.pcor[0] == pytest.approx(
        partial(from_r.genes[["g1", "g2"]], batches.join(from_r.mirnas[["m2", "m3", "m4"]]))
    )
    with pytest.raises(ValueError, match="rest on 46"):
        sponge.p_values(found, sponge.null_model(n_samples=48))


def test_standard_error_matches_the_spread_over_cohorts():
    rng, found = np.random.default_rng(0), []
    regulators = pd.DataFrame({"gene": [0, 0, 1, 1], "mirna": [0, 1, 0, 1], "p_association": 0.0})
    for _ in range(300):
        mirnas = rng.normal(size=(300, 2))
        genes = mirnas @ [[0.9, 0.5], [0.2, 0.7]] + rng.normal(size=(300, 2)) + 0.6 * rng.normal(size=(300, 1))
        found.append(sponge.interactions(genes, mirnas, regulators)[["mscor", "se"]].iloc[0])
    mscor, se = np.array(found).T
    assert se.mean() == pytest.approx(mscor.std(), rel=0.1)


def test_patients_networks_match_refits(from_r):
    mirnas = from_r.mirnas.assign(m3=from_r.mirnas.m2, m5=np.eye(48)[6])  # a twin, and one that only sample 6 has
    pairs = sponge.interactions(from_r.genes, mirnas, WINDOWS, min_cor=-1)
    nets = sponge.sample_networks(from_r.genes, mirnas, WINDOWS, pairs)
    for name in (0, 6):
        genes, rest = from_r.genes.drop(name), mirnas.drop(name)
        expected = []
        for row, shared in zip(pairs.itertuples(), sponge.shared_mirnas(pairs, WINDOWS), strict=True):
            ends = genes[[row.gene_a, row.gene_b]]
            expected.append(48 * row.mscor - 47 * (ends.corr().iloc[0, 1] - partial(ends, rest[shared.split(", ")])))
        assert_allclose(nets.edges().loc[name], expected, atol=1e-9)
    assert_allclose(nets.strength().loc[3], nets.sample(3).sum(), atol=1e-12)
