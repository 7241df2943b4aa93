import json
import shutil
import warnings
from dataclasses import fields

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest

import ssnkit
from ssnkit import InputError, datasets, load_cohort, load_results
from ssnkit.report import Study

NAMES = ["007", "NA", "=SUM(A1)", "-1", "1e5", 'a,"b"', "é\nx", "True"]


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ssnkit.report.study.display", lambda *_, **__: None)
    with mpl.rc_context({"backend": "agg"}), warnings.catch_warnings():
        yield Study({"out": "my", "seed": 3})


@pytest.mark.parametrize("file", ["a.csv", "a.tsv.gz", "a.parquet"])
@pytest.mark.parametrize("index", [None, "gene", ["gene", "mirna"]])
def test_a_table_comes_back_as_it_was_saved(study, file, index):
    values = np.random.default_rng(0).normal(size=len(NAMES))
    flat = pd.DataFrame({"gene": NAMES, "mirna": NAMES[::-1], "+x": values, "n": range(8), "flag": values > 0})
    flat.loc[2, "+x"] = np.nan
    table = flat if index is None else flat.set_index(index)
    table.attrs["n_tested"] = 12
    study.save(table, file)
    opened = load_results("my").tables[file.removesuffix(".csv")]
    pd.testing.assert_frame_equal(opened, table, check_exact=True)
    assert opened.attrs == {"n_tested": 12}


def test_an_empty_table_keeps_its_numbers_and_an_unfinished_study_says_so(study):
    study.save(pd.DataFrame({"gene": ["a"], "p_adj": [0.5]})[:0], "edges.csv")
    with pytest.warns(UserWarning, match="did not reach"):
        assert load_results("my").tables["edges"].nsmallest(5, "p_adj").empty
    study.close("Done.")
    warnings.simplefilter("error")
    load_results("my")


def test_the_cohort_comes_back_whole_and_gives_the_same_test(study):
    given = datasets.simulate_rewiring(sizes=(40, 40), n_genes=40, module_cor=0.3)
    given.genes.iloc[:20:2] += np.random.default_rng(1).normal(0, 4, 40)
    counts = (2**given.genes).round().assign(FLAT=0.0).rename(index={"S01": "007"})
    samples = given.samples.assign(patient=np.arange(80) // 2, age=np.arange(80.0) / 3).set_axis(counts.index)
    cohort = load_cohort(genes=counts, samples=samples, group="group", covariates=["age"], min_count=0)
    assert cohort.blocks is not None and cohort.clusters is not None and cohort.genes.attrs
    study.account(cohort)
    opened = load_results("my").cohort
    for field in fields(cohort):
        before, after = getattr(cohort, field.name), getattr(opened, field.name)
        if isinstance(before, pd.DataFrame | pd.Series):
            pd.testing.assert_frame_equal(pd.DataFrame(before), pd.DataFrame(after), check_exact=True)
        else:
            assert before == after
    first, again = (
        ssnkit.differential_edges(ssnkit.lioness(own.genes), own.groups, **own.design) for own in (cohort, opened)
    )
    pd.testing.assert_frame_equal(first, again)


def test_a_folder_may_move_and_says_what_it_lacks(study, tmp_path):
    study.save(pd.DataFrame({"a": [1]}), "edges.csv")
    results = load_results(shutil.move("my", tmp_path / "moved"))
    assert results.parameters["seed"] == 3 and list(results.tables) == ["edges"] and results.second_cohort is None
    with pytest.raises(KeyError, match="It has: edges"):
        results.tables["edge"]
    with pytest.raises(InputError, match="analysed no cohort"):
        _ = results.cohort
    with pytest.raises(InputError, match="Did you mean 'moved'"):
        load_results("movd")
    (tmp_path / "moved/edges.csv").write_text("a\n2\n")
    with pytest.warns(UserWarning, match="changed since"):
        assert results.tables["edges"].a.item() == 2


def test_a_later_format_and_a_lone_page_are_refused(tmp_path):
    (tmp_path / "report.html").touch()
    with pytest.raises(InputError, match="not its results"):
        load_results(tmp_path)
    (tmp_path / "study.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="format 2"):
        load_results(tmp_path)


def test_a_folder_from_before_the_format_number_opens_and_says_so(tmp_path):
    (tmp_path / "edges.csv").write_text("gene_a,gene_b,effect\n007,NA,0.5\n")
    (tmp_path / "strength.csv").write_text("sample,007\n01,1.5\n")
    pd.DataFrame({"mscor": [0.25]}).to_parquet(tmp_path / "edges.parquet")
    (tmp_path / "notebook.ipynb").write_text(json.dumps({"metadata": {"papermill": {"parameters": {"fdr": 0.1}}}}))
    with pytest.warns(UserWarning, match="before result folders had a format number"):
        results = load_results(tmp_path)
    assert results.parameters == {"fdr": 0.1}
    assert results.tables["edges"].to_numpy().tolist() == [["007", "NA", 0.5]]
    assert results.tables["strength"].loc["01", "007"] == 1.5
    assert results.tables["edges.parquet"].mscor.item() == 0.25
    with pytest.raises(InputError, match="Run the study again"):
        _ = results.cohort
