"""Whole files that hold something else than their name says, or too much."""

import gzip
import zipfile
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
import rdata
from rdata.parser import RObjectType

from ssnkit import InputError, io
from ssnkit.io import rfiles, workbooks
from ssnkit.notes import InputNote

TABLE = pd.DataFrame({"s1": [1.5, 2.5], "s2": [3.5, 4.5]}, index=pd.Index(["TP53", "MYC"], dtype=object))


def workbook(path, stray=None, formatted=None):
    TABLE.to_excel(path)
    book = openpyxl.load_workbook(path)
    if stray:
        book.active[stray] = "x"
    if formatted:
        book.active[formatted].number_format = "0.0"
    book.save(path)
    return path


@pytest.mark.parametrize("text", ["gene\ts1\nTP53\t1\n", "<html><table><tr><td>gene</td></tr></table></html>"])
def test_text_named_as_a_workbook(save, text):
    with pytest.raises(InputError, match=r"rename it to end in \.tsv.*HTML"):
        io.read_expression(save("a.xls", text))


@pytest.mark.filterwarnings("error")
def test_a_workbook_under_another_ending(tmp_path):
    path = workbook(tmp_path / "a.xlsx").rename(tmp_path / "a.xls")
    assert io.read_expression(path).shape == (2, 2)
    with pytest.raises(InputError, match=r"workbook.*\.xlsx"):
        io.read_expression(path.rename(tmp_path / "a.csv"))


def test_a_stray_cell_is_refused_but_a_formatted_one_is_not(tmp_path, monkeypatch):
    assert io.read_expression(workbook(tmp_path / "a.xlsx", formatted="ZZ10000")).shape == (2, 2)
    with pytest.raises(InputError, match=r"row 10,000 and column 702.*stray"):
        io.read_expression(workbook(tmp_path / "a.xlsx", stray="ZZ10000"))
    monkeypatch.setattr(workbooks, "CELL_LIMIT", 8)
    with pytest.raises(InputError, match="limit is 8 cells"):
        io.read_expression(workbook(tmp_path / "a.xlsx"))


def test_a_stray_cell_in_an_open_document(tmp_path):
    row = '<t:table-row><t:table-cell t:number-columns-repeated="{}"/><t:table-cell value-type="float"/></t:table-row>'
    rows = row.format(1) + '<t:table-row t:number-rows-repeated="9998"/>' + row.format(999)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("content.xml", f'<t:table xmlns:t="{workbooks.ODS[1:-1]}">{rows}</t:table>')
    with pytest.raises(InputError, match="row 10,000 and column 1,000"):
        io.read_expression(tmp_path / "a.ods")


def test_other_r_objects_are_named_and_passed_over(tmp_path):
    rdata.write_rda(tmp_path / "a.RData", {"fit": {"slope": 1.5}, "counts": TABLE})
    with pytest.warns(InputNote, match=r"fit \(list\)"):
        assert io.read_expression(tmp_path / "a.RData").shape == (2, 2)
    with pytest.raises(InputError, match=r"fit \(list\) is no table.*saveRDS"):
        io.read_expression(f"{tmp_path}/a.RData#fit")


def test_a_bioconductor_object_is_called_by_its_class(tmp_path):
    data = rdata.conversion.convert_python_to_r_data(TABLE, file_type="rds")
    attributes = rdata.conversion.convert_python_to_r_data({"class": "DESeqDataSet"}, file_type="rda").object
    s4 = replace(data.object, info=replace(data.object.info, type=RObjectType.S4), value=None, attributes=attributes)
    with pytest.MonkeyPatch.context() as patch:  # rdata cannot write S4 objects
        patch.setattr(rdata.parser, "parse_data", lambda *_, **__: replace(data, object=s4))
        (tmp_path / "dds.rds").write_bytes(b"X\n")
        with pytest.raises(InputError, match=r"dds \(DESeqDataSet\).*assay\(x\)"):
            io.read_expression(tmp_path / "dds.rds")


def test_a_list_column_becomes_text():
    table = rfiles.as_frame(pd.DataFrame({"drugs": [["a", "b"], [], ["c"]]}))
    assert table.drugs.fillna("none").tolist() == ["a; b", "none", "c"]


@pytest.mark.parametrize("compression", ["gzip", "bzip2", "xz", None])
def test_r_files_have_limits_once_unpacked(tmp_path, monkeypatch, compression):
    path = tmp_path / "a.rds"
    rdata.write_rds(path, pd.concat([TABLE] * 500), compression=compression)
    monkeypatch.setattr(rfiles, "TEXT_LIMIT", 500)
    with pytest.raises(InputError, match="500 cells of text"):
        io.read_expression(path)
    monkeypatch.setattr(rfiles, "UNPACKED_LIMIT", 5000)
    path.write_bytes(gzip.compress(path.read_bytes()))
    with pytest.raises(InputError, match="larger than the limit"):
        io.read_expression(path)
