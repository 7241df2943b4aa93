import warnings
from threading import Barrier

import matplotlib as mpl
import pandas as pd
import pytest
from distributed import LocalCluster

from ssnkit import InputError, load_results, plot
from ssnkit.report import Study
from ssnkit.report.tables import flat

TABLE = pd.DataFrame({"a": [1]})


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ssnkit.report.study.display", lambda *_, **__: None)
    with mpl.rc_context({"backend": "agg"}), warnings.catch_warnings():
        yield


def test_no_two_runs_share_a_folder():
    assert [Study().out.as_posix() for _ in range(2)] == ["results/study-1", "results/study-2"]


def test_saving_keeps_a_users_file_and_stays_in_the_folder(tmp_path):
    (tmp_path / "edges.csv").write_text("mine")
    study = Study({"out": "."})
    with pytest.warns(UserWarning, match="kept-1-edges.csv"):
        study.save(TABLE, "edges.csv")
    study.save(TABLE + 1, "edges.csv")
    assert {f.name: f.read_text() for f in tmp_path.glob("*.csv")} == {
        "edges.csv": "a\n2\n",
        "kept-1-edges.csv": "mine",
    }
    with pytest.raises(InputError, match="inside the study's folder"):
        study.save(TABLE, "../edges.csv")


def test_a_study_in_jupyterlab_never_replaces_its_input(tmp_path):
    (tmp_path / "edges.csv").write_text("input")
    with pytest.raises(InputError, match="would replace an input"):
        Study({"out": ".", "genes": "edges.csv"}, "lioness").save(TABLE, "edges.csv")
    assert (tmp_path / "edges.csv").read_text() == "input"


@pytest.mark.parametrize("address", ["127.0.0.1", "carrier-pigeon://127.0.0.1:1", "tcp://127.0.0.1:port"])
def test_a_malformed_scheduler_is_a_plain_error(address):
    with pytest.raises(InputError, match="No Dask scheduler"):
        Study({"scheduler": address})


def test_figures_take_the_studys_format_size_and_font():
    study = Study({"figure_format": "pdf", "figure_width": 4, "font": "DejaVu Serif", "font_size": 7})
    with study.figure("a", "A.") as ax:
        ax.plot([0, 1])
        assert ax.set_xlabel("x").get_fontsize() == 7
    pdf = (study.out / "figures/a.pdf").read_bytes()
    assert b"/MediaBox [ 0 0 288 " in pdf and b"DejaVuSerif" in pdf
    with pytest.raises(InputError, match="not installed"):
        Study({"font": "No Such Font"})


def test_the_executor_follows_the_parameters():
    assert Study({}).run == {"executor": None, "progress": True}
    three = Barrier(3, timeout=30)
    assert sorted(Study({"threads": 3}).run["executor"].map(lambda _: three.wait(), range(3))) == [0, 1, 2]
    options = {"n_workers": 1, "processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(**options) as cluster,
        Study({"scheduler": cluster.scheduler_address}).run["executor"] as client,
    ):
        assert client.submit(abs, -2).result() == 2


def test_an_index_shows_only_if_it_holds_labels():
    assert list(flat(TABLE)) == ["a"]
    assert flat(TABLE.set_axis(pd.Index(["x"], name="gene"))).to_dict("list") == {"gene": ["x"], "a": [1]}


def test_a_study_leaves_the_display_of_warnings_alone():
    before = warnings.showwarning
    Study()
    assert warnings.showwarning is before


def test_parameters_come_back_as_their_types_and_later_variables_are_none():
    variables = {"seed": "1e1", "cutoff": "1e-5", "In": ["history"], "pd": pd, "seeds": [1, 2]}
    study = Study(variables)
    study.close("Nothing.")
    assert (variables["seed"], variables["cutoff"]) == (10, 1e-5)
    assert set(load_results(study.out).parameters) & set(variables) == {"seed", "cutoff"}


def test_an_empty_figure_leaves_no_file():
    study = Study()
    with study.figure("a", "A.") as ax:
        plot.bars(pd.Series(dtype=float), xlabel="x", ax=ax)
    assert not list(study.out.iterdir())
