"""How tables and cohorts are stored, so that they come back as they were. `study.json` holds what the files cannot."""

from pathlib import Path
from typing import Any

import pandas as pd

from ssnkit.cohort import PreparedCohort
from ssnkit.folder.ledger import Folder
from ssnkit.io.write import FORMULA, write_table

FORMAT = 1
RECORD = "study.json"
WIDE = ("genes", "mirnas", "constant_genes")
"""Parquet is slow with many columns, so these tables are stored with their samples in columns."""


def store_table(table: pd.DataFrame, path: Path) -> dict[str, Any]:
    """Write a table, and return what `open_table` must know about it."""
    write_table(table, path)
    levels = table.index.nlevels if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index) else 0
    kinds = [*table.index.to_frame().dtypes[:levels], *table.dtypes]
    return {
        "index": table.index.names[:levels],
        "text": [place for place, kind in enumerate(kinds) if not pd.api.types.is_numeric_dtype(kind)],
        "attrs": table.attrs,
    }


def open_table(path: Path, about: dict[str, Any]) -> pd.DataFrame:
    """Names such as 007 and NA stay text, and lose the apostrophe that kept a spreadsheet from evaluating them."""
    if path.suffix == ".parquet":
        table = pd.read_parquet(path)
    else:
        table = pd.read_csv(
            path,
            sep="\t" if ".tsv" in path.suffixes else ",",
            converters=dict.fromkeys(about.get("text", ()), _without_apostrophe),
            keep_default_na=False,
            na_values=[""],
            float_precision="round_trip",
        ).rename(columns=_without_apostrophe)
    if table.empty and "text" in about:  # there were no values to tell the types by
        table = table.astype({name: float for place, name in enumerate(table) if place not in about["text"]})
    if names := about.get("index"):
        table = table.set_index(list(table.columns[: len(names)])).rename_axis(index=names if names[1:] else names[0])
    table.attrs = about.get("attrs", {})
    return table


def store_cohort(cohort: PreparedCohort, folder: Folder, part: str) -> dict[str, Any]:
    """Write each table as Parquet into the subfolder `part`, and return what `open_cohort` must know."""
    about: dict[str, Any] = {"values": {}, "tables": [], "series": {}}
    for name, value in vars(cohort).items():
        if isinstance(value, pd.DataFrame):
            table = value.T if name in WIDE else value
            about["tables"].append(name)
        elif isinstance(value, pd.Series):
            table = value.to_frame(name)
            about["series"][name] = value.name
        else:
            about["values"][name] = value
            continue
        with folder.writing(f"{part}/{name}.parquet") as path:
            table.to_parquet(path)
    return about


def open_cohort(folder: Path, about: dict[str, Any]) -> PreparedCohort:
    fields = dict(about["values"])
    for name in about["tables"]:
        table = pd.read_parquet(folder / f"{name}.parquet")
        fields[name] = table.T if name in WIDE else table
    for name, label in about["series"].items():
        fields[name] = pd.read_parquet(folder / f"{name}.parquet")[name].rename(label)
    return PreparedCohort(**fields)


def _without_apostrophe(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text, 1) else text
