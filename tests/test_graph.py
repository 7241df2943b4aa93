import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit
from ssnkit import graph

TRIANGLE = pd.DataFrame({"gene_a": list("abac"), "gene_b": list("bccd"), "w": [1, 1, 0.1, 1]})


def test_weights_are_strengths():
    plain, weighted = (ssnkit.node_centralities(TRIANGLE, weight=weight) for weight in (None, "w"))
    assert plain.betweenness.to_dict() == {"a": 0, "b": 0, "c": 2, "d": 0}
    assert weighted.betweenness.to_dict() == {"a": 0, "b": 2, "c": 2, "d": 0}
    assert_allclose(weighted.eigenvector, ssnkit.to_igraph(TRIANGLE).eigenvector_centrality(weights="w"))
    assert ssnkit.edge_centralities(TRIANGLE, weight="w").betweenness.tolist() == [3, 4, 0, 3]


@pytest.mark.parametrize("size", [1, 6])
def test_equal_components_get_equal_centrality(size):
    edges = pd.DataFrame({"gene_a": np.arange(size), "gene_b": -1 - np.arange(size)})
    assert_allclose(ssnkit.node_centralities(edges).eigenvector, 1)


def test_large_networks_get_an_estimate_that_says_so(monkeypatch):
    a, b = np.nonzero(np.triu(np.random.default_rng(0).random((300, 300)) < 0.03, 1))
    edges = pd.DataFrame({"gene_a": a, "gene_b": b})
    exact = ssnkit.node_centralities(edges)
    monkeypatch.setattr(graph, "PATH_BUDGET", 100 * len(edges))
    estimate = ssnkit.node_centralities(edges)
    assert (exact.attrs["sources"], estimate.attrs["sources"]) == (None, 100)
    assert estimate.betweenness.sum() == pytest.approx(exact.betweenness.sum(), rel=0.05)
    assert estimate.betweenness.corr(exact.betweenness) > 0.8


def test_bad_edges_are_refused():
    with pytest.raises(ssnkit.InputError, match="positive"):
        ssnkit.node_centralities(TRIANGLE.assign(w=-1), weight="w")
    with pytest.raises(ssnkit.InputError, match="several rows"):
        ssnkit.node_centralities(pd.concat([TRIANGLE, TRIANGLE]))
