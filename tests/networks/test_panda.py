import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit

pytestmark = pytest.mark.filterwarnings("ignore:Genes with no motif")


def z_scores(matrix):
    overall = (matrix - matrix.mean()) / matrix.std(ddof=1)
    with np.errstate(invalid="ignore"):
        parts = [(matrix - matrix.mean(axis, keepdims=True)) / matrix.std(axis, keepdims=True) for axis in (0, 1)]
    return sum(np.where(np.isnan(part), overall, part) for part in parts) / np.sqrt(2)


def similarity(x, y):
    return x @ y / np.sqrt((x * x).sum(axis=1)[:, None] + (y * y).sum(axis=0) - np.abs(x @ y))


def naive_panda(motif, interaction, genes):
    w, p, c = z_scores(motif), z_scores(interaction), z_scores(genes.corr().to_numpy())
    for step in range(200):
        change = (similarity(p, w) + similarity(w, c)) / 2 - w
        w = w + 0.1 * change
        if np.abs(change).mean() <= 1e-3:
            return w
        for matrix, new in ((p, similarity(w, w.T)), (c, similarity(w.T, w))):
            np.fill_diagonal(new, np.nan)
            np.fill_diagonal(new, np.nanstd(new, axis=0) * len(new) * np.exp(0.2 * step))
            matrix += 0.1 * (new - matrix)


@pytest.fixture(scope="module")
def case(random_table):
    genes, motif = random_table(10, 150), (np.random.default_rng(0).random((6, 150)) < 0.3) * 1.0
    edges = pd.DataFrame([(f"t{i}", f"g{j}", 1) for i, j in np.argwhere(motif)] + [("t0", "unmeasured", 1)])
    interaction = np.eye(6)
    interaction[[0, 3, 2, 4], [3, 0, 4, 2]] = 1
    return genes, edges, pd.DataFrame([("t0", "t3", 1), ("t4", "t2", 1), ("t1", "other", 1)]), motif, interaction


def test_panda_matches_the_plain_iteration(case):
    genes, edges, ppi, motif, interaction = case
    with pytest.warns(UserWarning, match="no motif"):
        found = ssnkit.panda(genes, edges, ppi)
    assert_allclose(found, naive_panda(motif, interaction, genes), atol=1e-9)


def test_lioness_panda_matches_refits(case):
    genes, edges, ppi, motif, interaction = case
    expected = 10 * naive_panda(motif, interaction, genes) - 9 * naive_panda(motif, interaction, genes.drop("s2"))
    nets = ssnkit.lioness_panda(genes, edges, ppi, samples=["s2"])
    assert_allclose(nets.sample("s2"), expected, atol=1e-8)
    assert_allclose(nets.strength(of="regulators").iloc[0], expected.sum(axis=1), atol=1e-7)


def test_motifs_of_other_genes_are_shown(case):
    with pytest.raises(ssnkit.InputError, match=r"g\d.*G0"):
        ssnkit.panda(case[0].rename(columns=str.upper), case[1])
