import pytest

from ssnkit import InputError, io
from ssnkit.io.gene_lists import read_pairs


@pytest.mark.parametrize("text", ["TF1\tA\t1\nTF2\tB\t0.5\nTF2\tC\t1\n", "tf;gene;w\nTF1;A;1\nTF2;B;0,5\nTF2;C;1\n"])
def test_edges_with_or_without_a_header(text, tmp_path):
    (tmp_path / "motif.txt").write_text(text)
    assert io.read_edges(tmp_path / "motif.txt").to_numpy().tolist() == [
        ["TF1", "A", 1],
        ["TF2", "B", 0.5],
        ["TF2", "C", 1],
    ]


@pytest.mark.parametrize(
    "text, message",
    [
        ("tf,gene\nTF1,A\n", "three columns"),
        ("tf,gene,w\nTF1,A,1\nTF2,B,1\nTotal,,2\n", "'Total, , 2' lacks"),
        ("w,tf,gene\n1,TF1,A\n1,TF2,B\n", "third column"),
    ],
)
def test_what_is_no_edge_list_is_refused(text, message, tmp_path):
    (tmp_path / "motif.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        io.read_edges(tmp_path / "motif.txt")


@pytest.mark.parametrize("weight", ["NA", "inf"])
def test_a_weight_must_be_finite(save, weight):
    with pytest.raises(InputError, match=r"MYC, CDK4.*finite"):
        io.read_edges(save("a.tsv", f"TP53\tMDM2\t1\nMYC\tCDK4\t{weight}\n"))


@pytest.mark.parametrize("text", ["TP53\tMDM2\n", '"TP53","MDM2"'])
def test_a_file_may_hold_a_single_pair(save, text):
    assert read_pairs(save("a.txt", text))[1:] == [("TP53", "MDM2")]
