from dataclasses import replace

import pandas as pd
import pytest

from ssnkit import InputError, datasets, load_cohort
from ssnkit.cohort import load_second_cohort, load_training_and_test
from ssnkit.cohort.validation import comparable

SUBTYPES = {"cohort": "simulated_subtypes", "targets": "simulated", "group": "subtype"}


def test_a_second_cohort_must_be_new():
    with pytest.raises(InputError, match=r"must be new.*S001"):
        load_second_cohort(load_cohort(**SUBTYPES), SUBTYPES)


def test_held_out_samples_do_not_reach_the_training_values():
    cohort = datasets.simulated_subtypes()
    genes = cohort.genes + 8
    genes.iloc[:20, 0], cohort.samples.iloc[:4] = None, "rare"
    options = {"genes": genes, "mirnas": cohort.mirnas, "samples": cohort.samples, "targets": "none", "impute": 0.2}
    contrast = ["A", "B", "C", "rare"]
    training, test = load_training_and_test(options | {"group": "subtype", "contrast": contrast}, None, test_share=0.3)
    assert sorted([*training.genes.index, *test.genes.index]) == list(genes.index)
    assert training.genes.iloc[0, 0] == pytest.approx(genes.loc[training.genes.index].iloc[:, 0].median())
    parts = load_training_and_test(options | {"group": "subtype"}, None, test_share=0.3)
    assert sum(len(part.genes) for part in parts) == 356
    assert "Left out 1 group: rare." in set(parts[0].account.what)


def test_a_second_cohort_is_centred_only_if_the_first_came_so():
    cohort = load_cohort(**SUBTYPES)
    raw, centred = (replace(cohort, genes=genes) for genes in (cohort.genes + 8, cohort.genes - cohort.genes.mean()))
    assert comparable(raw, raw, None)[1].genes.equals(raw.genes)
    training, test = comparable(centred, raw, None)
    pd.testing.assert_frame_equal(test.genes, centred.genes)
    assert training.account.what.iloc[-1] == "Centred the new samples on the training cohort's means."
