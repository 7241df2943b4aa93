"""Group labels: their spellings, and what YAML makes of them."""

import pandas as pd

from ssnkit.errors import InputError, examples
from ssnkit.io.tables import as_text
from ssnkit.notes import note

BOOLEANS = {True: ("yes", "true", "on"), False: ("no", "false", "off")}
FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}


def narrow(text: str) -> str:
    """Replace the full-width digits, letters and signs of East Asian keyboards with the usual ones."""
    return text.translate(FULL_WIDTH)


def as_labels(column: pd.Series) -> pd.Series:
    """Return text labels. Those that differ only in case or spaces take their most frequent spelling."""
    text = as_text(column)
    spellings: dict[str, list[str]] = {}
    for label in (
        text[text != ""].sort_values().value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    ):
        spellings.setdefault(_plain(label), []).append(label)
    if merged := [" = ".join(labels) for labels in spellings.values() if len(labels) > 1]:
        note(f"Merged labels of {column.name}: {examples(merged)}.", "They differ only in case or spaces.")
    return text.map({label: labels[0] for labels in spellings.values() for label in labels})


def match_labels(wanted: object, column: pd.Series) -> list[str]:
    """Find how a column of the sample table spells the labels that were asked for.

    Case, extra spaces and "tumor" for "tumour" do not matter. A label that fits none, or several, is an error.

    Parameters
    ----------
    wanted
        One label, or a list of them. YAML may have turned them into booleans or numbers.
    column
        The column that holds the labels.

    Returns
    -------
    list
        The column's label for each wanted one, as text.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import io
    >>> io.match_labels([True, "no"], pd.Series(["Yes", "No", "No"], name="relapse"))
    ['Yes', 'No']
    """
    labels = sorted(set(as_text(column)) - {""})
    return [_match(one, labels, column.name) for one in (wanted if isinstance(wanted, list | tuple) else [wanted])]


def _match(wanted: object, labels: list[str], name: object) -> str:
    if isinstance(wanted, bool):
        tries = [[label for label in labels if _plain(label) in BOOLEANS[wanted]]]
    else:
        tries = [
            [label for label in labels if label == str(wanted)],
            [label for label in labels if _british(label) == _british(wanted)],
            [label for label in labels if pd.to_numeric(narrow(label), errors="coerce") == wanted],
        ]
    found = next(filter(None, tries), [])
    if len(found) != 1:
        shown = "/".join(BOOLEANS[wanted][:2]) if isinstance(wanted, bool) else repr(wanted)
        problem = "several labels like" if found else "no label"
        raise InputError(f"The column {name} has {problem} {shown}. Give, in quotes, one of: {examples(labels, 20)}.")
    return found[0]


def _plain(label: object) -> str:
    return " ".join(narrow(str(label)).casefold().split())


def _british(label: object) -> str:
    return _plain(label).replace("tumor", "tumour")
