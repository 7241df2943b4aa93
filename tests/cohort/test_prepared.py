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


@pytest.mark.parametrize(
    "text",
    [
        "GENE01,GENE02\nGENE03,GENE04\n",
        "a\tb\nGENE01\tGENE02\nGENE03\tGENE04",
        "n,gene_a,gene_b\n1,GENE01,GENE02\n2,GENE03,GENE04",
    ],
)
def test_pairs_may_be_in_a_file(tmp_path, text):
    (tmp_path / "pairs.txt").write_text(text)
    cohort = load_cohort(genes=datasets.simulate_rewiring(n_genes=20).genes)
    assert cohort.find_pairs(str(tmp_path / "pairs.txt")) == [("GENE01", "GENE02"), ("GENE03", "GENE04")]
    assert cohort.find_pairs([("GENE01", "GENE02")] * 2) == [("GENE01", "GENE02")]


def test_what_the_tests_would_refuse_is_known_before_any_network_is_built():
    given = datasets.simulate_rewiring(n_genes=20)
    samples = given.samples.assign(site=given.samples.group, rare=["x"] * 50 + ["y"] * 3, OS_STATUS=[1] * 5 + [0] * 48)
    for options, message in (
        ({"group": "rare"}, "fewer than 6"),
        ({"group": "group", "covariates": ["site"]}, "confounded"),
    ):
        with pytest.raises(InputError, match=message):
            load_cohort(genes=given.genes, samples=samples, **options).check_design()
    cohort = load_cohort(genes=given.genes, samples=samples, group="group")
    cohort.check_design()
    with pytest.raises(InputError, match="There are 5 events"):
        cohort.check_design(cohort.survival())


@pytest.mark.parametrize("axis", ["index", "columns"])
def test_a_control_character_in_a_name_is_refused_at_once(axis):
    genes = datasets.simulate_rewiring(n_genes=20).genes.rename({"S01": "S\x0701", "GENE01": "GENE\x0701"}, axis=axis)
    with pytest.raises(InputError, match=r"control character: '\w+\\x0701'"):
        load_cohort(genes=genes)


def test_a_selection_keeps_all_tables_in_step():
    cohort = load_cohort(cohort="simulated_cerna", covariates=["batch"])
    part = cohort.select(["S009", "S002"])
    for table in (part.genes, part.mirnas, part.samples, part.covariates, part.constant_genes):
        assert list(table.index) == ["S002", "S009"]
    with pytest.raises(InputError, match="Unknown samples: nobody"):
        cohort.select(["nobody"])
