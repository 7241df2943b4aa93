"""Clinical tables as the GDC and Xena serve them."""

import pandas as pd
import pytest

from ssnkit.errors import InputError
from ssnkit.io import match_labels, read_samples, survival
from ssnkit.io.aliquots import replicates
from ssnkit.io.headings import find_column

pytestmark = pytest.mark.filterwarnings("ignore::ssnkit.notes.InputNote")

CLINICAL = """project.project_id,cases.case_id,cases.submitter_id,{status},{death},{contact},treatments.treatment_type
X,u1,a,Dead,365.25,30,drug
X,u1,a,Dead,365.25,30,rays
X,u2,b,Alive,'--,'--,drug
X,u2,b,Alive,'--,730.5,rays
X,u3,c,Alive,'--,1095.75,drug
X,u3,c,Alive,'--,99,rays
"""
GDC = {
    "status": "demographic.vital_status",
    "death": "demographic.days_to_death",
    "contact": "diagnoses.days_to_last_follow_up",
}
XENA = {key: ".".join(name.split(".")[::-1]) for key, name in GDC.items()}


@pytest.mark.parametrize("names", [GDC, XENA, GDC | {"contact": "follow_ups.days_to_follow_up"}])
def test_rows_for_each_treatment_give_one_survival(names, save):
    with pytest.warns(UserWarning) as notes:
        samples = read_samples(save("a.csv", CLINICAL.format(**names)))
    said = " ".join(str(note.message) for note in notes)
    assert f"longest {names['contact']} of c." in said and "column: treatments.treatment_type" in said
    found = survival(samples)
    assert found["time"].to_dict() == pytest.approx({"a": 12, "b": 24, "c": 36})
    assert found["event"].tolist() == [1, 0, 0]
    with pytest.raises(InputError, match=r"2 samples that are censored.*2 have no time"):
        survival(samples, "days_to_death", "vital_status")


def test_a_disputed_status_is_never_picked(save):
    samples = read_samples(save("a.csv", CLINICAL.format(**GDC) + "X,u3,c,Dead,2000,99,rays\n"))
    with pytest.raises(InputError, match="rows disagree"):
        survival(samples)


@pytest.mark.parametrize(
    ("times", "statuses", "message"),
    [
        ([1, 2, None, None, 3], [1, 1, 0, 0, 0], "3 samples that are censored"),
        ([None, None, 1, 2], [1, 1, 0, 0], "2 samples that had an event"),
        ([1, 2, 3, 4], ["dead", "dead", None, None], "2 with a time have no status"),
    ],
)
def test_survival_that_loses_one_kind_of_patient(times, statuses, message):
    with pytest.raises(InputError, match=message):
        survival(pd.DataFrame({"t": times, "e": statuses}), "t", "e")


def test_a_cohort_may_have_no_survivors():
    assert len(survival(pd.DataFrame({"t": [1, 2], "e": [1, 1]}), "t", "e")) == 2


def test_plain_names_of_columns():
    assert find_column("kind", ["kind.treatments.diagnoses"]) == "kind.treatments.diagnoses"
    assert find_column("age", ["diagnoses.age", "age"]) == "age"
    assert find_column("OS", ["OS.time"]) == "OS"
    with pytest.raises(InputError, match=r"cases\.state, diagnoses\.state"):
        find_column("state", ["cases.state", "diagnoses.state"])


def test_full_width_digits(save):
    table = read_samples(save("a.csv", "id,age,dose,code\n１,６１,１．５,０１\n２,48,－２,０２\n"))
    assert table.to_dict("list") == {"age": [61, 48], "dose": [1.5, -2], "code": ["０１", "０２"]}
    assert list(table.index) == ["１", "２"]
    assert match_labels(1, pd.Series(["１", "２"])) == ["１"]
    assert survival(pd.DataFrame({"t": ["１２", "3"], "e": ["１", "0"]}), "t", "e")["time"].tolist() == [12, 3]


def test_barcodes_in_the_header_are_the_samples(save):
    table = read_samples(save("a.csv", "REF,tcga-aa-0001,tcga-aa-0002\ner,+,-\ndose,2,-\n"))
    assert table["er"].to_dict() == {"tcga-aa-0001": "+", "tcga-aa-0002": "-"}
    assert table["dose"].dropna().tolist() == [2]


@pytest.mark.parametrize(
    ("kept", "other"),
    [
        ("01A-11H-A100-13", "01A-11R-A200-13"),
        ("01A-11R-A100-13", "01A-11T-A200-13"),
        ("01A-11R-A200-07", "01A-21R-A100-07"),
        ("01A-21R-A100-07", "01A-11R-A100-07"),
        ("01A-11R-A100-07", "01B-11H-A200-07"),
    ],
)
def test_which_aliquot_is_kept(kept, other):
    names = [f"TCGA-AA-0001-{kept}", f"TCGA.AA.0001.{other.replace('-', '.')}"]
    assert replicates(pd.Index(names)) == replicates(pd.Index(names[::-1])) == names[1:]
