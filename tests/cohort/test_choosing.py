import numpy as np
import pandas as pd
import pytest

from ssnkit import InputError, load_cohort

NAMES = [f"TCGA-AA-000{i}-01A" for i in range(6)]
GENES = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (6, 3)), NAMES, ["TP53", "MYC", "PTEN"])


@pytest.fixture
def diagnoses():
    """The first patient also has an earlier cancer, whose row holds their follow-up. The last has only such rows."""
    rows = [(name[:12], stage, "true", 10) for name, stage in zip(NAMES, ["I", "II", "I", "II", "I"], strict=False)]
    rows += [(NAMES[0][:12], "IV", "false", 99), (NAMES[5][:12], "I", "false", 1), (NAMES[5][:12], "II", "false", 1)]
    columns = ["cases.submitter_id", "diagnoses.stage", "diagnoses.is_primary", "diagnoses.days_to_last_follow_up"]
    return pd.DataFrame(rows[::-1], columns=columns)


def test_a_column_is_found_by_its_plain_name(diagnoses):
    sheet = diagnoses.drop_duplicates("cases.submitter_id", keep="last")
    cohort = load_cohort(genes=GENES, samples=sheet, group="stage", sample_column="submitter_id")
    assert cohort.groups.tolist() == ["I", "II", "I", "II", "I", "I"]
    with pytest.raises(InputError, match="differ in stage"):
        load_cohort(genes=GENES, samples=diagnoses, group="stage")


def test_patients_in_columns(tmp_path):
    genes = GENES.set_axis(list("abcdef"))
    path = tmp_path / "sheet.csv"
    path.write_text("id,f,e,d,c,b,a,a\ner,+,+,+,-,-,-,-\nage,6,5,4,3,2,1,1\ntwin,a,,,,,f,f\narm,x,x,x,y,y,y,x\n")
    cohort = load_cohort(genes=genes, samples=path, group="er")
    assert (cohort.groups.tolist(), cohort.samples["age"].tolist()) == (list("---+++"), [1, 2, 3, 4, 5, 6])
    with pytest.raises(InputError, match="differ in arm: a"):
        load_cohort(genes=genes, samples=path, group="arm")


def test_keep_chooses_among_a_patients_rows(diagnoses):
    sheet = diagnoses.assign(**{"sample_type.samples": "Primary Tumor"})
    cohort = load_cohort(genes=GENES, samples=sheet, group="stage", keep={"is_primary": True, "sample_type": "tumour"})
    assert cohort.groups.tolist() == ["I", "II", "I", "II", "I"]
    assert cohort.samples["diagnoses.days_to_last_follow_up"].tolist() == [99, 10, 10, 10, 10]


@pytest.mark.parametrize("column", ["cases.submitter_id", "case_submitter_id", "cases.case_id", "_PATIENT"])
def test_the_gdcs_column_of_patients(column):
    names = [f"s{i}" for i in range(12)]
    genes = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (12, 3)), names, GENES.columns)
    sheet = pd.DataFrame({column: list("ppqqrrssttuu"), "arm": list("xy" * 6)}, names)
    assert load_cohort(genes=genes, samples=sheet, group="arm").blocks.tolist() == list("ppqqrrssttuu")
