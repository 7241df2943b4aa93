import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.covariance import LedoitWolf

import ssnkit


def partial(table):
    precision = LedoitWolf().fit((table - table.mean()) / table.std()).precision_
    return 2 * np.eye(len(precision)) - precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))


def directed(table):
    return table.cov() / table.var()


@pytest.mark.parametrize(
    "network, naive",
    [("spearman", lambda t: t.corr("spearman")), ("partial", partial), (directed, directed)],
)
def test_refits_follow_the_lioness_equation(network, naive, random_table):
    genes = random_table(12, 5).round()
    nets, expected = ssnkit.lioness(genes, network=network), np.array(12 * naive(genes) - 11 * naive(genes.drop("s4")))
    assert_allclose(nets.sample("s4"), expected, atol=1e-10)
    assert nets.edges([("g3", "g1")]).loc["s4"].item() == pytest.approx(expected[3, 1])
    assert_allclose(nets.strength().loc["s4"], expected.sum(axis=0) - np.diag(expected), atol=1e-10)
    assert nets.edges().shape[1] == (25 if network is directed else 10)


def test_a_function_may_reorder_its_labels_and_change_its_input(random_table):
    def unruly(table):
        found = table.corr()
        table.iloc[:] = 0
        return found if len(table) == 10 else found.iloc[::-1, ::-1]

    genes = random_table(10, 4)
    assert_allclose(ssnkit.lioness(genes, network=unruly).edges(), ssnkit.lioness(genes).edges(), atol=1e-10)


def test_a_gap_in_one_refit_is_located(random_table):
    def gappy(table):
        return table.corr() if "s3" in table.index else table.corr().drop(index="g2")

    with pytest.raises(ssnkit.InputError, match=r"without s3 .* g2"):
        ssnkit.lioness(random_table(8, 4), network=gappy)


KILLED = """
import os, sys, pandas as pd, ssnkit
def dying(table):
    if "s20" not in table.index:
        os._exit(9)
    return table.corr()
ssnkit.lioness(pd.read_pickle(sys.argv[1]), network=dying, out=sys.argv[2])
"""


def test_a_killed_run_resumes(random_table, tmp_path, monkeypatch):
    genes, calls = random_table(30, 6), []
    genes.to_pickle(tmp_path / "genes.pkl")
    monkeypatch.setenv("SSNKIT_THREADS", "1")
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "genes.pkl", tmp_path / "nets"]).returncode == 9

    def counted(table):
        calls.append(1)
        return table.corr()

    resumed = ssnkit.lioness(genes, network=counted, out=tmp_path / "nets")
    assert 10 <= len(calls) <= 15
    assert_array_equal(resumed.edges(), ssnkit.lioness(genes, network=counted).edges())


@pytest.mark.parametrize("change", ["value", "label", "samples", "function", "function without a sample"])
def test_a_folder_from_other_inputs_is_refused_and_kept(change, random_table, tmp_path):
    genes = random_table(8, 4)
    first = ssnkit.lioness(genes, network=pd.DataFrame.corr, out=tmp_path).edges()
    other = {"value": genes + 1e-9, "label": genes.rename(index={"s1": "x"})}.get(change, genes)
    function = {
        "function": pd.DataFrame.cov,
        "function without a sample": lambda table: table.corr() * len(table) / 8,
    }.get(change, pd.DataFrame.corr)
    with pytest.raises(ssnkit.InputError, match="other data"):
        ssnkit.lioness(
            other, network=function, out=tmp_path, samples=genes.index[::-1] if change == "samples" else None
        )
    assert_array_equal(ssnkit.lioness(genes, network=pd.DataFrame.corr, out=tmp_path).edges(), first)


def test_a_users_own_folder_is_left_alone(random_table, tmp_path):
    (tmp_path / "weights.npy").write_text("mine")
    with pytest.raises(ssnkit.InputError, match="other files"):
        ssnkit.lioness(random_table(8, 3), network="spearman", out=tmp_path)
    assert (tmp_path / "weights.npy").read_text() == "mine"


def test_networks_on_disk_are_tested_like_those_in_memory(random_table, tmp_path):
    genes = random_table(16, 5)
    groups = pd.Series(["a", "b"] * 8, index=genes.index)
    tables = [
        ssnkit.permutation_test(
            ssnkit.lioness(genes, network="spearman", out=out), groups, contrast=("a", "b"), n_permutations=3
        ).edges
        for out in (None, tmp_path)
    ]
    pd.testing.assert_frame_equal(*tables)
    assert len(list(tmp_path.glob("adjusted-*"))) == 1
