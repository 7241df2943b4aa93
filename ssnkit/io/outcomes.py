"""Survival times and events, from the columns that TCGA, the GDC, Xena and cBioPortal give them in."""

import re

import numpy as np
import pandas as pd

from ssnkit.errors import InputError, examples
from ssnkit.io.files import require_column
from ssnkit.io.headings import bare, find_column
from ssnkit.io.labels import narrow
from ssnkit.io.numbers import MISSING, to_numbers, usual_mark
from ssnkit.io.tables import as_text, plain_name
from ssnkit.notes import note, note_dropped

MONTHS = {"day": 12 / 365.25, "week": 84 / 365.25, "month": 1.0, "year": 12.0}
EVENTS = dict.fromkeys(["1", "true", "yes", "dead", "deceased", "died", "death", "event"], 1.0)
EVENTS |= dict.fromkeys(["0", "false", "no", "alive", "living", "censored"], 0.0)


def survival(samples: pd.DataFrame, time: str | None = None, event: str | None = None) -> pd.DataFrame:
    """Take each sample's survival time and status from a sample table.

    Unless columns are named, overall survival is taken from OS.time and OS, from OS_MONTHS and OS_STATUS, or from
    vital_status with days_to_death and days_to_last_follow_up. Samples that lack a time or a status, or whose time is
    negative, are left out. It is an error if that loses most of the censored samples, or most of those with an event.

    Parameters
    ----------
    samples
        The sample table.
    time, event
        The columns of the times and of the statuses (1 or dead, 0 or alive). Name both, or neither.

    Returns
    -------
    DataFrame
        Each sample's `time`, and `event` (1, or 0 if censored). `.attrs["unit"]` is "months" wherever the column's name
        tells its unit; else times stay as they are. `.attrs["columns"]` lists the columns that were used.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import io
    >>> samples = pd.DataFrame({"OS.time": [365.25, 730.5], "OS": ["dead", "alive"]}, index=["p1", "p2"])
    >>> found = io.survival(samples)
    >>> found.time.round(1).tolist(), found.event.tolist(), found.attrs["unit"]
    ([12.0, 24.0], [1, 0], 'months')
    """
    if (time is None) != (event is None):
        raise InputError("Name both survival columns, time and event, or neither.")
    columns = [find_column(name, samples) for name in (time, event)] if time and event else _usual_columns(samples)
    for name in columns:
        require_column(name, list(samples.columns), "The sample table")
    *clocks, status = columns
    events = _events(samples[status])
    times = pd.DataFrame({place: _times(samples[name]) for place, name in enumerate(clocks)}, index=samples.index)
    # With several columns, the dead have their time in the first, and the living their last contact in the others.
    elapsed = times[0].where(events == 1, times.iloc[:, 1:].max(axis=1)) if len(clocks) > 1 else times[0]
    unit = "day" if re.fullmatch(r"(OS|DSS|DFI|PFI)\.time", clocks[0]) else None  # as Xena names them
    heading = re.sub(r"\d[-_ .]?years?", "", clocks[0].lower())  # time_5year says how long, not in what unit
    unit = next((name for name in MONTHS if name in heading), unit)

    timed = elapsed.between(0, float("inf"), inclusive="left")
    usable = events.notna() & timed
    why = "This concerns survival alone: their time or status is missing, or the time is negative."
    note_dropped(samples.index[~usable], "sample", why)
    if not usable.any():
        raise InputError(f"No sample has both a time and a status in {', '.join(columns)}.")
    _require_both_kinds(events, timed, columns)
    table = pd.DataFrame({"time": elapsed[usable] * MONTHS[unit or "month"], "event": events[usable].astype(int)})
    table.attrs = {"unit": "months" if unit else f"units of {clocks[0]}", "columns": columns}
    return table


def is_follow_up(column: str) -> bool:
    return plain_name(bare(column)) in ("daystolastfollowup", "daystofollowup")


def _usual_columns(samples: pd.DataFrame) -> list[str]:
    plain = {plain_name(bare(name)): bare(name) for name in samples.columns}
    contacts = list(filter(is_follow_up, samples.columns))
    for time, between, status in (
        ("ostime", [], "os"),
        ("osmonths", [], "osstatus"),
        ("overallsurvivalmonths", [], "overallsurvivalstatus"),
        ("daystodeath", contacts or ["days_to_last_follow_up"], "vitalstatus"),
    ):
        if time in plain and status in plain and set(between) <= set(samples.columns):
            return [find_column(plain[time], samples), *between, find_column(plain[status], samples)]
    raise InputError(
        "The sample table has none of the usual survival columns (OS.time and OS; OS_MONTHS and OS_STATUS; "
        "vital_status with both days_to_death and days_to_last_follow_up). A column is left out if a patient's rows "
        f"disagree in it. Name time and event among: {examples(samples.columns, 12)}."
    )


def _require_both_kinds(events: pd.Series, timed: pd.Series, columns: list[str]) -> None:
    """Hazards are wrong if whether a patient counts depends on what became of them."""
    *clocks, status = columns
    for value, kind, sources in ((0, "are censored", clocks[1:] or clocks), (1, "had an event", clocks[:1])):
        own = events == value
        if 2 * (lost := (own & ~timed).sum()) > own.sum():
            raise InputError(
                f"Of the {own.sum():,} samples that {kind} by {status}, {lost:,} have no time in "
                f"{' or '.join(sources)}, and survival without them would be biased. Name a column that has a time "
                "for everyone; or name none, and give vital_status, days_to_death and days_to_last_follow_up "
                "(which the GDC may keep in follow_up.tsv, a second sample table)."
            )
        if not own.any() and (blank := (events.isna() & timed).sum()):
            raise InputError(
                f"No samples {kind} by {status}, and {blank:,} with a time have no status, so survival would be "
                "biased. Write 1 or dead for an event, and 0 or alive for a censored time."
            )


def _times(column: pd.Series) -> np.ndarray:
    text = as_text(column).map(narrow)
    usual = "." if pd.api.types.is_numeric_dtype(column) else usual_mark(text)
    return to_numbers(text.to_frame(), usual=usual)[:, 0]


def _events(column: pd.Series) -> pd.Series:
    text = as_text(column).map(narrow)
    events = text.str.lower().str.replace(r"^([01]):.*", r"\1", regex=True).map(EVENTS)
    unknown = text[events.isna() & ~text.isin(MISSING) & (text.str.lower() != "unknown")]
    if len(unknown):
        raise InputError(
            f"{column.name} has the status {unknown.iloc[0]!r} for {unknown.index[0]}. "
            "Write 1 or dead for an event, and 0 or alive for a censored time."
        )
    if re.search(r"(?i)cens|cnsr", str(column.name)) and text.str.lower().isin(["1", "true", "yes"]).any():
        why = "If it marks the censored samples instead, every hazard is wrong: write dead and alive in its place."
        note(f"Took 1, true or yes in {column.name} for an event.", why)
    return events.astype(float)
