"""New samples are scored from a finished study's folder."""

import numpy as np
import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

from ssnkit import InputError, load_results
from ssnkit.run.cli import app


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patients")
    study = {"notebook": "patient_cerna", "cohort": "simulated_subtypes", "n_draws": 999, "n_permutations": 19}
    (folder / "my.yaml").write_text(yaml.safe_dump(study | {"n_central": 12, "out": str(folder / "my")}))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert CliRunner().invoke(app, ["run", "my.yaml"]).exit_code == 0
    return load_results(folder / "my")


def test_the_study_saves_accuracy_predictions_and_each_subtypes_mscor(results):
    accuracy, saved, edges = (results.tables[name] for name in ("accuracy", "predictions", "edges"))
    assert (len(results.cohort.genes), len(results.second_cohort.genes)) == (252, 108)
    assert list(saved.index) == list(results.tables["test_scores"].index) == list(results.second_cohort.genes.index)
    assert (saved.predicted == saved.observed).mean() == pytest.approx(accuracy.accuracy["Modules"])
    assert accuracy.accuracy["Modules"] > accuracy.accuracy["Majority class"] + 0.1
    assert edges.mscor_C.head(50).mean() < 0.1 < 0.3 < edges.mscor_A.head(50).mean()


@pytest.mark.parametrize("rows", [slice(None), slice(7, 8)])
def test_later_samples_get_what_the_test_samples_got(results, rows, tmp_path):
    results.second_cohort.genes[rows].iloc[:, ::-1].T.to_csv(tmp_path / "later.csv")
    found = results.score(genes=tmp_path / "later.csv", orientation="samples_in_columns")
    saved = results.tables["predictions"][rows].drop(columns="observed")
    pd.testing.assert_frame_equal(found[list(saved)], saved, check_dtype=False, check_index_type=False)


def test_another_scale_is_centred_or_refused(results):
    later = results.second_cohort.genes
    shifted = later + np.random.default_rng(0).normal(8, 2, later.shape[1])
    with pytest.warns(UserWarning, match="Centred the new samples"):
        assert (results.score(genes=shifted).predicted == results.tables["predictions"].predicted).mean() > 0.7
    with pytest.raises(InputError, match="not on the scale"):
        results.score(genes=shifted[:3])
    with pytest.warns(UserWarning, match=f"distrust their scores: {later.index[0]}"):
        results.score(genes=pd.concat([shifted[:1], later[1:]]))


def test_missing_genes_are_named(results):
    later, members = results.second_cohort.genes, results.tables["module_genes"].gene.unique()
    with pytest.warns(UserWarning, match=f"lack {members[0]}"):
        assert len(results.score(genes=later.drop(columns=members[0]))) == len(later)
    with pytest.raises(InputError, match="lack most of"):
        results.score(genes=later.drop(columns=members))
    with pytest.raises(InputError, match="are not the study's"):
        results.score(genes=later.add_prefix("x"))
