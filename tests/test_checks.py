import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import ssnkit


def test_arrays_and_sparse_anndata_give_the_frames_result(random_table):
    genes = random_table(10, 4)
    packed = anndata.AnnData(genes)
    packed.X = sparse.csr_matrix(packed.X)
    for data in (genes.to_numpy(), packed, genes.astype("Float64")):
        assert_allclose(ssnkit.lioness(data).edges(), ssnkit.lioness(genes).edges())


@pytest.mark.parametrize("build", [ssnkit.lioness, ssnkit.bonobo])
@pytest.mark.parametrize("values", [np.full(10, 0.1), np.eye(10)[3], 5 - np.eye(10)[3] + 1e-12 * np.arange(10)])
def test_genes_with_undefined_edges_are_dropped_by_name(build, values, random_table):
    genes = random_table(10, 4)
    with pytest.warns(UserWarning, match="ODD"):
        found = build(genes.assign(ODD=values)).edges()
    assert_allclose(found, build(genes).edges())


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda g: g.mask(g == g.iloc[2, 1]), "g1 in sample s2"),
        (lambda g: g.mask(g == g.iloc[2, 1], np.inf), "g1 in sample s2"),
        (lambda g: g.rename(index={"s1": "s0"}), "repeated: s0"),
        (lambda g: g.assign(note="x"), "not numeric: note"),
        (lambda g: g[:3], "at least 4 samples"),
        (lambda g: g[["g1"]], "at least 2 genes"),
        (lambda g: g.g1, "must be a DataFrame"),
    ],
)
def test_bad_tables_are_named(spoil, message, random_table):
    with pytest.raises(ssnkit.InputError, match=message):
        ssnkit.lioness(spoil(random_table(10, 4)))


def test_unknown_names_are_shown(random_table):
    nets = ssnkit.lioness(random_table(10, 4))
    with pytest.raises(ssnkit.InputError, match="TP53"):
        nets.edges([("g1", "TP53")])
    with pytest.raises(ssnkit.InputError, match="list like"):
        nets.edges(("g1", "g2"))
    with pytest.raises(ssnkit.InputError, match="no samples in common"):
        ssnkit.differential_edges(nets, pd.Series(list("ab") * 5), contrast=("a", "b"))


def test_most_variable(random_table):
    genes = random_table(10, 9)
    assert list(ssnkit.most_variable(genes, 3)) == list(genes.std().nlargest(3).index)
