"""Repeat a simulation, and turn its calls into error rates and power."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from joblib.externals.loky import get_reusable_executor

from ssnkit.blocks import Runner, cpu_count
from ssnkit.errors import quietly
from ssnkit.networks.layout import pair_labels

Outcome = dict[str, tuple[float, float]]
"""For each test: the share of its calls that are false (0 if there is none), and of the truth that it finds."""


def rates(
    trial: Callable[..., Outcome],
    scenarios: Mapping[str, dict],
    repeats: int,
    *,
    seed: int = 0,
    executor: Any = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Return scenario, test, error, its Monte Carlo `se`, and power, from `repeats` trials of each scenario."""
    seeds = np.random.SeedSequence(seed).generate_state(len(scenarios) * repeats) // 2**8
    blocks = [(name, int(own)) for name, own in zip(np.repeat(list(scenarios), repeats), seeds, strict=True)]
    # Small cohorts spend their time in the interpreter, so threads would only take turns.
    executor = executor or get_reusable_executor(cpu_count())
    outcomes = list(Runner((trial, scenarios), executor=executor, progress=progress).map(_trial, blocks, "Simulating"))
    rows = [
        (name, test, *found) for (name, _), own in zip(blocks, outcomes, strict=True) for test, found in own.items()
    ]
    table = pd.DataFrame(rows, columns=["scenario", "test", "error", "power"]).groupby(["scenario", "test"], sort=False)
    return table.agg(error=("error", "mean"), se=("error", "sem"), power=("power", "mean")).reset_index()


def holds(table: pd.DataFrame, level: float, repeats: int) -> pd.Series:
    """Is the error within Monte Carlo error of the level? Three standard errors allow for a table of many rows."""
    return table.error <= level + 3 * table.se.clip(upper=np.sqrt(level * (1 - level) / repeats))


def recovered(called: Any, truth: Any) -> tuple[float, float]:
    """Compare two tables of pairs: return the share of `called` that is false, and of `truth` that is found."""
    called, truth = ({frozenset(pair) for pair in zip(*pair_labels(pairs), strict=True)} for pairs in (called, truth))
    return shares(called, truth)


def shares(called: set, truth: set) -> tuple[float, float]:
    return len(called - truth) / max(len(called), 1), len(called & truth) / len(truth) if truth else np.nan


def _trial(data: tuple[Callable[..., Outcome], Mapping[str, dict]], block: tuple[str, int]) -> Outcome:
    trial, scenarios = data
    return quietly(trial, seed=block[1], **scenarios[block[0]])
