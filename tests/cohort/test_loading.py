import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose

from ssnkit import InputError, datasets, io, load_cohort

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
    return usual | options


def own(**options):
    return {"genes": "logged.csv", "samples": "sheet.csv"} | options


def load(options, **more):
    return load_cohort(**options | more)


def story(loaded):
    return " ".join(loaded.account.to_numpy().ravel())


def test_tcga_download_from_start_to_end():
    loaded = load(cerna())
    kept = COUNTS[TUMOURS].T
    assert_allclose(loaded.genes, np.log2(kept.div(kept.sum(axis=1), axis=0) * 1e6 + 1))
    assert_allclose(loaded.mirnas, MIRNAS[:0:-1])
    assert list(loaded.mirnas.index) == list(loaded.samples.index) == TUMOURS
    assert loaded.targets.to_numpy().tolist() == [[TP53, "hsa-miR-1-3p", 1], [MALAT1, "hsa-miR-1-3p", 1]]
    assert (loaded.symbols.to_dict(), loaded.lncrnas) == ({TP53: "TP53", MALAT1: "MALAT1", PTEN: "PTEN"}, {MALAT1})
    assert list(loaded.files) == ["counts.tsv", "mirnas.csv", "prior.csv"]
    assert loaded.files["prior.csv"] == hashlib.sha256(Path("prior.csv").read_bytes()).hexdigest()
    for dropped in ("__no_feature", "_PAR_Y", "ENSG00000000003", "0001-01B", "0000-11A", "library size"):
        assert dropped in story(loaded)


def test_tumours_and_normals_are_pooled_only_on_request():
    with pytest.raises(InputError, match="6 tumour, 1 normal"):
        load(cerna(keep={}))
    assert len(load(cerna(keep={}, covariates=["sample_type"])).genes) == 7
    assert len(load(cerna(keep={"sample_type": ["normal", "tumour"]})).genes) == 7


def test_patient_rows_join_to_all_their_samples():
    rows = [f"u{i},{patient},{40 + i},{drug}\n" for i, patient in enumerate(PATIENTS) for drug in "xy"]
    study = own(genes="counts.tsv", samples=write("gdc.csv", "case_id,submitter,age,drug\n" + "".join(rows)))
    assert load(study, covariates=["age"]).samples["age"].tolist() == [40, 41, 42, 43, 44, 45, 40]
    assert load(study, group="submitter").samples["submitter"].tolist() == [*PATIENTS, PATIENTS[0]]
    with pytest.raises(InputError, match="differ in drug"):
        load(study, group="drug")


def test_a_second_sheet_joins_through_a_shared_column():
    sheets = [write("s.csv", "id,patient\na,p\nb,p\nc,q\n"), write("p.csv", "patient,sex\nq,F\np,M\n")]
    assert load(own(samples=sheets), group="sex").samples["sex"].to_dict() == {"a": "M", "b": "M", "c": "F"}


@pytest.mark.parametrize("turned", [False, True])
def test_samples_are_found_and_matched_by_name(turned):
    (LOGGED.T if turned else LOGGED).to_csv("logged.csv")
    loaded = load(own(), covariates=["age"], group="arm")
    assert loaded.samples.to_dict("list") == {"arm": ["No", "No", "Yes", "Yes"], "age": [4, 3, 2, 1]}
    assert_allclose(loaded.genes, LOGGED.T.loc[list("cdef")])
    assert "2 samples: a, b. Their value of arm is missing" in story(loaded)


def test_sheets_inside_and_beside_the_expression_file():
    values = LOGGED.rename_axis("ID_REF").to_csv(sep="\t")
    head = "!Sample_geo_accession\ta\tb\tc\td\te\tf\n!Sample_characteristics_ch1" + "\tarm: 1\tarm: 2" * 3
    series = write("series.txt", f"{head}\n!series_matrix_table_begin\n{values}!series_matrix_table_end\n")
    assert list(load(own(genes=series, samples=None, keep={"arm": 2})).genes.index) == list("bdf")
    classes = own(genes=series, samples=write("a.cls", "6 2 1\n# x y\n0 0 0 1 1 1\n"), keep={"class": "y"})
    assert list(load(classes).genes.index) == list("def")


@pytest.mark.parametrize(
    ("options", "needs", "message"),
    [
        ({"samples": None}, [], "Are the samples its columns"),
        ({}, ["Arms"], "Did you mean 'arm'"),
        ({"keep": {"arm": "maybe"}}, [], "No, Yes"),
        ({"keep": {"arm": True}}, [], "Too few samples"),
        ({"genes": "counts.tsv"}, [], "TCGA-AA-0000-01A.*f, e, d"),
        ({"genes": "counts.tsv", "samples": None}, ["arm"], "no column 'arm'"),
        ({"genes": None}, [], "Give genes"),
    ],
)
def test_what_cannot_be_settled(options, needs, message):
    with pytest.raises(InputError, match=message):
        load(own(**options), covariates=needs)


def test_a_stray_word_does_not_make_a_number_a_category():
    write("sheet.csv", "id,age\na,31\nb,42\nc,53\nd,64\ne,75\nf,>89\n")
    with pytest.raises(InputError, match="'>89' for f"):
        load(own(), covariates=["age"])


def test_gaps_need_a_rule():
    LOGGED.mask(LOGGED.eq(LOGGED.loc["v", "c"])).assign(g=np.nan).to_csv("logged.csv")
    with pytest.raises(InputError, match=r"logged\.csv.*v in c.*impute"):
        load(own())
    assert list(load(own(impute=0)).genes) == ["u", "w"]
    assert load(own(impute=0.2)).genes.loc["c", "v"] == pytest.approx(LOGGED.loc["v"].drop("c").median())


def test_probes_are_mapped_and_collapsed():
    study = own(gene_map=write("map.csv", "probe,gene\nu,EGFR\nv,EGFR\nw,A /// B\n"))
    with pytest.raises(InputError, match=r"more than once: EGFR.*collapse"):
        load(study)
    genes = load(study, collapse="mean").genes
    assert list(genes) == ["EGFR"]
    assert_allclose(genes["EGFR"], LOGGED[:2].mean())


def test_repeated_samples_of_counts_are_still_counts():
    pd.concat([COUNTS[TUMOURS], COUNTS[TUMOURS] + 1], axis=1).to_csv("twice.csv")
    loaded = load(own(genes="twice.csv", samples=None, collapse="mean"))
    assert_allclose((2**loaded.genes - 1).sum(axis=1), 1e6)


def test_linear_values_are_logged_unless_told_otherwise():
    (linear := 2**LOGGED).to_csv("logged.csv")
    assert_allclose(load(own()).genes, np.log2(linear.T + 1))
    assert_allclose(load(own(transform="none")).genes, linear.T)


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
    loaded, cohort = load_cohort(cohort="simulated_cerna"), datasets.simulated_cerna()
    assert_allclose(loaded.genes, cohort.genes)
    assert len(loaded.targets) == len(cohort.targets)
    assert loaded.truth.equals(cohort.truth)


def assert_same(first, second):
    for name in ("genes", "mirnas", "samples", "targets"):
        if getattr(first, name) is not None:
            pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name), rtol=1e-12)


def test_tables_in_memory_give_what_their_files_give():
    tables = {
        "genes": pd.read_csv("counts.tsv", sep="\t", index_col=0).T,
        "mirnas": MIRNAS,
        "targets": pd.read_csv("prior.csv"),
    }
    assert_same(load(cerna()), load(cerna(**tables)))
    from_files = load(own(), group="arm", covariates=["age"])
    for sheet in (pd.read_csv("sheet.csv", index_col=0), [pd.read_csv("sheet.csv", index_col=0)]):
        assert_same(from_files, load(own(genes=LOGGED.T, samples=sheet), group="arm", covariates=["age"]))
    assert_same(from_files, load(own(genes=LOGGED, orientation="samples_in_columns"), group="arm", covariates=["age"]))
    assert_same(load(own()), load(own(genes=Path("logged.csv"), samples=[Path("sheet.csv")])))


def test_row_numbers_in_memory_are_never_names():
    genes = LOGGED.T.set_axis(pd.Index(range(1, 7), name="sample")).reset_index()
    samples = pd.DataFrame({"sample": [6, 5, 4, 3, 2, 1], "arm": list("xxxyyy")})
    loaded = load_cohort(genes=genes, samples=samples, group="arm")
    assert_allclose(loaded.genes, LOGGED.T)
    assert loaded.groups.tolist() == list("yyyxxx")
    for nameless in (LOGGED.T.to_numpy(), LOGGED.T.reset_index(drop=True).add_prefix("gene_")):
        with pytest.raises(InputError, match="add a column of names"):
            load_cohort(genes=nameless)


def test_a_table_in_memory_is_turned_if_its_genes_are_plainly_in_rows():
    assert list(load_cohort(genes=COUNTS[TUMOURS]).genes.index) == TUMOURS


def test_tables_of_any_type_and_labels_from_numpy():
    samples = pd.DataFrame({"flag": [True, False] * 3, "day": pd.to_datetime(["2020-01-02"] * 6)}, list("abcdef"))
    options = {"group": "flag", "contrast": list(samples.flag.unique()), "keep": {"day": "2020-01-02"}}
    mixed = LOGGED.T.astype(object)
    mixed.iloc[0, 0] = repr(mixed.iloc[0, 0])
    for given in ({"genes": mixed, "samples": samples}, {"genes": AnnData(LOGGED.T, obs=samples)}):
        loaded = load_cohort(**given, **options)
        assert_allclose(loaded.genes, LOGGED.T)
        assert loaded.contrast == ["True", "False"]


def test_the_callers_tables_stay_as_they_are_and_keep_their_library_sizes():
    logged = io.log_cpm(COUNTS[TUMOURS].T)
    before = logged.copy()
    assert load_cohort(genes=logged).genes.attrs == logged.attrs != {}
    pd.testing.assert_frame_equal(logged, before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cohort": "liver", "genes": "logged.csv"}, "not both"),
        ({}, "Give genes"),
        ({"genes": "logged.csv", "covariate": ["age"]}, "Did you mean 'covariates'"),
        ({"genes": "logged.csv", "targets": "none"}, "both genes and mirnas"),
        ({"genes": {}}, r"genes = {}: Input should be a valid string; or Input should be a valid list\.$"),
        ({"cohort": "simulated_cerna", "targets": ["none", "mircode"]}, "both none and a prior"),
        (cerna(targets="simulated"), "Only the cohorts"),
    ],
)
def test_options_are_checked_as_a_studys_parameters_are(options, message):
    with pytest.raises(InputError, match=message):
        load_cohort(**options)
