"""Survival times and events, from the columns that TCGA and cBioPortal give them in."""

import re

import pandas as pd

from ssnkit.errors import InputError, examples
from ssnkit.io.files import require_column
from ssnkit.io.numbers import MISSING, to_numbers
from ssnkit.io.tables import as_text, plain_name
from ssnkit.notes import note_dropped

MONTHS = {"day": 12 / 365.25, "week": 84 / 365.25, "month": 1.0, "year": 12.0}
EVENTS = dict.fromkeys(["1", "true", "yes", "dead", "deceased", "died", "death", "event"], 1.0)
EVENTS |= dict.fromkeys(["0", "false", "no", "alive", "living", "censored"], 0.0)


def survival(samples: pd.DataFrame, time: str | None = None, event: str | None = None) -> pd.DataFrame:
    """Take each sample's survival time and status from a sample table.

    Unless columns are named, overall survival is taken from OS.time and OS, from OS_MONTHS and OS_STATUS, or from
    vital_status with days_to_death and days_to_last_follow_up. Samples that lack a time or a status, or whose time is
    negative, are left out.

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
    columns = [time, event] if time and event else _usual_columns(samples)
    for name in columns:
        require_column(name, list(samples.columns), "The sample table")
    *clocks, status = columns
    events = _events(samples[status])
    times = to_numbers(samples[clocks].apply(as_text))
    # With two columns, the dead have their time in the first and the living in the second.
    elapsed = pd.Series(times[:, 0], index=samples.index).where(events == 1, times[:, -1])
    unit = "day" if re.fullmatch(r"(OS|DSS|DFI|PFI)\.time", clocks[0]) else None  # as Xena names them
    unit = next((name for name in MONTHS if name in clocks[0].lower()), unit)

    usable = events.notna() & elapsed.between(0, float("inf"), inclusive="left")
    note_dropped(samples.index[~usable], "sample", "Their survival time or status is missing, or the time is negative.")
    if not usable.any():
        raise InputError(f"No sample has both a time and a status in {', '.join(columns)}.")
    table = pd.DataFrame({"time": elapsed[usable] * MONTHS[unit or "month"], "event": events[usable].astype(int)})
    table.attrs = {"unit": "months" if unit else f"units of {clocks[0]}", "columns": columns}
    return table


def _usual_columns(samples: pd.DataFrame) -> list[str]:
    plain = {plain_name(name): name for name in samples.columns}
    for usual in (
        ["ostime", "os"],
        ["osmonths", "osstatus"],
        ["overallsurvivalmonths", "overallsurvivalstatus"],
        ["daystodeath", "daystolastfollowup", "vitalstatus"],
    ):
        if set(usual) <= set(plain):
            return [plain[name] for name in usual]
    raise InputError(
        "The sample table has none of the usual survival columns (OS.time and OS; OS_MONTHS and OS_STATUS; "
        f"vital_status with days_to_death). Name time and event among: {examples(samples.columns, 12)}."
    )


def _events(column: pd.Series) -> pd.Series:
    text = as_text(column)
    events = text.str.lower().str.replace(r"^([01]):.*", r"\1", regex=True).map(EVENTS)
    unknown = text[events.isna() & ~text.isin(MISSING) & (text.str.lower() != "unknown")]
    if len(unknown):
        raise InputError(
            f"{column.name} has the status {unknown.iloc[0]!r} for {unknown.index[0]}. "
            "Write 1 or dead for an event, and 0 or alive for a censored time."
        )
    return events.astype(float)
