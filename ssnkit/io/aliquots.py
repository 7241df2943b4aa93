"""Choose among the aliquots of one TCGA sample."""

import re

import pandas as pd

from ssnkit.io.matching import sample_type

ANALYTES = {"H": 3, "R": 2, "T": 1}
"""Broad's order of preference among the kinds of RNA extract."""
RULE = "Each TCGA sample keeps its first vial and, of that, analyte H before R before T, and then the later plate."


def replicates(names: pd.Index) -> list[str]:
    """Return the aliquots to leave out, by `RULE`."""
    aliquots: dict[tuple[str, ...], list[str]] = {}
    for name in filter(sample_type, names):
        _, site, patient, sample, *_ = _fields(name)
        aliquots.setdefault((site, patient, sample[:2]), []).append(name)
    extra = {name for same in aliquots.values() for name in sorted(same, key=_merit)[:-1]}
    return [name for name in names if name in extra]


def _merit(name: str) -> tuple[int, int, str, list[str]]:
    fields = _fields(name)
    sample, portion, plate = [*fields, "", ""][3:6]
    return -ord(sample[2:] or " "), ANALYTES.get(portion[2:], 0), plate, fields


def _fields(name: str) -> list[str]:
    return re.split(r"[-._]", name.upper())
