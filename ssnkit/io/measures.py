"""Tables with several measures of each sample, such as counts beside FPKM. Only one measure is used."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ssnkit.errors import InputError, examples
from ssnkit.notes import note, note_dropped

_COUNT = r"(?:raw|read|num|est|expected)?(?:counts?|reads)|unstranded|stranded"
_RATE = (
    r"[tcr]pm|[fr]pkm|abundance|signal|intensity|ibaq|scaled|norm(?:ali[sz]ed)?|vst|rlog|tmm|log2?(?:[tcr]pm|[fr]pkm)?"
)
_OTHER = r"raw|length|coverage|mapped|p.?val(?:ue)?|detection"
_WORD = rf"(?:{_COUNT}|{_RATE}|{_OTHER})"
_BEFORE = r"(?:(?:read|est|expected|estimated|effective|avg|cross|median|per|million|mirna|lfq)[\W_]+)*"
_AFTER = r"(?:[\W_]+(?:uq|estimate|first|second|per|million|values?))*"
_MEASURE = rf"{_BEFORE}{_WORD}{_AFTER}(?:[\W_]+{_BEFORE}{_WORD}{_AFTER})*"
MEASURE = re.compile(rf"(?i)\W*{_MEASURE}\W*")
ANY_WORD = re.compile(rf"(?i)(?<![a-z0-9]){_WORD}(?![a-z0-9])")
PREFIXED = re.compile(rf"(?i)(?P<measure>{_MEASURE})[\W_]+(?P<sample>.+)")
SUFFIXED = re.compile(rf"(?i)(?P<sample>.+?)[\W_]+(?P<measure>{_MEASURE})\W*")
PREFERRED = [
    re.compile(rf"(?!.*({_RATE}|million))(.*({_COUNT}).*|raw)"),
    re.compile(""),  # beside "S1_FPKM", a plain "S1" is what it was made from
    re.compile(r"(?!.*log).*([tcr]pm|million).*"),
    re.compile(rf"(?!.*length).*({_RATE}).*"),
    re.compile(".*"),
]
AMBIGUOUS = {"norm", "raw", "log"}
"""These may also name a normal tissue, an untreated sample or a phase of growth."""
JOINT = "\x1f"
"""Stands between a sample and its measure, where these come from two rows of the header."""


def split(name: str) -> tuple[str, str]:
    """Return the sample and the measure that a column's name gives. Either may be empty."""
    if JOINT in name:
        sample, measure = name.split(JOINT, 1)
    elif not ANY_WORD.search(name):
        sample, measure = name, ""
    elif MEASURE.fullmatch(name):
        sample, measure = "", name
    elif found := PREFIXED.fullmatch(name) or SUFFIXED.fullmatch(name):
        sample, measure = found["sample"], found["measure"]
    else:
        sample, measure = name, ""
    return sample, measure.lower()


def joined(upper: Sequence[str], lower: Sequence[str]) -> list[str] | None:
    """Make one row of names from two, if one of them names measures and the other samples."""
    if _names_measures(upper) == _names_measures(lower):
        return None
    spanned = pd.Series(upper).replace("", None).ffill().fillna("").tolist()  # a merged cell fills only its first
    samples, measures = (lower, spanned) if _names_measures(upper) else (spanned, lower)
    if len(set(filter(ANY_WORD.search, measures))) < 2 and len(set(samples)) == len(samples):
        return None
    return [f"{s}{JOINT}{m}" if s and m else s or m for s, m in zip(samples, measures, strict=True)]


def one_measure(table: pd.DataFrame, alone: str) -> pd.DataFrame:
    """Keep the columns of the best measure, under their samples' names. A file's only sample is called `alone`."""
    parts = pd.DataFrame([split(name) for name in table.columns], columns=["sample", "measure"])
    nameless = (parts["sample"] == "").to_numpy()
    if nameless.all() and len(parts) > 1:
        if table.columns.has_duplicates:
            raise InputError(f"Its columns name measures ({examples(table.columns)}). Add each one's sample to it.")
        parts["sample"] = alone
    elif not parts["measure"].any():
        parts["measure"] = _by_values(table)
    measures = _best_first(parts[parts["sample"] != ""])
    labelled = any(JOINT in name for name in table.columns)
    if len(measures) < 2 or not (labelled or _has_twins(table, parts)):
        return table.rename(columns=lambda name: name.partition(JOINT)[0]) if labelled else table
    used = ((parts["measure"] == measures[0]) & (parts["sample"] != "")).to_numpy()
    best, *others = (measure or "the plainly named columns" for measure in measures)
    note(f"Used {best}, and left out {examples(others)}.", "They are measures of the same samples. Counts come first.")
    lacking = parts[~parts["sample"].isin([*parts["sample"][used], ""])]
    if not labelled and lacking["measure"].any():
        odd = examples(table.columns[lacking.index])
        raise InputError(f"It has several measures, but the samples of {odd} lack {best}. Keep one column per sample.")
    note_dropped(lacking["sample"].unique(), "sample", f"They are not among those with {best}.")
    return table.loc[:, used].set_axis(parts["sample"][used].tolist(), axis=1)


def _names_measures(row: Sequence[str]) -> bool:
    """A row of "tumour" and "norm" names tissues, so most of the labels must be measures."""
    labels = set(row) - {""}
    return 2 * sum(bool(MEASURE.fullmatch(label)) for label in labels - AMBIGUOUS) >= max(len(labels), 1)


def _best_first(parts: pd.DataFrame) -> list[str]:
    sizes = Counter(parts["measure"])

    def rank(measure: str) -> tuple[bool, int]:
        rare = 2 * sizes[measure] <= max(sizes.values())
        return rare, next(i for i, kind in enumerate(PREFERRED) if kind.fullmatch(measure))

    return sorted(sizes, key=rank)


def _has_twins(table: pd.DataFrame, parts: pd.DataFrame) -> bool:
    twins = parts[(parts["sample"] != "") & (parts.groupby("sample")["measure"].transform("nunique") > 1)]
    if twins.empty or not set(twins["measure"]) <= {"", *AMBIGUOUS}:
        return not twins.empty
    # Normalised values are the sample's own over again: in proportion, or at least in the same order.
    pair = table.iloc[:, twins[twins["sample"] == twins["sample"].iloc[0]].drop_duplicates("measure").index[:2]]
    in_order = len(pair) >= 50 and pair.corr("spearman").iloc[0, 1] > 0.999
    return bool(_whole(pair.to_numpy()).sum() == 1 or pair.corr().iloc[0, 1] > 0.99999 or in_order)


def _by_values(table: pd.DataFrame) -> list[str] | str:
    """Where each name stands over both whole numbers and fractions, only the values tell the measures apart."""
    if not table.columns.duplicated(keep=False).all():
        return ""
    whole = pd.Series(_whole(table.to_numpy()), index=table.columns)
    if (whole.groupby(level=0).nunique() < 2).any():
        return ""
    return ["counts" if is_whole else "fractional values" for is_whole in whole]


def _whole(values: np.ndarray) -> np.ndarray:
    return ((values == np.rint(values)) | np.isnan(values)).all(axis=0)
