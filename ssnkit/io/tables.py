"""Any supported file as one table, whose row names, if it has any, are its first column."""

import re
from collections.abc import Callable
from datetime import datetime
from types import ModuleType
from typing import TYPE_CHECKING

import pandas as pd

from ssnkit.checks import require_fit
from ssnkit.errors import InputError
from ssnkit.io import folders, gdc, geo, rfiles, workbooks
from ssnkit.io.files import NO_FOLDER, File
from ssnkit.io.sheet import Sheet

if TYPE_CHECKING:
    from anndata import AnnData

GCT = re.compile(r"#1\.[23][ \t]*\n(\d+)\s+(\d+)")
TOO_LARGE = "Save fewer features or samples."


def read_table(file: File, *, likely: Callable[[pd.DataFrame], bool]) -> Sheet | pd.DataFrame:
    """Return text and workbooks as a Sheet, and typed formats as a frame. `likely` picks among R objects.

    A folder, or the sample sheet of a GDC cart, gives the expression in its files, with a column for each sample.
    """
    if file.format == "folder":
        return folders.values(file)
    found = _own_table(file, likely)
    if isinstance(found, Sheet) and gdc.is_sheet(found.names):
        return gdc.values(file, tidy_cells(found.cells()))
    return found


def _own_table(file: File, likely: Callable[[pd.DataFrame], bool]) -> Sheet | pd.DataFrame:
    if file.table is not None:
        table = file.table.infer_objects()
        mixed = any(pd.api.types.is_object_dtype(kind) for kind in table.dtypes)
        return _with_names(table.apply(lambda own: as_text(own) if own.dtype == object else own) if mixed else table)
    if file.format == "text":
        if geo.is_series(file):
            return geo.values(file)
        return Sheet(file.text, "\t", skip=2) if GCT.match(file.text) else Sheet(file.text)
    if file.format == "excel":
        return workbooks.sheet(file)
    if file.format == "h5ad":
        return _with_names(_layer(file))
    if file.format == "parquet":
        from pyarrow import parquet

        size = parquet.read_metadata(file.path)
        require_fit(size.num_rows * size.num_columns, "The table", TOO_LARGE)
        return _with_names(pd.read_parquet(file.path))
    return _with_names(rfiles.table(file, likely))


def read_cells(file: File) -> pd.DataFrame:
    """Return a table of mixed columns as trimmed text, without empty rows or nameless empty columns."""
    if file.format == "folder":
        raise InputError(NO_FOLDER)
    if file.format == "h5ad":
        table = _with_names(_anndata(file).obs)
    elif geo.is_series(file):
        table = geo.samples(file)
    else:
        found = _own_table(file, lambda table: not mostly_numeric(table))
        table = found.cells() if isinstance(found, Sheet) else found
    cells = tidy_cells(table)
    return gdc.samples(cells) if gdc.is_sheet(cells.columns) else cells


def tidy_cells(table: pd.DataFrame) -> pd.DataFrame:
    names = [str(name).strip() for name in table.columns]
    table = pd.DataFrame({i: as_text(table.iloc[:, i]) for i in range(len(names))})
    filled = table != ""
    remark = table[0].str.startswith("#") & (filled.sum(axis=1) == 1)
    header_again = (table == pd.Series(names)).all(axis=1)
    used = [i for i, name in enumerate(names) if name or filled[i].any()]
    table = table.loc[filled.any(axis=1) & ~remark & ~header_again, used]
    return table.set_axis([names[i] for i in used], axis=1).reset_index(drop=True)


def as_text(column: pd.Series) -> pd.Series:
    """Return cells as they would be typed: "7157" for 7157.0, and "" for a missing value."""
    codes, values = pd.factorize(column)
    words = [_typed(value) for value in values.tolist()]
    return pd.Series(pd.Index([*words, ""])[codes], index=column.index, name=column.name)


def _typed(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value).strip()


def plain_name(column: object) -> str:
    """Return a column's name in lower case and without signs, to be looked up among usual names."""
    return re.sub(r"[^a-z0-9]", "", str(column).lower())


def mostly_numeric(table: pd.DataFrame) -> bool:
    return sum(map(pd.api.types.is_numeric_dtype, table.dtypes)) > 0.8 * table.shape[1]


def _with_names(table: pd.DataFrame) -> pd.DataFrame:
    unnamed = pd.api.types.is_integer_dtype(table.index) and table.index.name is None
    table = table.set_axis([str(name) for name in table.columns], axis=1)
    if unnamed and (isinstance(table.index, pd.RangeIndex) or not pd.api.types.is_numeric_dtype(table.dtypes.iloc[0])):
        return table.reset_index(drop=True)
    return table.reset_index(names=[name or "" for name in table.index.names], allow_duplicates=True)


def _layer(file: File) -> pd.DataFrame:
    data = _anndata(file)
    require_fit(data.n_obs * data.n_vars, "The dense table", TOO_LARGE)
    # Newer anndata lists X among the layers, as None.
    layer = file.choose(["X", *filter(None, data.layers)], ["X"])
    return data.to_memory().to_df(None if layer == "X" else layer)


def _anndata(file: File) -> "AnnData":
    return import_anndata().read_h5ad(file.path, backed="r")


def import_anndata() -> ModuleType:
    try:
        import anndata
    except ImportError:
        raise InputError('AnnData needs an extra package: pip install "ssnkit[anndata]"') from None
    return anndata
