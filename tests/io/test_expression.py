import bz2
import csv
import gzip
import io
import lzma
import shutil
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from ssnkit.errors import InputError
from ssnkit.io import files, read_expression

pytestmark = pytest.mark.filterwarnings("ignore::ssnkit.notes.InputNote")

PLAIN = "id,p1,p2,p3\nEGFR,0.5,1200.25,7\nnan,-3,8.5,2\n"
TABLE = pd.DataFrame([[0.5, 1200.25, 7], [-3, 8.5, 2]], index=["EGFR", "nan"], columns=["p1", "p2", "p3"])
TABS = PLAIN.replace(",", "\t")


def assert_is_the_table(read):
    assert (list(read.index), list(read.columns)) == (["p1", "p2", "p3"], ["EGFR", "nan"])
    assert_array_equal(read.T, TABLE)


SAVED = {
    "mac.csv": PLAIN.replace("\n", "\r"),
    "hint.csv": "sep=;\n" + PLAIN.replace(",", ";"),
    "grouped.csv": PLAIN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "thousands.csv": PLAIN.replace("1200.25", '"1,200.25"').replace("-3", "−3"),
    "title.csv": "Données de l'étude\n\n".encode("cp1252") + PLAIN.encode(),
    "banner.csv": "Gene,Treated,,Control\n" + PLAIN,
    "units.tsv": TABS.replace("\nEGFR", "\ngene\tcount\tcount\tcount\nEGFR"),
    "again.csv": PLAIN.replace("\nnan", "\n\nid,p1,p2,p3\nnan") + "Total,1,2,3\n__no_feature,4,5,6\nMade on Monday\n",
    "hashed.tsv": "# made by a pipeline\n#" + TABS,
    "trailing.csv": PLAIN.replace("\n", ",\n"),
    "indented.csv": ",,,,\n," + PLAIN.replace("\n", "\n,", 2),
    "aligned.txt": "id    p1   p2       p3\nEGFR  0.5  1200.25  7\nnan   -3   8.5      2\n",
    "short_header.tsv": TABS.removeprefix("id\t"),
    "numbered.csv": '"","id","p1","p2","p3"\n"1","EGFR",0.5,1200.25,7\n"2","nan",-3,8.5,2\n',
    "names_last.csv": "p1,p2,p3,id\n0.5,1200.25,7,EGFR\n-3,8.5,2,nan\n",
    "annotated.csv": "id,Chr,Length,p1,p2,p3,kind\nEGFR,7,900,0.5,1200.25,7,a b\nnan,3,800,-3,8.5,2,c\n",
    "fields.gct": "#1.3\n2\t3\t1\t1\nid\trank\tp1\tp2\tp3\nage\tna\t4\t5\t6\n"
    "EGFR\t1\t0.5\t1200.25\t7\nnan\t2\t-3\t8.5\t2\n",
    "series.txt.gz": gzip.compress(
        f'!Series_title\t"x"\n\n!series_matrix_table_begin\n{TABS}!series_matrix_table_end\n'.encode()
    ),
    "packed.csv.bz2": bz2.compress(PLAIN.encode()),
    "UPPER.CSV.GZ": gzip.compress(PLAIN.encode()),
    "packed.csv.xz": lzma.compress(PLAIN.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_text_as_it_is_saved(name, save):
    assert_is_the_table(read_expression(save(name, SAVED[name])))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.xlsx", lambda path: TABLE.to_excel(path, startrow=2, startcol=1)),
        ("a.parquet", TABLE.to_parquet),
        ("column.parquet", TABLE.reset_index().to_parquet),
        ("a.csv.zip", TABLE.to_csv),
        ("a.rds", lambda path: rdata.write_rds(path, TABLE.set_axis(TABLE.index.astype(object)))),
    ],
)
def test_other_formats(name, write, tmp_path):
    write(tmp_path / name)
    assert_is_the_table(read_expression(tmp_path / name))


def test_sparse_h5ad_and_its_layers(tmp_path):
    anndata = pytest.importorskip("anndata")
    obs, var = (pd.DataFrame(index=names.astype(object)) for names in TABLE.T.axes)
    data = anndata.AnnData(TABLE.T.to_numpy() * 2, obs=obs, var=var)
    data.X, data.layers["half"] = sparse.csr_matrix(data.X), sparse.csr_matrix(TABLE.T.to_numpy())
    data.write_h5ad(tmp_path / "a.h5ad")
    assert_is_the_table(read_expression(tmp_path / "a.h5ad") / 2)
    assert_is_the_table(read_expression(f"{tmp_path}/a.h5ad#half"))


def test_one_of_several_sheets_must_be_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        (TABLE + 1).to_excel(book, sheet_name="old")
        TABLE.to_excel(book, sheet_name="new")
    with pytest.raises(InputError, match=r"several tables.*old, new"):
        read_expression(tmp_path / "a.xlsx")
    assert_is_the_table(read_expression(f"{tmp_path}/a.xlsx#new"))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    genes=st.lists(st.from_regex(r"G[A-Zé,; ]{0,4}[0-9]", fullmatch=True), min_size=2, max_size=6, unique=True),
    n_samples=st.integers(2, 6),
    style=st.sampled_from([",.", "\t.", ";,", "\t,", ";.", "|."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.booleans(),
    seed=st.integers(0, 99),
)
def test_any_table_comes_back(tmp_path_factory, genes, n_samples, style, encoding, ending, quoting, title, seed):
    values = np.random.default_rng(seed).normal(0, 1000, (len(genes), n_samples))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=style[0], lineterminator=ending, quoting=quoting)
    writer.writerows([["My data"], []] * title + [["gene", *(f"s{i}" for i in range(n_samples))]])
    writer.writerows(
        [gene, *(str(v).replace(".", style[1]) for v in row)] for gene, row in zip(genes, values, strict=True)
    )
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(text.getvalue().encode(encoding))
    read = read_expression(path)
    assert list(read.columns) == genes
    assert_array_equal(read.T, values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace("8.5", "#DIV/0!"), "'#DIV/0!' in row nan, column p2"),
        (PLAIN + "".join(f"G{i},1,2,3\n" for i in range(300)) + "LATE,1,low,3\n", "'low' in row LATE, column p2"),
        (PLAIN + "MYC,1,2", "Line 4 .* has 3 cells"),
        (PLAIN + "MYC,1,2,3,4\n", "Line 4 .* has 5 cells"),
        (PLAIN.replace("p2", ""), "Column 3 has values but no name"),
        (PLAIN.partition("\n")[2], "Add a header"),
        ("p1,p2\n1,2\n3,4\n", "first column, p1, holds numbers"),
        ("id\ta\tb\nA\t1,500\t7\nB\t2\t3\n", "'1,500' in row A, column a may have a decimal mark"),
        ("id\ta\tb\nA\t1.500\t7\nB\t2\t3\n", "'1.500' in row A, column a may have a decimal mark"),
        ("id;a;b\nA;1,5;2,5\nB;2.5;3,5\n", "'2.5' in row B, column a"),
        ("#1.2\n3\t1\nNAME\tDescription\ta\nA\tx\t1\n", "promises 3 rows"),
        ('!Series_title\t"x"\n!series_matrix_table_begin\n"ID_REF"\t"GSM1"\n!series_matrix_table_end', "supplementary"),
        ("id,p1\n", "no rows"),
        ("\n", "empty"),
        (gzip.compress(PLAIN.encode()), "not text"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_bad_files_are_named_with_the_cause(content, message, save):
    with pytest.raises(InputError, match=f"bad.csv: .*{message}"):
        read_expression(save("bad.csv", content))


@pytest.mark.parametrize("name", ["a.xlsx", "a.rds", "a.parquet", "a.csv.gz"])
def test_damaged_files(name, save):
    with pytest.raises(InputError, match="cannot be read"):
        read_expression(save(name, PLAIN))


def test_missing_file_gets_the_nearest_name(save):
    with pytest.raises(InputError, match=r"Did you mean 'genes\.csv'"):
        read_expression(save("genes.csv", PLAIN).with_name("gene.csv"))


def test_limit_holds_for_unpacked_text(save, monkeypatch):
    monkeypatch.setattr(files, "SIZE_LIMIT", 1000)
    with pytest.raises(InputError, match="larger than the limit"):
        read_expression(save("a.csv.gz", gzip.compress(PLAIN.encode() * 100)))


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_must_hold_one_file_within_the_limit(kind, tmp_path, monkeypatch):
    folder = tmp_path / "tables"
    folder.mkdir()

    def read_packed():
        archive = Path(shutil.make_archive(tmp_path / "a", kind, tmp_path, "tables"))
        return read_expression(archive.replace(archive.with_name(archive.name.upper())))

    with pytest.raises(InputError, match="holds no file"):
        read_packed()
    (folder / "first.csv").write_text(PLAIN)
    assert_is_the_table(read_packed())
    monkeypatch.setattr(files, "SIZE_LIMIT", 20_000)
    (folder / "first.csv").write_text(PLAIN * 1000)
    with pytest.raises(InputError, match="larger than the limit"):
        read_packed()
    (folder / "first.csv").write_text(PLAIN)
    (folder / "second.csv").write_text(PLAIN)
    with pytest.raises(InputError, match=r"holds 2 files .*second\.csv"):
        read_packed()


@pytest.mark.parametrize(("decimal", "value"), [(",", 1.5), (".", 1500)])
def test_decimal_settles_a_doubt(decimal, value, save):
    assert read_expression(save("a.tsv", "id\ta\tb\nA\t1,500\t7\n"), decimal=decimal).loc["a", "A"] == value


@pytest.mark.parametrize("name", ["2-Sep", "Sep-02", "01.03.2021", "3/1/21", "1. Mrz", "44256", datetime(2021, 3, 1)])
def test_dates_are_refused_or_dropped(name, tmp_path):
    pd.concat([TABLE, TABLE.iloc[:1].set_axis([name])]).to_excel(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="into dates"):
        read_expression(tmp_path / "a.xlsx")
    assert_is_the_table(read_expression(tmp_path / "a.xlsx", drop_dates=True))


def test_names_stay_as_they_are(save):
    read = read_expression(save("a.csv", "gene,001,2\n44256,1,2\n007,3,4\n1E5,5,6\n"))
    assert (list(read.index), list(read.columns)) == (["001", "2"], ["44256", "007", "1E5"])
    read = read_expression(save("a.csv", "gene,a,b\nSEPT2,1,2\nMARCH1,3,4\nDEC1,5,6\n"))
    assert list(read.columns) == ["SEPT2", "MARCH1", "DEC1"]


def test_options_choose_the_layout(save):
    assert_is_the_table(read_expression(save("a.csv", TABLE.T.to_csv()), orientation="samples_in_rows"))
    assert list(read_expression(save("a.csv", SAVED["annotated.csv"]), id_column="kind").columns) == ["a b", "c"]


def test_gaps_and_repeats_are_kept_and_named(save):
    with pytest.warns(UserWarning, match="missing or infinite values for B"), pytest.warns(match="repeats features: A"):
        read = read_expression(save("a.csv", "id,a,b\nA,1,2\nA,3,4\nB,NA,5\n"))
    assert_array_equal(read, [[1, 3, np.nan], [2, 4, 5]])
