import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ssnkit.errors import InputError
from ssnkit.report.inputs import CernaInputs, ExpressionInputs, load

TP53, MALAT1, PTEN = "ENSG00000141510", "ENSG00000251562", "ENSG00000171862"
PATIENTS = [f"TCGA-AA-000{i}" for i in range(6)]
TUMOURS = [f"{patient}-01A" for patient in PATIENTS]
RNG = np.random.default_rng(0)
COUNTS = pd.DataFrame(
    RNG.integers(50, 900, (3, 8)),
    index=[f"{TP53}.4", f"{MALAT1}.1", f"{PTEN}.2"],
    columns=[*TUMOURS, f"{PATIENTS[0]}-11A", f"{PATIENTS[1]}-01B"],
)
MIRNAS = pd.DataFrame(
    RNG.normal(5, 1, (7, 2)),
    index=[name[:15].replace("-", ".") for name in COUNTS.columns[6::-1]],
    columns=["hsa-miR-1-3p", "hsa-miR-2-5p"],
)
LOGGED = pd.DataFrame(RNG.normal(8, 1, (3, 6)), index=["u", "v", "w"], columns=list("abcdef"))
SHEET = "id,arm,age\nf,Yes,1\ne,yes ,2\nd,No,3\nc,No,4\nb,,5\nz,No,6\n"


class Adjusted(CernaInputs):
    covariates: tuple[str, ...] = ()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    extra = pd.DataFrame([[0] * 8, [7] * 8, [10**6] * 8], ["ENSG00000000003.1", f"{TP53}.4_PAR_Y", "__no_feature"])
    pd.concat([COUNTS, extra.set_axis(COUNTS.columns, axis=1)]).to_csv("counts.tsv", sep="\t")
    MIRNAS.to_csv("mirnas.csv")
    LOGGED.to_csv("logged.csv")
    write("prior.csv", "gene,mirna\nTP53,hsa-miR-1-3p\nMALAT1,hsa-miR-1-3p\nMYC,hsa-miR-2-5p\n")
    write("sheet.csv", SHEET)


def write(name, text):
    Path(name).write_text(text)
    return name


def cerna(**options):
    usual = {"genes": "counts.tsv", "mirnas": "mirnas.csv", "targets": "prior.csv", "keep": {"sample_type": "tumor"}}
    return Adjusted(**usual | options)


def own(**options):
    return ExpressionInputs(**{"genes": "logged.csv", "samples": "sheet.csv"} | options)


def story(inputs):
    return " ".join(inputs.account.to_numpy().ravel())


def test_tcga_download_from_start_to_end():
    inputs = load(cerna())
    kept = COUNTS[TUMOURS].T
    assert_allclose(inputs.cohort.genes, np.log2(kept.div(kept.sum(axis=1), axis=0) * 1e6 + 1))
    assert_allclose(inputs.cohort.mirnas, MIRNAS[:0:-1])
    assert list(inputs.cohort.mirnas.index) == list(inputs.cohort.samples.index) == TUMOURS
    assert inputs.targets.to_numpy().tolist() == [[TP53, "hsa-miR-1-3p", 1], [MALAT1, "hsa-miR-1-3p", 1]]
    assert (inputs.symbols.to_dict(), inputs.lncrnas) == ({TP53: "TP53", MALAT1: "MALAT1", PTEN: "PTEN"}, {MALAT1})
    assert list(inputs.files) == cerna().paths()
    assert inputs.files["prior.csv"] == hashlib.sha256(Path("prior.csv").read_bytes()).hexdigest()
    for dropped in ("__no_feature", "_PAR_Y", "ENSG00000000003", "0001-01B", "0000-11A", "library size"):
        assert dropped in story(inputs)


def test_tumours_and_normals_are_pooled_only_on_request():
    with pytest.raises(InputError, match="6 tumour, 1 normal"):
        load(cerna(keep={}))
    assert len(load(cerna(keep={}, covariates=["sample_type"])).cohort.genes) == 7
    assert len(load(cerna(keep={"sample_type": ["normal", "tumour"]})).cohort.genes) == 7


def test_patient_rows_join_to_all_their_samples():
    rows = [f"u{i},{patient},{40 + i},{drug}\n" for i, patient in enumerate(PATIENTS) for drug in "xy"]
    study = own(genes="counts.tsv", samples=write("gdc.csv", "case_id,submitter,age,drug\n" + "".join(rows)))
    assert load(study, needs=["age"]).cohort.samples["age"].tolist() == [40, 41, 42, 43, 44, 45, 40]
    assert load(study, labels=["submitter"]).cohort.samples["submitter"].tolist() == [*PATIENTS, PATIENTS[0]]
    with pytest.raises(InputError, match="differ in drug"):
        load(study, labels=["drug"])


def test_a_second_sheet_joins_through_a_shared_column():
    sheets = [write("s.csv", "id,patient\na,p\nb,p\nc,q\n"), write("p.csv", "patient,sex\nq,F\np,M\n")]
    assert load(own(samples=sheets), labels=["sex"]).cohort.samples["sex"].to_dict() == {"a": "M", "b": "M", "c": "F"}


@pytest.mark.parametrize("turned", [False, True])
def test_samples_are_found_and_matched_by_name(turned):
    (LOGGED.T if turned else LOGGED).to_csv("logged.csv")
    inputs = load(own(), needs=["age"], labels=["arm"])
    assert inputs.cohort.samples.to_dict("list") == {"arm": ["No", "No", "Yes", "Yes"], "age": [4, 3, 2, 1]}
    assert_allclose(inputs.cohort.genes, LOGGED.T.loc[list("cdef")])
    assert "1 sample: b. They have no arm" in story(inputs)


def test_sheets_inside_and_beside_the_expression_file():
    values = LOGGED.rename_axis("ID_REF").to_csv(sep="\t")
    head = "!Sample_geo_accession\ta\tb\tc\td\te\tf\n!Sample_characteristics_ch1" + "\tarm: 1\tarm: 2" * 3
    series = write("series.txt", f"{head}\n!series_matrix_table_begin\n{values}!series_matrix_table_end\n")
    assert list(load(own(genes=series, samples=None, keep={"arm": 2})).cohort.genes.index) == list("bdf")
    classes = own(genes=series, samples=write("a.cls", "6 2 1\n# x y\n0 0 0 1 1 1\n"), keep={"class": "y"})
    assert list(load(classes).cohort.genes.index) == list("def")


@pytest.mark.parametrize(
    ("options", "needs", "message"),
    [
        ({"samples": None}, [], "Are the samples its columns"),
        ({}, ["Arms"], "Did you mean 'arm'"),
        ({"keep": {"arm": "maybe"}}, [], "No, Yes"),
        ({"keep": {"arm": True}}, [], "Too few samples"),
        ({"genes": "counts.tsv"}, [], "TCGA-AA-0000-01A.*f, e, d"),
        ({"genes": "counts.tsv", "samples": None}, ["arm"], "no column 'arm'"),
        ({"genes": None}, [], "give genes or cohort"),
    ],
)
def test_what_cannot_be_settled(options, needs, message):
    with pytest.raises(InputError, match=message):
        load(own(**options), needs=needs)


def test_a_stray_word_does_not_make_a_number_a_category():
    write("sheet.csv", "id,age\na,31\nb,42\nc,53\nd,64\ne,75\nf,>89\n")
    with pytest.raises(InputError, match="'>89' for f"):
        load(own(), needs=["age"])


def test_gaps_need_a_rule():
    LOGGED.mask(LOGGED.eq(LOGGED.loc["v", "c"])).assign(g=np.nan).to_csv("logged.csv")
    with pytest.raises(InputError, match=r"logged\.csv.*v in c.*impute"):
        load(own())
    assert list(load(own(impute=0)).cohort.genes) == ["u", "w"]
    assert load(own(impute=0.2)).cohort.genes.loc["c", "v"] == pytest.approx(LOGGED.loc["v"].drop("c").median())


def test_probes_are_mapped_and_collapsed():
    study = own(gene_map=write("map.csv", "probe,gene\nu,EGFR\nv,EGFR\nw,A /// B\n"))
    with pytest.raises(InputError, match=r"more than once: EGFR.*collapse"):
        load(study)
    genes = load(study.model_copy(update={"collapse": "mean"})).cohort.genes
    assert list(genes) == ["EGFR"]
    assert_allclose(genes["EGFR"], LOGGED[:2].mean())


def test_repeated_samples_of_counts_are_still_counts():
    pd.concat([COUNTS[TUMOURS], COUNTS[TUMOURS] + 1], axis=1).to_csv("twice.csv")
    inputs = load(own(genes="twice.csv", samples=None, collapse="mean"))
    assert_allclose((2**inputs.cohort.genes - 1).sum(axis=1), 1e6)


def test_linear_values_are_logged_unless_told_otherwise():
    (linear := 2**LOGGED).to_csv("logged.csv")
    assert_allclose(load(own()).cohort.genes, np.log2(linear.T + 1))
    assert_allclose(load(own(transform="none")).cohort.genes, linear.T)


def test_priors_are_translated_and_summed():
    second = write("second.csv", f"gene,mirna,score\n{TP53},MIMAT1,2\n")
    with pytest.raises(InputError, match=r"second\.csv.*MIMAT1.*hsa-miR-1-3p.*families"):
        load(cerna(targets=second))
    names = write("names.csv", "hsa-miR-1-3p,MIMAT1\nhsa-miR-2-5p,MIMAT2\n")
    assert load(cerna(targets=["prior.csv", second], mirna_map=names)).targets["score"].tolist() == [3, 1]
    assert load(cerna(targets="none")).targets is None
    with pytest.raises(InputError, match="Give targets"):
        load(cerna(targets=None))
    with pytest.raises(InputError, match=f"Trp53.*{TP53}"):
        load(cerna(targets=write("mouse.csv", "gene,mirna\nTrp53,miR-1-3p\n")))


def test_shipped_cohort_is_left_as_it_is():
    from ssnkit.datasets.simulated import simulated_cerna

    inputs, cohort = load(CernaInputs(cohort="simulated_cerna")), simulated_cerna()
    assert_allclose(inputs.cohort.genes, cohort.genes)
    assert len(inputs.targets) == len(cohort.targets)
    assert inputs.cohort.truth.equals(cohort.truth)


def test_what_the_runner_checks_first():
    study = CernaInputs(cohort="liver", targets=["TargetScan", "prior.csv#sheet"])
    assert (study.shipped_data(), study.paths()) == (["liver", "targetscan"], ["prior.csv"])
    with pytest.raises(InputError, match="not both"):
        ExpressionInputs.checked({"cohort": "liver", "genes": "logged.csv"})
    with pytest.raises(InputError, match="not both"):
        load(own().model_copy(update={"cohort": "simulated_rewiring"}))
    with pytest.raises(InputError, match="Give genes"):
        ExpressionInputs().check_file()
