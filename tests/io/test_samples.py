import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ssnkit.errors import InputError
from ssnkit.io import match_labels, match_samples, read_expression, read_samples, sample_type, survival
from ssnkit.io.aliquots import replicates

pytestmark = pytest.mark.filterwarnings("ignore::ssnkit.notes.InputNote")

GCT = "#1.2\n1\t3\nNAME\tDescription\tc\ta\tb\nTP53\tna\t1\t2\t3\n"
SERIES = """!Series_title\t"A study"
!Sample_title\t"first"\t"second"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_characteristics_ch1\t"age: 40"\t"status: well: very"
!Sample_characteristics_ch1\t"status: ill"\t""
!Sample_characteristics_ch1\t"bone"\t"lung"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
"1007_s_at"\t1.5\tnull
!series_matrix_table_end
"""


def columns(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


def test_clinical_sheet(save):
    text = (
        "Clinic;;;;\nid;arm;dose;er;code\n007;Drug ;1,5;+;01\n8;drug;'--;-;02\n9;drug;2;[Not Available]\nTotal;;3,5\n"
    )
    with pytest.warns(UserWarning, match="drug = Drug"):
        table = read_samples(save("a.csv", text))
    assert list(table.index) == ["007", "8", "9"]
    expected = {"arm": ["drug"] * 3, "dose": [1.5, None, 2], "er": ["+", "-", None], "code": ["01", "02", None]}
    assert columns(table) == expected


def test_cbioportal_sheet(save):
    text = "#Patient\tSample\n#Who\tWhich\n#STRING\tSTRING\n#1\t1\nPATIENT_ID\tSAMPLE_ID\np\tp-1\np\tp-2\n"
    assert read_samples(save("a.txt", text))["PATIENT_ID"].to_dict() == {"p-1": "p", "p-2": "p"}


@pytest.mark.parametrize("before", [3, 300])
def test_an_unquoted_separator_shifts_nothing(before, save):
    text = "id,site,arm\n" + "".join(f"s{i},Rome,x\n" for i in range(before)) + "last,Paris, France,y\n"
    with pytest.raises(InputError, match=r"more cells than the header|Expected 3 fields"):
        read_samples(save("a.csv", text))


def test_title_above_a_sparse_sheet(save):
    table = read_samples(save("a.csv", "My cohort, second batch\nid,a,b,c,d\nx,1,,,\ny,2,,,\n"))
    assert table["a"].to_dict() == {"x": 1, "y": 2}


def test_repeated_rows_must_agree_in_something(save):
    assert len(read_samples(save("a.csv", "id,arm\na,x\na,x\nb,y\n"))) == 2
    with pytest.raises(InputError, match="differ in arm: a"):
        read_samples(save("a.csv", "id,arm\na,x\na,y\nb,y\n"))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    rows=st.lists(st.tuples(st.sampled_from(["a b", "x, y", "é;", 'q"', "None"]), st.integers(0, 99)), min_size=2),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_sheet_comes_back(tmp_path_factory, rows, separator, encoding):
    table = pd.DataFrame(rows, columns=["the group", "age"]).rename(index="s{}".format)
    table.to_csv(path := tmp_path_factory.getbasetemp() / "sheet.txt", sep=separator, encoding=encoding)
    assert read_samples(path).to_dict() == table.to_dict()


def test_series_matrix(save):
    table = read_samples(path := save("a.txt", SERIES))
    assert list(table.index) == list(read_expression(path).index) == ["GSM1", "GSM2"]
    assert columns(table) == {
        "title": ["first", "second"],
        "age": [40, None],
        "status": ["ill", "well: very"],
        "characteristics_ch1": ["bone", "lung"],
    }


@pytest.mark.parametrize("labels", ["0 1 0", "ill well ill", "x y x"])
def test_cls_follows_its_gct(labels, save):
    save("a.gct", GCT)
    table = read_samples(save("a.cls", f"3 2 1\n# ill well\n{labels}\n"))
    assert table["class"].to_dict() == {"c": "ill", "a": "well", "b": "ill"}


@pytest.mark.parametrize(("labels", "message"), [("1 0 0", "unclear"), ("0 1", "has 2, for 3 samples")])
def test_cls_that_could_mislabel(labels, message, save):
    with pytest.raises(InputError, match=message):
        read_samples(save("a.cls", f"3 2 1\n#ill well\n{labels}\n"), expression=read_expression(save("b.gct", GCT)))


@pytest.mark.parametrize(
    ("wanted", "labels", "found"),
    [
        ([True, False], ["No", "Yes"], ["Yes", "No"]),
        ([1, 2.0], ["2", "01"], ["01", "2"]),
        ([0], [1.0, 0.0, None], ["0"]),
        ("TUMOR", ["tumour", "normal"], ["tumour"]),
    ],
)
def test_labels_after_yaml(wanted, labels, found):
    assert match_labels(wanted, pd.Series(labels)) == found


@pytest.mark.parametrize(("wanted", "labels"), [("case", ["a", "b"]), (True, ["true", "yes"]), (True, ["0", "1"])])
def test_unknown_or_doubtful_label(wanted, labels):
    with pytest.raises(InputError, match=", ".join(labels)):
        match_labels(wanted, pd.Series(labels))


P = "TCGA-AB-1234"


@pytest.mark.parametrize(
    ("names", "others", "expected"),
    [
        (["X1.a", "007", "S_2"], ["1-a", "7", "s-2"], {"X1.a": "1-a", "007": "7", "S_2": "s-2"}),
        (["a-1", "a_1"], ["a.1"], {}),
        (["CD4+"], ["CD4-"], {}),
        ([f"{P}-01A-11R-A1-07"], [f"{P}-11A", "TCGA.AB.1234.01A.21H"], {f"{P}-01A-11R-A1-07": "TCGA.AB.1234.01A.21H"}),
        ([f"{P}-01B", f"{P}-11A"], [f"{P}-01"], {f"{P}-01B": f"{P}-01"}),
        ([f"{P}-11", f"{P}-01"], [P], {f"{P}-01": P}),
        ([P], [f"{P}-11"], {}),
        ([P], [f"{P}-01", f"{P}-06"], {}),
    ],
)
def test_sample_names_meet(names, others, expected):
    assert match_samples(names, others) == expected


def test_barcodes():
    assert match_samples([f"{P}-01", f"{P}-11"], [P], per_patient=True) == {f"{P}-01": P, f"{P}-11": P}
    assert [sample_type(name) for name in (f"{P}-06A", f"{P}-10", P, "s1")] == ["tumour", "normal", None, None]
    aliquots = pd.Index([f"{P}-01B-11R-9", f"{P}-01A-11R-2", f"{P}-01A-11R-1", f"{P}-11A", P, "s1"])
    assert replicates(aliquots) == [f"{P}-01B-11R-9", f"{P}-01A-11R-1"]


@pytest.mark.parametrize(
    "table",
    [
        {"OS": [1, 0, None], "OS.time": [365.25, 730.5, 3]},
        {"OS_STATUS": ["1:DECEASED", "0:LIVING", "0:LIVING"], "OS_MONTHS": ["12", "24", "[Not Available]"]},
        {
            "vital_status": ["Dead", "Alive", "Dead"],
            "days_to_death": [365.25, None, None],
            "days_to_last_follow_up": [10, 730.5, 5],
        },
    ],
)
def test_usual_survival_columns(table):
    with pytest.warns(UserWarning, match="1 sample: c"):
        found = survival(pd.DataFrame(table, index=list("abc")))
    assert found["time"].tolist() == pytest.approx([12, 24])
    assert (found["event"].tolist(), found.attrs["unit"]) == ([1, 0], "months")


def test_named_survival_columns():
    table = pd.DataFrame({"t": [3, 4], "gone": [True, False], "status": [1, 2]})
    found = survival(table, "t", "gone")
    assert (columns(found), found.attrs["unit"]) == ({"time": [3, 4], "event": [1, 0]}, "units of t")
    with pytest.raises(InputError, match="status '2'"):
        survival(table, "t", "status")
    with pytest.raises(InputError, match="t, gone, status"):
        survival(table)


def test_a_point_that_may_group_thousands_is_not_guessed(save):
    path = save("a.csv", "sample,days\np1,1.200\np2,365\n")
    with pytest.raises(InputError, match="decimal"):
        read_samples(path)
    assert read_samples(path, decimal=",").days.tolist() == [1200, 365]
    with pytest.raises(InputError, match="decimal"):
        survival(pd.DataFrame({"OS.time": ["1.200", "365"], "OS": [1, 0]}))


def test_geos_file_names_meet_their_accessions():
    assert match_samples(["GSM11_a.CEL.gz", "GSM12_b.CEL.gz"], ["GSM12", "GSM1", "GSM11"]) == {
        "GSM11_a.CEL.gz": "GSM11",
        "GSM12_b.CEL.gz": "GSM12",
    }


def test_the_length_of_follow_up_is_not_its_unit():
    table = pd.DataFrame({"time_5year": [10, 20], "dead": [1, 0]})
    assert survival(table, "time_5year", "dead").time.tolist() == [10, 20]


def test_a_column_named_for_censoring_is_remarked_on():
    with pytest.warns(UserWarning, match="in censored for an event"):
        survival(pd.DataFrame({"months": [10, 20], "censored": [1, 0]}), "months", "censored")
