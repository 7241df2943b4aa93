"""Tell what an expression table says about its samples, such as their age or batch, from its features."""

import re

import numpy as np
import pandas as pd

from ssnkit.errors import examples
from ssnkit.io.identifiers import MIRNA, is_gene
from ssnkit.io.numbers import mostly_text
from ssnkit.io.scale import LARGEST_LOG
from ssnkit.io.tables import as_text
from ssnkit.notes import note

_WORDS = (
    "age|sex|gender|race|bmi|weight|height|smoking|smoker|stage|grade|score|purity|ploidy|size|diagnosis|disease"
    "|group|class|label|condition|treatment|dose|response|outcome|type|subtype|cluster|tissue|patient|subject|donor"
    "|batch|plate|lane|run|replicate|rin|pmi|depth|time|timepoint|days?|weeks?|months?|years?"
    "|os|pfs|dfs|rfs|dss|pfi|dfi|survival|status|event|death|dead|censored|relapse|recurrence|futime|fustat"
)
CLINICAL = re.compile(rf"(?i)(^|[_ .(])({_WORDS})($|[_ .()])")
ONLY_CLINICAL = re.compile(rf"(?i)(({_WORDS})($|[_ .()]+))+")
IDENTIFIER = re.compile(r"(?!.*[A-Za-z]{2}[_ ][a-z]{2,}$).*\d")
"""Most names of genes, and all of probes, have a digit. So has "ki67_index", but it ends in a word."""
ENDS = 100
"""Clinical data are pasted before the genes or after them, so they are looked for among this many at each end."""


def is_feature(name: str) -> bool:
    return is_gene(name) or bool(MIRNA.match(name))


def is_stranger(name: str) -> bool:
    """Tell whether a name is a word that is not known as a gene's. It may still be one."""
    return not IDENTIFIER.match(name) and not is_feature(name)


def clinical_columns(table: pd.DataFrame) -> np.ndarray:
    """Mark the columns of samples x features that describe the samples. Known genes and identifiers never do."""
    names, values = table.columns.tolist(), table.to_numpy()
    words = np.array([not IDENTIFIER.match(name) for name in names], dtype=bool)
    if not words.any():
        return words
    # Where features go by words, as proteins and metabolites do, "Tissue factor" is one of them.
    coded = _are_codes([name for name in names if not CLINICAL.search(name)])
    is_clinical = CLINICAL.search if coded else ONLY_CLINICAL.fullmatch
    named = words & np.array([bool(is_clinical(name)) for name in names], dtype=bool)
    whole = _whole(values)
    genes = ~words if (~words).any() else ~named
    # Ages and codes are whole. That sets them apart only where the genes' values are not.
    apart = coded & whole & words & _fractional(values[:8, genes]) & ~(whole & ~words).any()
    found = np.zeros(len(names), dtype=bool)
    for i in np.flatnonzero(named | apart):
        like_symbol = names[i].isalpha() and names[i].isupper() and not whole[i]
        if like_symbol and not _beyond_logs(values[:, i], values[:, genes]):
            continue
        found[i] = not is_feature(names[i])
    inner = found & ~apart  # such as the fly's genes run and rin
    inner[:ENDS] = inner[-ENDS:] = False
    if inner.any():
        why = "They stand in the midst of the genes. If they describe the samples, remove them."
        note(f"Kept as features: {examples(table.columns[inner], 10)}.", why)
    return found & ~inner


def text_rows(table: pd.DataFrame, columns: list[int]) -> np.ndarray:
    """Mark the rows that hold labels, such as each sample's group. A gene's row never does, and stays an error."""
    found = np.zeros(len(table), dtype=bool)
    ends = [i for i in range(len(table)) if min(i, len(table) - 1 - i) < ENDS]
    cells = table.iloc[ends, columns[:: 1 + len(columns) // 50]].apply(as_text).to_numpy()
    numeric = [not mostly_text(column) for column in cells.T.tolist()]
    if sum(numeric) < 2:
        return found
    for i, row in zip(ends, cells[:, numeric].tolist(), strict=True):
        if mostly_text(row) and not any(cell.startswith("#") for cell in row):
            found[i] = is_stranger(table.index[i])
    return found


def _are_codes(names: list[str]) -> bool:
    """Tell whether most are symbols or identifiers, among which a word stands out."""
    some = names[:: 1 + len(names) // 500]
    return 2 * sum(is_feature(name) or (" " not in name and not is_stranger(name)) for name in some) >= len(some)


def _whole(values: np.ndarray) -> np.ndarray:
    """Mark the columns that hold only whole numbers, and not next to nothing. Some samples are enough to tell."""
    some = values[:: 1 + len(values) // 50]
    some = np.where(np.isfinite(some), some, 0)
    return (some == np.rint(some)).all(axis=0) & ((some != 0).mean(axis=0) > 0.1)


def _fractional(values: np.ndarray) -> bool:
    filled = values[np.isfinite(values) & (values != 0)]
    return bool(3 * (filled == np.rint(filled)).sum() < filled.size)


def _beyond_logs(column: np.ndarray, genes: np.ndarray) -> bool:
    return bool((column > LARGEST_LOG).any() and not (genes > LARGEST_LOG).any())
