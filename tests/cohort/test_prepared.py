import numpy as np
import pandas as pd
import pytest

from ssnkit import InputError, datasets, load_cohort
from ssnkit.cohort.hidden import outcome


def test_numbers_are_groups_if_few_and_a_trend_if_many():
    assert outcome(pd.Series([1.0, 2.0] * 4), [2, 1])[1] == ["2", "1"]
    assert outcome(pd.Series(range(8)), None)[1] is None


@pytest.mark.parametrize("codes", [[20230105, 20230119], [20230105.0, 20230119.0], [0.1234567, 0.1234568]])
def test_long_numbers_stay_apart_as_groups(codes):
    column, levels = outcome(pd.Series(codes * 4), codes)
    assert [float(level) for level in levels] == codes and column.nunique() == 2


def test_no_patient_counts_twice_in_survival():
    names = ["TCGA-AB-0001-01", "TCGA-AB-0002-01", "TCGA-AB-0001-11"]
    samples = pd.DataFrame({"OS.time": [5, 9, 5], "OS": [1, 0, 1]}, names)
    cohort = load_cohort(genes=pd.DataFrame(np.eye(3) + 0.5, names, list("abc")), samples=samples)
    assert len(cohort.select(names[:2]).survival()) == 2
    with pytest.raises(InputError, match="one sample for each patient"):
        cohort.survival()


def test_a_patients_second_sample_does_no_harm_if_it_has_no_survival():
    given = datasets.simulate_rewiring(n_genes=20)
    samples = given.samples.assign(patient_id=[0, *range(52)])
    samples.iloc[0, 1] = None
    cohort = load_cohort(genes=given.genes, samples=samples, group="group")
    with pytest.warns(UserWarning, match="S01"):
        assert cohort.blocks is not None and len(cohort.survival()) == 52


def test_genes_are_named_by_symbol_in_a_list_or_a_file(tmp_path):
    cohort = load_cohort(genes=datasets.simulate_rewiring().genes.rename(columns={"GENE001": "ENSG00000141510"}))
    (tmp_path / "genes.txt").write_bytes(b"TP53\r\n\r\nGENE002,\r\n")
    for names in (["TP53", "GENE002"], str(tmp_path / "genes.txt")):
        assert cohort.find_genes(names) == ["ENSG00000141510", "GENE002"]
    assert list(cohort.choose_genes(5, gene_list=["GENE002"], also=["TP53"])) == ["GENE002", "ENSG00000141510"]
    with pytest.raises(InputError, match=r"not measured.*MYC"):
        cohort.find_genes(["MYC"])


def test_a_selection_keeps_all_tables_in_step():
    cohort = load_cohort(cohort="simulated_cerna", covariates=["batch"])
    part = cohort.select(["S009", "S002"])
    for table in (part.genes, part.mirnas, part.samples, part.covariates, part.constant_genes):
        assert list(table.index) == ["S002", "S009"]
    with pytest.raises(InputError, match="Unknown samples: nobody"):
        cohort.select(["nobody"])
