"""Repeat a simulation, and turn its calls into error rates and power."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from joblib.externals.loky import get_reusable_executor

from ssnkit.networks.layout import pair_labels
from ssnkit.notes import quietly
from ssnkit.parallel import Runner, Workers, cpu_count

Outcome = dict[str, tuple[float, float]]
"""For each test: the share of its calls that are false (0 if there is none), and of the truth that it finds."""


def rates(
    trial: Callable[..., Outcome],
    scenarios: Mapping[str, dict],
    repeats: int,
    *,
    least_full: int = 12,
    seed: int = 0,
    executor: Workers = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Return scenario, test, error, its Monte Carlo `se`, its `repeats`, and power, from trials of each scenario.

    A default's error rate needs every repeat. Power and the rival tests do not, so only a quarter of the trials (and
    at least `least_full`) are told to be `full`.
    """
    seeds = np.random.SeedSequence(seed).generate_state(len(scenarios) * repeats) // 2**8
    full = np.tile(np.arange(repeats) < max(repeats // 4, least_full), len(scenarios))
    runs = list(zip(np.repeat(list(scenarios), repeats).tolist(), seeds.tolist(), full.tolist(), strict=True))
    # Small cohorts spend their time in the interpreter, so threads would only take turns.
    executor = executor or get_reusable_executor(cpu_count())
    outcomes = list(Runner((trial, scenarios), executor=executor, progress=progress).map(_trial, runs, "Simulating"))
    rows = [(name, test, *found) for (name, *_), own in zip(runs, outcomes, strict=True) for test, found in own.items()]
    table = pd.DataFrame(rows, columns=["scenario", "test", "error", "power"]).groupby(["scenario", "test"], sort=False)
    errors = {"error": ("error", "mean"), "se": ("error", "sem"), "repeats": ("error", "count")}
    return table.agg(**errors, power=("power", "mean")).reset_index()


def holds(table: pd.DataFrame, level: float) -> pd.Series:
    """Is the error within Monte Carlo error of the level? Three standard errors allow for a table of many rows."""
    return table.error <= level + 3 * table.se.clip(upper=np.sqrt(level * (1 - level) / table.repeats))


def pooled(table: pd.DataFrame) -> pd.DataFrame:
    """Average each test's error over its scenarios, which shows an excess too small for any one of them to show."""
    tests = table.groupby("test", sort=False)
    se = tests.se.apply(lambda own: np.sqrt((own**2).sum()) / len(own))
    return pd.DataFrame({"error": tests.error.mean(), "se": se, "repeats": tests.repeats.sum()}).reset_index()


def recovered(called: Any, truth: Any) -> tuple[float, float]:
    """Compare two tables of pairs: return the share of `called` that is false, and of `truth` that is found."""
    called, truth = ({frozenset(pair) for pair in zip(*pair_labels(pairs), strict=True)} for pairs in (called, truth))
    return shares(called, truth)


def shares(called: set, truth: set) -> tuple[float, float]:
    return len(called - truth) / max(len(called), 1), len(called & truth) / len(truth) if truth else np.nan


def _trial(data: tuple[Callable[..., Outcome], Mapping[str, dict]], run: tuple[str, int, bool]) -> Outcome:
    trial, scenarios = data
    name, seed, full = run
    return quietly(trial, seed=seed, full=full, **scenarios[name])
