"""Cox models of survival on gene strength or edge weights."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.blocks import Runner, slices
from ssnkit.checks import as_table, drop_flat, require_columns, require_unique, shared_samples
from ssnkit.covariates import covariate_terms, orthonormal
from ssnkit.errors import InputError, examples, warn
from ssnkit.fdr import benjamini_hochberg

FEWEST_EVENTS, EVENTS_PER_COEFFICIENT = 20, 10


def cox(
    features: Any,
    survival: pd.DataFrame,
    *,
    covariates: pd.DataFrame | pd.Series | None = None,
    executor: Any = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Fit a Cox model (Efron's ties) to each column: hazard_ratio, its 95% interval, z, p_value, p_adj.

    `features` is samples x anything, such as `nets.strength()`; `survival` has `time` and `event` (1 or 0).
    Weights have long tails, so each column enters as normal scores, and the ratio is per standard deviation.
    """
    from scipy.stats import rankdata

    survival = _known_survival(survival)
    table = as_table(features, "features")
    samples = shared_samples(table.index, survival.index, ("features", "survival table"))
    table, survival = drop_flat(table.loc[samples], "features"), survival.loc[samples]
    adjusted_for = orthonormal(covariate_terms(covariates, samples))[0][:, 1:] * np.sqrt(len(samples))
    events, needed = int(survival.event.sum()), max(FEWEST_EVENTS, EVENTS_PER_COEFFICIENT * (1 + adjusted_for.shape[1]))
    if events < needed:
        raise InputError(
            f"There are {events} events, and this Cox model needs at least {needed}: {FEWEST_EVENTS} in all, and "
            f"{EVENTS_PER_COEFFICIENT} for each coefficient. Use an endpoint with more events, or fewer covariates."
        )
    scores = special.ndtri((rankdata(table.to_numpy(), axis=0) - 0.375) / (len(table) + 0.25))
    runner = Runner((survival, adjusted_for, scores / scores.std(axis=0)), executor=executor, progress=progress)
    log_ratio, error = np.vstack(list(runner.map(_fit, slices(table.shape[1], 8), "Cox models"))).T
    if (failed := ~np.isfinite(log_ratio / error)).any():
        warn(f"Left out features whose Cox model did not converge: {examples(table.columns[failed])}.")
    result = pd.DataFrame(index=table.columns)
    for name, shift in (("hazard_ratio", 0), ("low", special.ndtri(0.025)), ("high", special.ndtri(0.975))):
        result[name] = np.exp(log_ratio + shift * error)
    result = result.assign(z=log_ratio / error, p_value=2 * special.ndtr(-np.abs(log_ratio / error)))[~failed]
    result["p_adj"] = benjamini_hochberg(result.p_value.to_numpy())
    result.attrs = {"n_samples": len(samples), "n_events": events}
    return result


def _known_survival(survival: pd.DataFrame) -> pd.DataFrame:
    require_columns(survival, ["time", "event"], "survival")
    require_unique(survival.index, "samples of the survival table")
    known = survival[["time", "event"]].dropna().apply(pd.to_numeric, errors="coerce").astype(float)
    if (bad := ~(known.event.isin([0, 1]) & (known.time >= 0) & np.isfinite(known.time))).any():
        raise InputError(f"A time must be 0 or more, and an event 1 or 0; not so for {examples(known.index[bad])}.")
    return known


def _fit(data: tuple[pd.DataFrame, np.ndarray, np.ndarray], part: slice) -> list[tuple[float, float]]:
    from statsmodels.duration.hazard_regression import PHReg

    survival, adjusted_for, scores = data
    found = []
    for column in scores[:, part].T:
        design = np.column_stack([column, adjusted_for])
        try:
            fit = PHReg(survival.time.to_numpy(), design, survival.event.to_numpy(), ties="efron").fit()
            found.append((fit.params[0], fit.bse[0]))
        except np.linalg.LinAlgError:
            found.append((np.nan, np.nan))
    return found
