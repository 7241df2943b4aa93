import gzip

import numpy as np
import pytest

from ssnkit import InputError, io, load_cohort
from ssnkit.notes import collecting

GENES = ["TP53", "MYC", "EGFR", "KRAS"]
SAMPLES = ["P1_T", "P2_T", "P3_T"]
COUNTS = np.array([[120, 800, 55, 0], [340, 420, 80, 7], [95, 990, 31, 12]])
HTSEQ = ("{s}.htseq.counts", "", "{g}\t{n}\n", "__no_feature\t9\n")
STAR = ("{s}_ReadsPerGene.out.tab", "N_unmapped\t1\t1\t1\n", "{g}\t{n}\t3\t4\n", "")
RSEM = (
    "{s}.genes.results",
    "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n",
    "{g}\tt1,t2\t900.5\t700.5\t{n}.00\t1.5\t2.5\n",
    "",
)
FEATURECOUNTS = (
    "{s}.txt",
    '# Program:featureCounts v2; Command:"featureCounts" "-a"\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tbam/{s}.bam\n',
    "{g}\t1\t10\t90\t+\t81\t{n}\n",
    "",
)
SALMON = ("{s}_quant/quant.sf", "Name\tLength\tEffectiveLength\tTPM\tNumReads\n", "{g}\t900\t7.5\t1.5\t{n}.000\n", "")
KALLISTO = ("{s}/abundance.tsv", "target_id\tlength\teff_length\test_counts\ttpm\n", "{g}\t900\t7.5\t{n}\t1.5\n", "")
CSV = ("{s}.csv", "gene,{s}\n", "{g},{n}\n", "")


def write(folder, form, samples=SAMPLES, order=range(4)):
    name, header, row, footer = form
    for sample in samples:
        path = folder / name.format(s=sample)
        path.parent.mkdir(exist_ok=True)
        counts = COUNTS[SAMPLES.index(sample)]
        path.write_text(header.format(s=sample) + "".join(row.format(g=GENES[i], n=counts[i]) for i in order) + footer)
    return path


def read(source):
    with collecting() as notes:
        table = io.read_expression(source)
    return table, " ".join(what for what, _ in notes)


def assert_counts(source):
    table, notes = read(source)
    assert (list(table.index), list(table.columns)) == (SAMPLES, GENES)
    assert (table.to_numpy() == COUNTS).all()
    return notes


@pytest.mark.parametrize("form", [HTSEQ, STAR, RSEM, FEATURECOUNTS, SALMON, KALLISTO, CSV])
def test_each_programs_counts_are_matched_by_name(tmp_path, form):
    write(tmp_path, form)
    write(tmp_path, form, ["P2_T"], order=[3, 1, 0, 2])
    for stray in ("README.txt", "MANIFEST.txt", ".DS_Store", "P1_T.txt.summary", "samples.csv"):
        (tmp_path / stray).write_text("Status\tP1_T\nAssigned\t5\n")
    (tmp_path / "plot.png").write_bytes(b"\x89PNG\0\0")
    notes = assert_counts(tmp_path)
    assert "from 3 files" in notes and "6 other files" in notes and "P1_T" not in notes


def test_genes_are_preferred_to_their_transcripts(tmp_path):
    write(tmp_path, RSEM)
    write(tmp_path, ("{s}.isoforms.results", "transcript_id\texpected_count\n", "t{g}\t1\n", ""))
    assert_counts(tmp_path)
    assert read(f"{tmp_path}#*.isoforms.results")[0].columns[0] == "tTP53"


def test_another_column_can_be_chosen(tmp_path):
    write(tmp_path, STAR)
    write(tmp_path, ("{s}_SJ.out.tab", "", "chr1\t{n}\t900\t1\t1\n", ""))
    assert_counts(tmp_path)
    assert (read(f"{tmp_path}#*Gene.out.tab,stranded_second")[0] == 4).all(axis=None)


def test_packed_files_and_row_numbers(tmp_path):
    for sample, counts in zip(SAMPLES, COUNTS, strict=True):
        order = range(4) if sample == "P1_T" else range(3, -1, -1)
        rows = "".join(f"{row},{GENES[i]},{counts[i]}\n" for row, i in enumerate(order, 1))
        (tmp_path / f"{sample}.csv.gz").write_bytes(gzip.compress(f",gene,count\n{rows}".encode()))
    assert_counts(tmp_path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "empty"),
        (lambda text: "<html>Not found</html>\n", "named like the samples"),
        (lambda text: text[:-2], "cut off"),
        (lambda text: text[: text.index("KRAS")], r"different features: 1 feature \(KRAS\)"),
        (lambda text: text + "MYC,1\n", "MYC is repeated"),
        (lambda text: text.replace("990", "9x0"), "not like the others"),
        (lambda text: text.replace("990", "12.990"), "separate thousands"),
        (lambda text: text.replace("P3_T", "TPM"), "several kinds"),
        (lambda text: text.replace("\n", ".25\n").replace("T.25", "T"), "not the same measure"),
    ],
)
def test_a_bad_file_is_never_passed_over_or_filled(tmp_path, damage, message):
    last = write(tmp_path, CSV)
    last.write_text(damage(last.read_text()))
    with pytest.raises(InputError, match=message):
        read(tmp_path)


def test_two_measures_of_a_sample_are_not_two_samples(tmp_path):
    write(tmp_path, ("{s}.counts.txt", *HTSEQ[1:]))
    write(tmp_path, ("{s}.FPKM.txt", *HTSEQ[1:]))
    with pytest.raises(InputError, match="several kinds"):
        read(tmp_path)
    assert_counts(f"{tmp_path}#*.counts.txt")


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["knock_out.htseq.out", "wild.htseq.out"], ["knock_out", "wild"]),
        (["GSM1_liver.txt", "GSM2_lung.txt"], ["GSM1", "GSM2"]),
        (["a.1.tsv", "a.2.txt"], ["a.1", "a.2"]),
        (["cases/a_counts.txt", "cases/b_counts.txt", "controls/c_counts.txt"], ["a", "b", "c"]),
    ],
)
def test_sample_names(tmp_path, files, names):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("IDS\t5\nMYC\t70\n")
    table, _ = read(tmp_path)
    assert (list(table.index), list(table.columns)) == (names, ["IDS", "MYC"])


def test_a_subfolder_without_its_file_is_named(tmp_path):
    write(tmp_path, KALLISTO)
    (tmp_path / "P4_T").mkdir()
    (tmp_path / "P4_T" / "run_info.json").write_text("{}")
    assert "1 sample: P4_T" in assert_counts(tmp_path)


def test_folders_that_hold_no_samples(tmp_path):
    with pytest.raises(InputError, match="no file with one sample"):
        read(tmp_path)
    with pytest.raises(InputError, match="It is a folder"):
        io.read_samples(tmp_path)


def test_one_hash_covers_the_files_that_were_read(tmp_path):
    def hashes():
        return load_cohort(genes=tmp_path, transform="none").files

    write(tmp_path, HTSEQ)
    before = hashes()
    (tmp_path / "README").write_text("Counts.")
    assert list(before) == [str(tmp_path)] and hashes() == before
    write(tmp_path, HTSEQ, ["P2_T"], order=[3, 2, 1, 0])
    assert hashes() != before
