"""R's .rds and .RData files as plain pandas tables."""

import bz2
import gzip
import io
import lzma
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ssnkit.errors import InputError, examples
from ssnkit.io.files import File, require_size
from ssnkit.notes import note_dropped

if TYPE_CHECKING:
    from rdata.parser import RObject

UNPACKED_LIMIT = 2**30
TEXT_LIMIT = 3_000_000
"""Cells of text. The parser makes several objects of each, so they cost far more than their bytes."""
TEXT_MARKS = (b"\x00\x04\x00\x09", b"\x00\x00\x80\x09")
"""What R writes ahead of each string in ASCII, and in UTF-8."""
SEQUENCE_LIMIT = 10_000_000
PACKINGS: dict[bytes, Callable] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
"""An R file's ending does not say how it is packed."""
SAVE = (
    "In R, save a data frame of plain columns, or a matrix of numbers with dimnames, as in "
    'saveRDS(as.matrix(x), "counts.rds"). For x, take assay(x) of a SummarizedExperiment or DESeqDataSet, '
    "exprs(x) of an ExpressionSet, or x$counts of a DGEList or list."
)


def read_objects(path: Path) -> dict[str, Any]:
    """Return all the objects of a file that is known to hold only data, by name."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return {name: _convert(value) for name, value in _objects(path).items()}


def table(file: File, likely: Callable[[pd.DataFrame], bool]) -> pd.DataFrame:
    """Return the table that was asked for, or else the only likely one."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # rdata warns of every class it has no converter for, such as a tibble's
        objects = _objects(file.path)
        tables = {name: found for name, value in objects.items() if (found := _as_table(value)) is not None}
        others = {name: f"{name} ({_kind(value)})" for name, value in objects.items() if name not in tables}
    if file.part in others:
        raise InputError(f"{others[file.part]} is no table that can be read outside R. {SAVE}")
    if not tables:
        raise InputError(f"It holds no table that can be read outside R, only {examples(others.values())}. {SAVE}")
    if file.part is None:
        note_dropped(list(others.values()), "R object", "They are no tables that can be read outside R.")
    fitting = [name for name, found in tables.items() if likely(found)]
    return tables[file.choose(list(tables), fitting or list(tables))]


def _objects(path: Path) -> dict[str, "RObject"]:
    """Return a workspace's objects by name. Those of an .rds file are the members of its list, or else itself."""
    from rdata import parser

    expanders = dict(parser.DEFAULT_ALTREP_MAP)
    for name in (b"compact_intseq", b"compact_realseq"):
        expanders[name] = _bounded(expanders[name])
    top = parser.parse_data(_unpacked(path), altrep_constructor_dict=expanders).object
    if top.info.type.name == "LIST":
        return dict(_pairs(top))
    names = _attribute(top, "names")
    if top.info.type.name == "VEC" and names and "data.frame" not in _attribute(top, "class"):
        return dict(zip(names, top.value, strict=True))
    return {path.stem: top}


def _unpacked(path: Path) -> bytes:
    content = path.read_bytes()
    while opener := next((opener for mark, opener in PACKINGS.items() if content.startswith(mark)), None):
        with opener(io.BytesIO(content)) as packed:
            content = packed.read(UNPACKED_LIMIT + 1)
        require_size(len(content), UNPACKED_LIMIT)
    require_size(len(content), UNPACKED_LIMIT)
    if sum(map(content.count, TEXT_MARKS)) > TEXT_LIMIT:
        raise InputError(f"It holds more than the limit of {TEXT_LIMIT:,} cells of text. Save the table as TSV.")
    return content


def _bounded(expand: Callable) -> Callable:
    """R stores 1:1e9 as three numbers, of which the first is the length."""

    def expand_if_short(state: "RObject") -> object:
        if state.value[0] > SEQUENCE_LIMIT:
            raise InputError(f"It holds a sequence of more than the limit of {SEQUENCE_LIMIT:,} numbers. {SAVE}")
        return expand(state)

    return expand_if_short


def _as_table(value: "RObject") -> pd.DataFrame | None:
    """Convert one object alone, so that a function or a model beside it does no harm."""
    matrix = len(_attribute(value, "dim")) == 2
    if not matrix and "data.frame" not in _attribute(value, "class"):
        return None
    try:
        converted = _convert(value)
    except (ValueError, TypeError, AssertionError, NotImplementedError):  # a column that is itself a table, say
        return None
    return as_frame(converted) if isinstance(converted, pd.DataFrame) or hasattr(converted, "dims") else None


def _kind(value: "RObject") -> str:
    if classes := _attribute(value, "class"):
        return "data frame with nested columns" if "data.frame" in classes else classes[0]
    if _attribute(value, "dim"):
        return "matrix of text" if value.info.type.name == "STR" else "matrix without dimnames, or array"
    return {"CLO": "function", "VEC": "list", "ENV": "environment"}.get(value.info.type.name, "vector or the like")


def _attribute(value: "RObject", name: str) -> list[str]:
    found = dict(_pairs(value.attributes)).get(name)
    return [] if found is None else [str(item) for item in np.asarray(_convert(found))]


def _pairs(node: "RObject | None") -> Iterator[tuple[str, "RObject"]]:
    """Walk one of R's linked lists, in which it keeps workspaces and attributes."""
    while node is not None and node.info.type.name == "LIST":
        yield "" if node.tag is None else str(_convert(node.tag)), node.value[0]
        node = node.value[1]


def _convert(value: "RObject") -> Any:
    from rdata import conversion

    return conversion.convert(value, default_encoding="utf-8")


def as_frame(value: Any) -> pd.DataFrame:
    """Return a data frame, or a matrix with dimnames, with str labels and NumPy's column types."""
    if isinstance(value, pd.DataFrame):
        table = pd.DataFrame({i: _numbers_or_text(column) for i, (_, column) in enumerate(value.items())})
        rows, columns = value.index, value.columns
    else:
        table = pd.DataFrame(np.ma.filled(value.data, np.nan))
        rows, columns = (value[dim].to_index() for dim in value.dims)
    table.index, table.columns = _labels(rows), _labels(columns)
    return table


def _labels(labels: pd.Index) -> pd.Index:
    if pd.api.types.is_integer_dtype(labels):  # row numbers, which name nothing, or else Entrez identifiers
        numbered = list(labels) in (list(range(len(labels))), list(range(1, len(labels) + 1)))
        return pd.RangeIndex(len(labels)) if numbered else pd.Index(labels.tolist())
    return pd.Index([str(label) if isinstance(label, str) else None for label in labels])


def _numbers_or_text(column: pd.Series) -> np.ndarray | list[str | float]:
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        return column.to_numpy(dtype=float, na_value=np.nan) if column.hasnans else column.to_numpy()
    return [_text(value) for value in column]


def _text(value: Any) -> str | float:
    if pd.api.types.is_list_like(value):  # a cell of a list column
        items = value.values() if isinstance(value, dict) else np.ravel(np.asarray(value, dtype=object))
        return "; ".join(map(str, items)) or np.nan
    return np.nan if pd.isna(value) else str(value)
