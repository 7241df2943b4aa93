import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ssnkit import InputError, load_cohort
from ssnkit.io import match_samples, read_expression
from ssnkit.notes import collecting

pytestmark = pytest.mark.filterwarnings("ignore::ssnkit.notes.InputNote")

SAMPLES = ["S1", "S10", "S2", "S3"]
COUNTS = pd.DataFrame(np.random.default_rng(0).integers(50, 900, (6, 4)), [f"G{i}" for i in range(6)], SAMPLES)
RATES = 1e6 * COUNTS / COUNTS.sum()


def rows(table, *headers):
    return "".join(",".join(["gene", *header]) + "\n" for header in headers) + table.to_csv(header=False)


def assert_counts(path):
    with collecting() as notes:
        read = read_expression(path)
    assert list(read.index) == SAMPLES and list(read.columns) == list(COUNTS.index)
    assert_allclose(read.T, COUNTS)
    assert any(what.startswith("Used") for what, _ in notes)


@pytest.mark.parametrize(
    ("rate", "count"),
    [
        ("{}_FPKM", "{}"),
        ("{}(norm)", "{}"),
        ("{} (norm)", "{}"),
        ("TPM.{}", "NumReads.{}"),
        ("{}_normalized_counts", "{}_raw_counts"),
        ("{}_tpm", "{}_Read_Count"),
        ("reads_per_million_miRNA_mapped_{}", "read_count_{}"),
        ("{} [log2CPM]", "{} [expected count]"),
        ("fpkm_uq_unstranded_{}", "unstranded_{}"),
        ("{}", "{}"),
    ],
)
def test_one_measure_is_used(rate, count, save):
    table = pd.concat([RATES.rename(columns=rate.format), COUNTS.rename(columns=count.format)], axis=1)
    table["total"] = table["read_count"] = table["Total (norm)"] = COUNTS.sum(axis=1)
    assert_counts(save("a.csv", table.to_csv()))


TWICE = [name for name in SAMPLES for _ in "ab"]
SPANNED = [cell for name in SAMPLES for cell in (name, "")]


@pytest.mark.parametrize(
    "headers",
    [
        (TWICE, ["RPM", "count"] * 4),
        (TWICE, ["scaled_estimate", "raw_count"] * 4),
        (TWICE, ["my own unit", "reads"] * 4),
        (SPANNED, ["TPM", "Counts"] * 4),
        (["RPM", "count"] * 4, TWICE),
    ],
)
def test_a_header_row_may_name_the_measure(headers, save):
    path = save("a.csv", rows(pd.concat([RATES, COUNTS], axis=1)[SAMPLES], *headers))
    assert_counts(path)
    loaded = load_cohort(genes=path, orientation="samples_in_columns", collapse="sum", transform="none")
    assert_allclose(loaded.genes.T, COUNTS)


def test_measures_over_blocks_of_samples_and_in_rows(save):
    both = pd.concat([RATES, COUNTS], axis=1)
    assert_counts(save("a.csv", rows(both, ["TPM", "", "", "", "Counts", "", "", ""], SAMPLES * 2)))
    turned = pd.concat([RATES.add_suffix("_rpm"), COUNTS.add_suffix("_count")], axis=1).T
    assert_allclose(read_expression(save("a.csv", turned.to_csv()), orientation="samples_in_rows").T, COUNTS)


def test_measures_without_samples_are_refused(save):
    with pytest.raises(InputError, match="name measures"):
        read_expression(save("a.csv", rows(COUNTS, ["count", "tpm"] * 2)))


@pytest.mark.parametrize("names", [["P1", "P1_norm", "P2", "P2_norm"], ["P1_tum", "P1_norm", "raw_milk", "TPM1"]])
def test_different_samples_are_not_taken_for_measures(names, save):
    assert list(read_expression(save("a.csv", rows(COUNTS, names))).index) == names


@pytest.mark.parametrize(
    "header", ["tpm_unstranded,unstranded,stranded_first,fpkm_uq_unstranded", "TPM,NumReads,Length,EffectiveLength"]
)
def test_a_file_of_one_sample(header, save):
    read = read_expression(save("K7.quant.csv", rows(COUNTS, header.split(","))))
    assert list(read.index) == ["K7"]
    assert_allclose(read.iloc[0], COUNTS["S10"])


@pytest.mark.parametrize("first", ["ENSG00000000009.1,1,2,3", "GENE1,1,2,3", "TP53,1,NA,3", "hsa-miR-1-3p,4,5,6"])
def test_a_gene_is_no_header(first, save):
    with pytest.raises(InputError, match="Add a header"):
        read_expression(save("a.csv", f"{first}\nGENE2,7,5,9\nGENE3,2,8,1\n"))


@pytest.mark.parametrize(
    "form",
    [
        "/data/run_2/{}.sorted.bam",
        "C:\\bams\\{}.bam",
        "read_count_{}",
        "{}.genes.results",
        "star/{}Aligned.sortedByCoord.out.bam",
        "{0}/{0}.bam",
        "quants/{}/quant.sf",
        "X.data.bam.{}.markdup.bam",
        "{}_hg38_v2",
    ],
)
def test_decorated_names_meet_their_samples(form):
    decorated = [form.format(name) for name in SAMPLES]
    assert match_samples(decorated, SAMPLES[::-1]) == dict(zip(decorated, SAMPLES, strict=True))
    assert match_samples(SAMPLES, decorated[::-1]) == dict(zip(SAMPLES, decorated, strict=True))
    assert list(match_samples(decorated, [f"{name}.cram" for name in SAMPLES])) == decorated


@pytest.mark.parametrize(
    ("form", "other"),
    [
        ("P{}_T", "P{}_N"),
        ("P{}.T.bam", "P{}.N.bam"),
        ("P{}_norm", "P{}_tum"),
        ("tumour_{}", "normal_{}"),
        ("tumour_{}", "{}"),
        ("S{}0.bam", "S{}"),
        ("x/TCGA-AA-000{}-11A.bam", "TCGA-AA-000{}-01A"),
        ("TCGA-AA-000{}-11A", "TCGA-AA-000{}"),
    ],
)
def test_different_samples_never_meet(form, other):
    assert match_samples(map(form.format, "123"), map(other.format, "123")) == {}


def test_names_that_only_their_folders_tell_apart_meet_nothing():
    assert match_samples(["t/P1.bam", "n/P1.bam", "t/P2.bam", "n/P2.bam"], ["P1", "P2"]) == {}


def test_samples_that_lack_the_measure_are_not_lost(save):
    with pytest.raises(InputError, match="P1_norm_count, P1_norm_tpm lack count"):
        read_expression(save("a.csv", rows(COUNTS, ["P1_tum_count", "P1_tum_tpm", "P1_norm_count", "P1_norm_tpm"])))


def test_a_shortened_name_does_not_take_its_patients_rows():
    rows = [(f"P{i}", f"P{i}_{tissue}", tissue) for i in range(4) for tissue in "NT"]
    samples = pd.DataFrame(rows, columns=["patient", "library", "tissue"])
    genes = COUNTS.T.set_axis([f"P{i}_T" for i in range(4)])
    assert load_cohort(genes=genes, samples=samples).samples["tissue"].tolist() == ["T"] * 4


def test_a_sample_may_be_called_norm_or_raw(save):
    read = read_expression(save("a.csv", "gene,Norm,Tum,Norm_2,RAW\nTP53,1,2,3,4\nMYC,8,5,7,6\n"))
    assert list(read.index) == ["Norm", "Tum", "Norm_2", "RAW"]


def test_the_statistics_of_a_test_are_no_samples(save):
    header = "gene,a,b,logFC,AveExpr,P.Value,adj.P.Val,log2FoldChange,padj,FDR\n"
    read = read_expression(save("a.csv", header + "TP53,7.1,8.1" + ",0.5" * 7 + "\nMYC,5.2,6.3" + ",0.1" * 7))
    assert list(read.index) == ["a", "b"]


def test_maxquants_intensities_are_measures_of_the_same_samples(save):
    header = "gene,LFQ intensity a,LFQ intensity b,Intensity a,Intensity b,iBAQ a,iBAQ b\n"
    assert list(read_expression(save("a.csv", header + "TP53,1,2,3,4,5,6\nMYC,7,8,9,1,2,3\n")).index) == ["a", "b"]
