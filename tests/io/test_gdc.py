import gzip

import pandas as pd
import pytest

from ssnkit import InputError, io, load_cohort
from ssnkit.io.gdc import DATA_TYPES, PRECURSORS
from ssnkit.notes import quietly

NAMES = [f"TCGA-ZZ-000{i}-01A" for i in range(6)]


def star(i):
    return (
        "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\ttpm_unstranded\n"
        f"N_unmapped\t\t\t{9000 - 1000 * i}\t6\t\n"
        f"ENSG00000141510.18\tTP53\tprotein_coding\t{100 + i}\t1\t0.5\n"
        f"ENSG00000251562.8\tMALAT1\tlncRNA\t{200 + i * i}\t1\t0.5\n"
    )


def isoforms(i):
    rows = [(50 + i, "mature,MIMAT0000062"), (10, "mature,MIMAT0000062"), (99, "precursor")]
    rows += [(i, "mature,MIMAT0000076")] if i else []
    total = sum(n for n, _ in rows)
    header = "miRNA_ID\tisoform_coords\tread_count\treads_per_million_miRNA_mapped\tcross-mapped\tmiRNA_region\n"
    return header + "".join(f"hsa-mir-1\thg38:chr9:1-22:+\t{n}\t{1e6 * n / total}\tN\t{where}\n" for n, where in rows)


def cart(folder, place="{id}/{name}", names=NAMES, mirnas=DATA_TYPES["mirnas"]):
    rows = [["v", "absent.maf", "Masked Somatic Mutation", f"{names[0]}, TCGA-ZZ-0000-10A", "Tumor, Normal"]]
    for i, sample in enumerate(names):
        for key, kind, text in ((f"g{i}", DATA_TYPES["genes"], star(i)), (f"m{i}", mirnas, isoforms(i))):
            path = folder / place.format(id=key, name=f"{key}.tsv")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
            rows.append([key, f"{key}.tsv", kind, sample, "Tumor"])
    sheet = pd.DataFrame(rows, columns=["File ID", "File Name", "Data Type", "Sample ID", "Tissue Type"])
    sheet.to_csv(folder / "gdc_sample_sheet.tsv", sep="\t", index=False)
    return folder / "gdc_sample_sheet.tsv"


def load(sheet, **options):
    return load_cohort(genes=sheet, mirnas=sheet, targets="none", transform="none", mirna_transform="none", **options)


@pytest.mark.parametrize("place", ["{id}/{name}", "gdc_download/{id}/{name}", "{name}", "all/{name}.gz"])
def test_a_cart_becomes_two_tables_and_a_sample_table(tmp_path, place):
    cohort = load(cart(tmp_path, place), keep={"Tissue Type": "Tumor"})
    assert list(cohort.genes.index) == NAMES
    assert cohort.genes.loc[NAMES[3]].to_dict() == {"ENSG00000141510": 103, "ENSG00000251562": 209}
    assert cohort.mirnas.loc[NAMES[0]].to_dict() == {"MIMAT0000062": 60, "MIMAT0000076": 0}
    assert "File ID" not in cohort.samples
    assert len(set(cohort.files) - {"miR_Family_Info.txt"}) == 3 and "TCGA" not in str(cohort.files)


def test_the_single_readers_take_a_sheet(tmp_path):
    sheet = cart(tmp_path)
    assert quietly(io.read_expression, sheet).shape == (6, 2)
    assert quietly(io.read_expression, f"{sheet}#mirnas").MIMAT0000076.tolist() == list(range(6))
    assert list(io.read_samples(sheet).index) == NAMES
    with pytest.raises(InputError, match=r"GDC cart.*gdc_sample_sheet"):
        io.read_expression(tmp_path)


def test_of_replicates_the_deepest_is_kept(tmp_path):
    cohort = load(cart(tmp_path, names=[*NAMES, NAMES[1]]))
    assert cohort.genes.loc[NAMES[1]].tolist() == [106, 236]
    assert cohort.mirnas.loc[NAMES[1]].tolist() == [66, 6]
    assert cohort.account.what.str.contains(f"several files for 1 sample: {NAMES[1]}").any()


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("g2", None, "1 of its 6 files cannot be found: g2/g2.tsv"),
        ("g2", star(2)[:-8], "cut off"),
        ("g0", star(0)[: star(0).rindex("ENSG")], "cut off"),
        ("g2", "ENSG00000141510.18\t5.5\nENSG00000251562.8\t6.5\n", "STAR - Counts"),
        ("m2", isoforms(2)[:-3], "cut off"),
        ("m2", isoforms(2)[: isoforms(2).rindex("hsa")], "cut off"),
    ],
)
def test_missing_and_damaged_files_are_named(tmp_path, key, text, message):
    sheet = cart(tmp_path)
    path = tmp_path / key / f"{key}.tsv"
    path.unlink()
    if text:
        path.write_text(text)
    with pytest.raises(InputError, match=message) as refusal:
        load(sheet)
    assert path.name in str(refusal.value)


def test_precursor_counts_are_told_what_to_download(tmp_path):
    with pytest.raises(InputError, match=r"precursors.*Isoform Expression Quantification"):
        load(cart(tmp_path, mirnas=PRECURSORS))


@pytest.mark.parametrize("heading", ["Tissue Type", "Sample Type"])
def test_other_projects_get_types_and_patients_from_the_sheet(tmp_path, heading):
    patients = [f"C3L-0{i}" for i in (1, 2, 3, 4, 5, 1)]
    sheet = cart(tmp_path, names=[f"{patient}-{i}" for i, patient in enumerate(patients)])
    rows = pd.read_csv(sheet, sep="\t").drop(columns="Tissue Type")
    rows["Case ID"] = rows["Sample ID"].str[:6]
    rows[heading] = ["Solid Tissue Normal" if name.endswith("-5") else "Tumor" for name in rows["Sample ID"]]
    rows.to_csv(sheet, sep="\t", index=False)
    clinical = pd.DataFrame({"cases.submitter_id": patients[:5] * 2, "demographic.age": [51, 52, 53, 54, 55] * 2})
    with pytest.raises(InputError, match="mix tumours and normals"):
        load(sheet, samples=clinical)
    for named in ({}, {"sample_column": "cases.submitter_id"}):
        cohort = load(sheet, samples=clinical, keep={"sample_type": "tumour"}, **named)
        assert cohort.samples["demographic.age"].tolist() == [51, 52, 53, 54, 55]
