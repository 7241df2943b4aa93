import runpy

import papermill
import pytest

from ssnkit import InputError, shipped
from ssnkit.parameters import MODELS, Parameters
from ssnkit.run.parameter_file import read_yaml
from ssnkit.run.plan import assigned, make_plan, parameters_cell, read_notebook, read_plan


class Model(Parameters):
    n_draws: int = 10
    fdr: float = 0.05
    sizes: list[int] = [1]  # noqa: RUF012
    gene: str | None = None
    adjust: bool = False


def test_exponents_become_numbers_only_where_numbers_belong():
    checked = Model.checked({"n_draws": "1e6", "fdr": "1e-5", "sizes": ["1e3", 2], "gene": "2310009E13"})
    assert (checked.n_draws, checked.fdr, checked.sizes, checked.gene) == (10**6, 1e-5, [1000, 2], "2310009E13")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"n_draw": 5}, "Did you mean 'n_draws'"),
        ({"n_draws": True}, "n_draws = True: Input should be a number"),
        ({"n_draws": "1e-1"}, "integer"),
        ({"gene": False}, "put the word in quotes"),
        ({"fdr": float("nan")}, "finite"),
        ({"figure_format": "png"}, "'svg' or 'pdf'"),
    ],
)
def test_bad_values_are_named(values, message):
    with pytest.raises(InputError, match=message):
        Model.checked(values)


def test_labels_in_yaml_stay_as_written(tmp_path):
    file = tmp_path / "a.yaml"
    file.write_text("labels: [yes, NO, 007, 1:2, 2024-01-31, 2310009E13]\nothers: [3, 0.5, true, null]\nempty:")
    assert read_yaml(file) == {
        "labels": ["yes", "NO", "007", "1:2", "2024-01-31", "2310009E13"],
        "others": [3, 0.5, True, None],
        "empty": None,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"seed: 1\nseed: 2", "'seed' is given twice, the second time on line 2"),
        (b"a: [1", "Not valid YAML"),
        (b"title: \xe9", "Not valid YAML"),
        (b"", "name: value"),
        (b"seed: 1", "Name a notebook"),
        (b"notebook: absent.ipynb", "no notebook absent.ipynb"),
    ],
)
def test_bad_files_are_explained(tmp_path, text, message):
    (tmp_path / "a.yaml").write_bytes(text)
    with pytest.raises(InputError, match=message):
        read_plan(tmp_path / "a.yaml")


def test_an_edited_copy_may_add_parameters(tmp_path, write_study):
    file = write_study(tmp_path, "a", own="cutoff = 1\nstrict = True\nseed = 7\nlevel = None", cutoff=2)
    file.write_text(file.read_text() + "strict: no\nlevel: 1e-5\n")
    plan = read_plan(file)
    assert (plan.values["cutoff"], plan.values["strict"], plan.parameters.seed) == (2, False, 7)
    assert plan.values["level"] == 1e-5
    with pytest.raises(InputError, match="Did you mean 'cutoff'"):
        read_plan(write_study(tmp_path, "a", own="cutoff = 1", cutof=2))


def test_plain_papermill_refuses_a_typo(tmp_path, write_study):
    check = "from ssnkit.report import Study\nStudy(globals())"
    write_study(tmp_path, "a", check, own="cutoff = 1", bare=True)
    with pytest.raises(papermill.PapermillExecutionError) as raised:
        papermill.execute_notebook(tmp_path / "a.ipynb", None, {"cutoff": 2, "sead": 1}, progress_bar=False)
    assert raised.value.evalue.startswith("Unknown parameter 'sead'. Did you mean 'seed'?")


@pytest.mark.parametrize("name", MODELS)
def test_the_cell_holds_the_defaults(name):
    assert assigned(parameters_cell(read_notebook(name)).source) == MODELS[name].defaults()


def test_the_files_of_a_study_are_known_before_it_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prior.csv").touch()
    plan = make_plan({"notebook": "sponge", "cohort": "liver", "targets": ["TargetScan", "prior.csv#sheet"]})
    assert plan.parameters.paths() == ["prior.csv"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"notebook": "lioness"}, "Give genes"),
        ({"notebook": "null_model", "seed": 2**32}, "less than 4294967296"),
        ({"notebook": "lioness", "genes": "a.csv", "network_folder": __file__}, "is a file"),
        ({"notebook": "comparison", "genes": "a.csv", "sample_sizes": [-20]}, "sample_sizes"),
        ({"notebook": "patient_cerna", "module_sizes": [-1, 5]}, "module_sizes"),
        ({"notebook": "patient_cerna", "module_sizes": [50, 5]}, "fewest genes first"),
        ({"notebook": "sponge", "alphas": [2]}, "alphas"),
        ({"notebook": "lionness"}, "Did you mean 'lioness'"),
        ({"notebook": "sponge", "cohort": "liver"}, "Give targets"),
        ({"notebook": "sponge", "genes": "a.csv", "targets": "none"}, "both genes and mirnas"),
        ({"notebook": "sponge", "cohort": "simulated_cerna", "second_genes": "a.csv"}, "both genes and mirnas"),
    ],
)
def test_an_incomplete_study_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        make_plan(values)


def test_a_copy_of_an_earlier_notebook_is_told_what_to_do(tmp_path, write_study):
    file = write_study(tmp_path, "a", "from ssnkit.report.studies.lioness import Model", bare=True)
    with pytest.raises(InputError, match="Copy today's notebook"):
        read_plan(file)


def test_notebooks_and_docs_agree_with_the_models():
    expected = runpy.run_path(str(shipped.path("scripts", "sync_parameters.py")))["expected"]
    stale = [path.name for path, text in expected() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run: python scripts/sync_parameters.py"
