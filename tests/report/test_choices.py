from dataclasses import replace

import pandas as pd
import pytest

from ssnkit import InputError, datasets
from ssnkit.report import choices, inputs, subtypes
from ssnkit.report.studies.patient_cerna import Model


def test_numbers_are_groups_if_few_and_a_trend_if_many():
    samples = pd.DataFrame({"stage": [1.0, 2.0] * 4, "dose": range(8)})
    assert choices.outcome(samples, "stage", [2, 1])[1] == ["2", "1"]
    assert choices.outcome(samples, "dose", None)[1] is None


def test_numbered_batches_are_categories():
    samples = pd.DataFrame({"batch": [1, 2, 3] * 6, "age": range(40, 58)})
    with pytest.warns(UserWarning, match=r"categories.*: batch.$"):
        assert choices.covariates(samples, ["batch", "age"]).iloc[0].tolist() == ["1", 40]


def test_a_second_cohort_must_be_new():
    parameters = Model(cohort="simulated_subtypes", second_cohort="simulated_subtypes")
    with pytest.raises(InputError, match=r"must be new.*S001"):
        inputs.load_second(parameters, inputs.load(parameters))


def test_held_out_samples_are_disjoint_and_small_subtypes_left_out():
    cohort = datasets.simulated_subtypes()
    cohort.samples.iloc[:4] = "rare"
    with pytest.warns(UserWarning, match="rare"):
        training, test = subtypes.split(cohort, None, Model())
    assert sorted([*training.genes.index, *test.genes.index]) == list(cohort.genes.index[4:])


def test_a_second_cohort_is_centred_only_if_the_first_came_so():
    cohort = datasets.simulated_subtypes()
    raw, centred = (replace(cohort, genes=genes) for genes in (cohort.genes + 8, cohort.genes - cohort.genes.mean()))
    assert subtypes.split(raw, raw, Model())[1].genes.equals(raw.genes)
    with pytest.warns(UserWarning, match="centred"):
        pd.testing.assert_frame_equal(subtypes.split(centred, raw, Model())[1].genes, centred.genes)
