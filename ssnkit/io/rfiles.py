"""R's .rds and .RData files as plain pandas tables."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def read_objects(path: Path) -> dict[str, Any]:
    """Return the objects of an R file by name. Those of an .rds file are the members of its list, or else itself."""
    import rdata

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns of every class it has no converter for, such as a tibble's
        content = rdata.read_rds(path, default_encoding="utf-8")  # parses either kind
    return {str(name): value for name, value in content.items()} if isinstance(content, dict) else {path.stem: content}


def is_table(value: object) -> bool:
    return isinstance(value, pd.DataFrame) or (hasattr(value, "dims") and len(value.dims) == 2)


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
    return [np.nan if pd.isna(value) else str(value) for value in column]
