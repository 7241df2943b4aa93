import gc
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ssnkit
from ssnkit.networks.panda_model import FitSize
from ssnkit.networks.store import Rows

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


def test_single_precision_costs_the_weights_little(case):
    genes, edges, ppi, motif, interaction = case
    whole = naive_panda(motif, interaction, genes)
    assert_allclose(ssnkit.panda(genes, edges, ppi, precision="single"), whole, atol=1e-6, rtol=0)
    nets = ssnkit.lioness_panda(genes, edges, ppi, samples=["s2"], precision="single")
    expected = 10 * whole - 9 * naive_panda(motif, interaction, genes.drop("s2"))
    assert_allclose(nets.sample("s2"), expected, atol=10 * 1e-6, rtol=0)


def test_fits_that_share_threads_and_go_to_disk_give_the_same_networks(case, monkeypatch):
    genes, edges, ppi = case[:3]
    expected = ssnkit.lioness_panda(genes, edges, ppi, precision="single")
    monkeypatch.setattr("ssnkit.networks.panda_model.MANY_GENES", 10)
    monkeypatch.setattr("ssnkit.networks.panda_model.FITS_MEMORY", 0)
    monkeypatch.setattr(sys.modules["ssnkit.networks.panda"], "WEIGHTS_MEMORY", 0)
    with ThreadPoolExecutor(3) as threads:
        nets = ssnkit.lioness_panda(genes, edges, ppi, executor=threads)
    for found in (nets, pickle.loads(pickle.dumps(nets))):
        assert_array_equal(found.random_edges(200), expected.random_edges(200))
        assert_array_equal(found.select(["s7", "s1"]).strength(), expected.strength().loc[["s7", "s1"]])
    path = Path(nets.stored.path)
    del nets
    gc.collect()
    assert not path.parent.exists()


def test_scattered_cells_are_read_from_a_large_file(tmp_path):
    values = np.random.default_rng(0).random((4, 50_000), dtype=np.float32)
    np.save(tmp_path / "weights.npy", values)
    rows = Rows(np.load(tmp_path / "weights.npy", mmap_mode="r"))
    chosen, columns = np.array([3, 0]), np.array([49_999, 7, 20_000, 7, 0, 20_100])
    assert_array_equal(rows.cells(chosen, columns), values[chosen][:, columns])
    assert rows.cells(chosen, columns[:0]).shape == (2, 0)


def test_a_genome_needs_under_half_of_three_gib():
    assert FitSize.of(20_000, 650).n_bytes < 1.5 * 2**30


def test_a_folder_in_single_precision_resumes_and_knows_its_prior(case, tmp_path):
    genes, edges, ppi = case[:3]
    first = ssnkit.lioness_panda(genes, edges, ppi, precision="single", out=tmp_path).edges()
    np.save(tmp_path / "done.npy", np.arange(10) < 4)
    assert_array_equal(ssnkit.lioness_panda(genes, edges, ppi, out=tmp_path).edges(), first)
    for motif, precision in ((edges[1:], "single"), (edges, "double")):
        with pytest.raises(ssnkit.InputError, match="other data"):
            ssnkit.lioness_panda(genes, motif, ppi, precision=precision, out=tmp_path)


def test_a_folder_of_the_first_version_resumes_in_its_own_precision(tmp_path, monkeypatch):
    monkeypatch.setattr("ssnkit.networks.panda_model.MANY_GENES", 10)
    old = Path(__file__).parents[1] / "fixtures" / "panda_0.1.0"
    folder = shutil.copytree(old / "networks", tmp_path / "networks")
    weights, done = np.load(folder / "weights.npy"), np.arange(12) < 7
    np.save(folder / "weights.npy", weights * done[:, None])
    np.save(folder / "done.npy", done)
    cohort = ssnkit.load_cohort(genes=str(old / "genes.tsv"), samples=str(old / "samples.csv"))
    place = {"motif": str(old / "motif.tsv"), "out": str(folder)}
    with pytest.warns(UserWarning, match="500 most variable"):
        genes = cohort.choose_genes("auto", **place)
    found = cohort.networks(genes, method="panda", **place).edges().to_numpy()
    assert_array_equal(found[done], weights[done])
    assert_allclose(found, weights, atol=1e-10, rtol=0)


def test_edges_are_looked_up_in_the_prior():
    motif = pd.DataFrame([("A", "x", -2), ("A", "x", -1), ("B", "y", 0), ("B", "x", 3)])
    pairs = [("B", "x"), ("A", "x"), ("B", "y"), ("A", "y"), ("C", "z")]
    assert ssnkit.prior_weights(pairs, motif).tolist() == [3, -1, 0, 0, 0]
