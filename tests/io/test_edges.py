import pytest

from ssnkit import InputError, io


@pytest.mark.parametrize("text", ["TF1\tA\t1\nTF2\tB\t0.5\nTF2\tC\t1\n", "tf;gene;w\nTF1;A;1\nTF2;B;0,5\nTF2;C;1\n"])
def test_edges_with_or_without_a_header(text, tmp_path):
    (tmp_path / "motif.txt").write_text(text)
    assert io.read_edges(tmp_path / "motif.txt").to_numpy().tolist() == [
        ["TF1", "A", 1],
        ["TF2", "B", 0.5],
        ["TF2", "C", 1],
    ]


def test_two_columns_are_refused(tmp_path):
    (tmp_path / "motif.txt").write_text("tf,gene\nTF1,A\n")
    with pytest.raises(InputError, match="three columns"):
        io.read_edges(tmp_path / "motif.txt")
