import igraph
import numpy as np
import pandas as pd
import pytest

import ssnkit
from ssnkit.io import to_anndata, to_lionessr, to_sponge, write_graphml, write_table

EDGES = pd.DataFrame({"gene_a": ["=A1", "B&<"], "gene_b": ["-C", "=A1"], "mscor": [-0.5, 0.25], "via": ["m", None]})


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    write_table(EDGES.rename(columns={"via": "@via"}).astype({"gene_b": "category"}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "gene_a,gene_b,mscor,'@via\n'=A1,'-C,-0.5,m\nB&<,'=A1,0.25,\n"
    assert EDGES.loc[0, "gene_a"] == "=A1"


def test_parquet_keeps_names_and_the_index(tmp_path):
    write_table(EDGES.set_index("gene_a"), tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "a.parquet"), EDGES)


@pytest.mark.parametrize("ending", ["csv", "tsv.gz", "parquet"])
def test_equal_tables_give_equal_bytes(ending, tmp_path):
    write_table(EDGES, first := tmp_path / f"a.{ending}")
    write_table(EDGES.copy(), second := tmp_path / f"b.{ending}")
    assert first.read_bytes() == second.read_bytes()


def test_failure_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.parquet").write_text("old")
    with pytest.raises((TypeError, ValueError)):
        write_table(pd.DataFrame({"x": [1, object()]}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    with pytest.raises(ssnkit.InputError, match=r"\.csv"):
        write_table(EDGES, tmp_path / "a.xlsx")


def test_graphml(tmp_path):
    nodes = pd.DataFrame({"degree": [2, 0], "kind": ["hub", "alone"]}, index=["=A1", "D"])
    write_graphml(EDGES, tmp_path / "a.graphml", nodes)
    graph = igraph.Graph.Read_GraphML(str(tmp_path / "a.graphml"))
    assert dict(zip(graph.vs["name"], graph.vs["kind"], strict=True)) == {
        "=A1": "hub",
        "-C": "",
        "B&<": "",
        "D": "alone",
    }
    assert (graph.es["mscor"], graph.es["via"], graph.vs["degree"][0]) == ([-0.5, 0.25], ["m", ""], 2)


def test_shapes_for_other_programs(tmp_path):
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 3)), index=list("uvwxyz"), columns=list("ABC"))
    nets = ssnkit.lioness(genes)
    table = to_lionessr(nets)
    assert list(table.columns) == ["reg", "tar", *"uvwxyz"]
    assert table.set_index(["reg", "tar"]).loc[("A", "C"), "w"] == pytest.approx(nets.sample("w").loc["A", "C"])
    assert list(to_sponge(EDGES.assign(n_mirnas=1, p_adj=1))) == ["geneA", "geneB", "mscor", "via", "df", "p.adj"]
    anndata = pytest.importorskip("anndata")
    to_anndata(nets, pairs=[("C", "A")], samples=genes[::-1]).write_h5ad(tmp_path / "a.h5ad")
    data = anndata.read_h5ad(tmp_path / "a.h5ad")
    assert (data.var.to_numpy().tolist(), data.obs["A"].tolist()) == ([["C", "A"]], genes["A"].tolist())
    assert data["w"].X[0, 0] == pytest.approx(nets.sample("w").loc["A", "C"])
