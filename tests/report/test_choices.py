from dataclasses import replace

import pandas as pd
import pytest

from ssnkit import InputError, datasets
from ssnkit.report import choices, inputs, subtypes
from ssnkit.report.studies import lioness
from ssnkit.report.studies.patient_cerna import Model


def test_numbers_are_groups_if_few_and_a_trend_if_many():
    samples = pd.DataFrame({"stage": [1.0, 2.0] * 4, "dose": range(8)})
    assert choices.outcome(samples, "stage", [2, 1])[1] == ["2", "1"]
    assert choices.outcome(samples, "dose", None)[1] is None


@pytest.mark.parametrize("codes", [[20230105, 20230119], [20230105.0, 20230119.0], [0.1234567, 0.1234568]])
def test_long_numbers_stay_apart_as_groups(codes):
    column, levels = choices.outcome(pd.DataFrame({"run": codes * 4}), "run", codes)
    assert [float(level) for level in levels] == codes and column.nunique() == 2


def test_no_patient_counts_twice_in_survival():
    names = ["TCGA-AB-0001-01", "TCGA-AB-0002-01", "TCGA-AB-0001-11"]
    samples, parameters = pd.DataFrame({"OS.time": [5, 9, 5], "OS": [1, 0, 1]}, names), lioness.Model(survival=True)
    assert len(choices.survival(parameters, samples[:2])) == 2
    with pytest.raises(InputError, match="one sample for each patient"):
        choices.survival(parameters, samples)


def test_genes_are_named_by_symbol_in_a_list_or_a_file(tmp_path):
    loaded = inputs.load(Model())
    loaded.cohort.genes.rename(columns={"GENE001": "ENSG00000141510"}, inplace=True)
    (tmp_path / "genes.txt").write_bytes(b"TP53\r\n\r\nGENE002,\r\n")
    for names in (["TP53", "GENE002"], str(tmp_path / "genes.txt")):
        assert choices.named(names, loaded) == ["ENSG00000141510", "GENE002"]


def test_a_second_cohort_must_be_new():
    parameters = Model(cohort="simulated_subtypes", second_cohort="simulated_subtypes")
    with pytest.raises(InputError, match=r"must be new.*S001"):
        inputs.load_second(parameters, inputs.load(parameters))


def test_held_out_samples_do_not_reach_the_training_values(tmp_path):
    cohort = datasets.simulated_subtypes()
    genes, files = cohort.genes + 8, {name: str(tmp_path / f"{name}.csv") for name in ("genes", "mirnas", "samples")}
    genes.iloc[:20, 0], cohort.samples.iloc[:4] = None, "rare"
    for name, table in (("genes", genes.T), ("mirnas", cohort.mirnas.T), ("samples", cohort.samples)):
        table.to_csv(files[name])
    parameters = Model(**files, targets="none", impute=0.2)
    training, test = (loaded.cohort for loaded in subtypes.load(parameters))
    assert sorted([*training.genes.index, *test.genes.index]) == list(genes.index)
    assert training.genes.iloc[0, 0] == pytest.approx(genes.loc[training.genes.index].iloc[:, 0].median())
    with pytest.warns(UserWarning, match="rare"):
        assert sum(len(part.genes) for part in subtypes.matched(training, test, parameters)) == 356


def test_a_second_cohort_is_centred_only_if_the_first_came_so():
    cohort = datasets.simulated_subtypes()
    raw, centred = (replace(cohort, genes=genes) for genes in (cohort.genes + 8, cohort.genes - cohort.genes.mean()))
    assert subtypes.matched(raw, raw, Model())[1].genes.equals(raw.genes)
    with pytest.warns(UserWarning, match="centred"):
        pd.testing.assert_frame_equal(subtypes.matched(centred, raw, Model())[1].genes, centred.genes)
