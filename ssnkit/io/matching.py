"""Match sample names across files, TCGA's barcodes among them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import product

import pandas as pd

from ssnkit.io.decorations import plain, shortened

BARCODE = re.compile(r"(?i)TCGA[-._]\w\w[-._][A-Z0-9]{4}([-._]\d\d[A-Z]?([-._][-._\w]*)?)?")
PATIENT, SAMPLE, VIAL = 12, 15, 16
"""How many characters of a barcode name each."""
PATIENT_COLUMN = re.compile(
    r"(?i)(bcr.|_)?(patient|subject|donor|individual|participant).?(id|barcode)?|(cases\.)?case.?id|cases?.submitter.id"
)


def match_samples(names: Iterable[str], others: Iterable[str], *, per_patient: bool = False) -> dict[str, str]:
    """Match the sample names of one file to those of another, which may write them differently.

    Names meet as they are; else whatever their case, punctuation, leading zeros or R's leading X; else, as TCGA
    barcodes, by vial or by sample. A patient's barcode meets that patient's only tumour, and never a normal. Failing
    all that, names meet without their folders, file endings and measures, or without words that all of one side share.

    Parameters
    ----------
    names
        The names to look for.
    others
        The names to look among.
    per_patient
        As for a clinical sheet: one of `others` may serve several names, and a patient all their samples.

    Returns
    -------
    dict
        The counterpart among `others` of each name that has exactly one.

    Examples
    --------
    >>> from ssnkit import io
    >>> io.match_samples(["X01.a", "TCGA-A1-A0SB-01A", "p9"], ["1-A", "TCGA-A1-A0SB"])
    {'X01.a': '1-A', 'TCGA-A1-A0SB-01A': 'TCGA-A1-A0SB'}
    """
    listed = Counter(others)
    names, others = list(dict.fromkeys(names)), list(listed)
    found = _match(names, others, per_patient)
    if len(found) == min(len(names), len(others)):
        return found
    for ours, theirs in _forms_to_try(names, others):
        met = _match(list(ours), list(theirs), per_patient)
        # A few names meet by chance, as "rep_a" and "rep_b" would meet a column of groups.
        enough = 2 * len(met) > len(names) or (len(met) > 2 and 2 * len(set(met.values())) > len(others))
        pairs = {ours[name]: theirs[other] for name, other in met.items()}
        # Where "P1" is listed twice, it is a patient, and the end of "P1_T" says which row is meant.
        vague = any(listed[theirs[other]] > 1 and name != _bare(ours[name]) for name, other in met.items())
        if enough and not vague and len(pairs) > len(found) and found.items() <= pairs.items():
            found = pairs
    return found


def _forms_to_try(names: list[str], others: list[str]) -> list[tuple[dict[str, str], dict[str, str]]]:
    """Only one side may lose words that are not known to be decoration, or "P1_T" would meet "P1_N"."""
    ours, theirs = _forms(tuple(names)), _forms(tuple(others))
    pairs = [*product(ours, theirs[:2]), *product(ours[:2], theirs[2:])]
    changed = [(a, b) for a, b in pairs if a[0] != ours[0][0] or b[0] != theirs[0][0]]
    return [(a[0], b[0]) for a, b in changed if not a[1].isdisjoint(b[1])]


@lru_cache(maxsize=2)  # the same samples are tried against each column of a sample table
def _forms(names: tuple[str, ...]) -> list[tuple[dict[str, str], set[str]]]:
    """Return the names as they are, plain, and shortened: each form's way back, and keys that show if it can meet."""
    bare = list(map(_bare, names))
    forms = [list(names), bare]
    if not any(map(BARCODE.search, names)):  # a barcode's end tells a tumour from a normal
        forms += shortened(names) + (shortened(bare) if bare != forms[0] else [])
    unique = [_unique(dict(zip(names, form, strict=True))) for form in forms]
    backs = [{short: name for name, short in form.items()} for form in unique]
    return [(back, {_barcode(short)[:PATIENT] or _loose(short) for short in back}) for back in backs]


def _bare(name: str) -> str:
    if accession := re.match(r"GSM\d+(?=_)", plain(name)):  # GEO puts it before the name of each file
        return accession[0]
    barcode = BARCODE.search(name)
    return barcode[0] if barcode and barcode[1] else plain(name)


def _match(names: list[str], others: list[str], per_patient: bool) -> dict[str, str]:
    found: dict[str, str] = {}

    def meet(key: Callable[[str], str], other_key: Callable[[str], str], *, shared: bool = False) -> None:
        taken = set() if shared else set(found.values())
        theirs = _unique({other: other_key(other) for other in others if other not in taken})
        keys = {name: key(name) for name in names if name not in found}
        counterpart = {value: other for other, value in theirs.items()}
        found.update({n: counterpart[k] for n, k in (keys if shared else _unique(keys)).items() if k in counterpart})

    meet(str, str)
    meet(_loose, _loose)
    for length in (VIAL, SAMPLE):
        meet(_cut(length), _cut(length), shared=per_patient)
    meet(_cut(PATIENT) if per_patient else _tumours_patient, _patient_alone, shared=per_patient)
    meet(_patient_alone, _tumours_patient)
    return {name: found[name] for name in names if name in found}


def sample_type(name: str) -> str | None:
    """Tell from a TCGA barcode whether a sample is a tumour, normal tissue or a control.

    Parameters
    ----------
    name
        The sample's name.

    Returns
    -------
    str or None
        "tumour" (codes 01 to 09), "normal" (10 to 19) or "control"; None unless the name is a barcode that says.

    Examples
    --------
    >>> from ssnkit import io
    >>> [io.sample_type(name) for name in ("TCGA-A1-A0SB-01A", "TCGA-A1-A0SB-11A", "TCGA-A1-A0SB")]
    ['tumour', 'normal', None]
    """
    code = _barcode(name)[PATIENT + 1 : SAMPLE]
    return None if not code else "tumour" if code < "10" else "normal" if code < "20" else "control"


def patients_of(samples: pd.DataFrame) -> pd.Series:
    """Return each sample's patient: from a column like patient_id, from a TCGA name, or else the sample itself."""
    names = samples.index.astype(str).to_series(index=samples.index)
    patients = names.map(lambda name: _patient_alone(name[:PATIENT]) or name)
    for name, column in samples.items():
        if PATIENT_COLUMN.fullmatch(str(name)) and column.nunique() > 3:  # fewer values would be a kind of patient
            return column.astype(str).where(column.notna(), patients).rename("patient")
    return patients.rename("patient")


def _barcode(name: str) -> str:
    return re.sub(r"[._]", "-", name.upper()) if BARCODE.fullmatch(name) else ""


def _cut(length: int) -> Callable[[str], str]:
    return lambda name: _barcode(name)[:length] if len(_barcode(name)) >= length else ""


def _patient_alone(name: str) -> str:
    return _barcode(name) if len(name) == PATIENT else ""


def _tumours_patient(name: str) -> str:
    return _barcode(name)[:PATIENT] if sample_type(name) == "tumour" else ""


def _loose(name: str) -> str:
    # R writes a dot for any sign, but "CD4+" must not meet "CD4-".
    return re.sub(r"^(x(?=\d))?0*(?=\d)", "", re.sub(r"[-_ /:()]", ".", name.casefold()))


def _unique(keys: dict[str, str]) -> dict[str, str]:
    counts = Counter(keys.values())
    return {name: key for name, key in keys.items() if key and counts[key] == 1}
