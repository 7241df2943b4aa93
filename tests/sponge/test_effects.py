import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit
from ssnkit import sponge


def test_modules_are_the_neighbours_of_central_genes():
    rows = [("A", "B", 0.5), ("A", "x", 0.2), ("y", "A", 0.2), ("B", "y", 0.3), ("x", "y", 0.05)]
    edges = pd.DataFrame(rows, columns=["gene_a", "gene_b", "mscor"])
    assert sponge.modules(edges, n_central=2, sizes=(1, 5)) == {"A": ["x", "y"], "B": ["y"]}
    assert sponge.modules(edges, n_central=2, sizes=(2, 5)) == {"A": ["x", "y"]}
    assert sponge.modules(edges, among=["x"], min_mscor=0.1, sizes=(1, 5)) == {"x": ["A"]}


def test_scores_are_the_limit_of_random_matched_sets(random_table):
    training, new, rng = (
        random_table(20, 100),
        random_table(20, 100) + random_table(20, 100, 1),
        np.random.default_rng(0),
    )
    module, centred = ["g1", "g5", "g70"], new - training.mean()
    bins = pd.qcut(training.mean(), 5, labels=False)
    draws = [centred[rng.choice(bins.index[bins == bins[gene]], 20_000)].mean(axis=1) for gene in module]
    found = sponge.module_scores(new, {"m": module}, training=training).m
    assert_allclose(found, centred[module].mean(axis=1) - np.mean(draws, axis=0), atol=0.08)
    assert_allclose(sponge.module_scores(new[:2], {"m": module}, training=training).m, found[:2])


def test_centred_training_data_cannot_score_uncentred_samples(random_table):
    genes = random_table(20, 30)
    with pytest.raises(ssnkit.InputError, match="centred"):
        sponge.module_scores(genes, {"m": ["g1"]}, training=genes - genes.mean())


@pytest.mark.parametrize("pattern", ["aaab", "0001"])
def test_an_informative_module_beats_its_rivals(pattern):
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(160, 300))).rename(columns="g{}".format)
    labels = pd.Series(np.resize(list(pattern), 160))
    genes.iloc[:, 1:11] += 1.5 * (labels == pattern[-1]).to_numpy()[:, None]
    modules = {"g0": list(genes.columns[1:11])}
    found = sponge.compare_classifiers(genes[:80], labels, genes[80:], labels, modules, n_random=2)
    assert found.low["Modules"] > found.accuracy.drop("Modules").max()
    assert found.loc["Majority class", ["accuracy", "balanced"]].tolist() == [0.75, 0.5]
