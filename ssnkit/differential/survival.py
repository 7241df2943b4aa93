"""Cox models of survival on gene strength or edge weights."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.checks import Table, as_table, drop_flat, require_columns, require_unique, shared_samples
from ssnkit.covariates import covariate_terms, orthonormal
from ssnkit.differential.efron import RiskSets
from ssnkit.errors import InputError, examples
from ssnkit.fdr import FDR_LEVEL, benjamini_hochberg
from ssnkit.normal import rank_scores
from ssnkit.parallel import Runner, Workers, slices

FEWEST_EVENTS, EVENTS_PER_COEFFICIENT = 20, 10


def cox(
    features: Table,
    survival: pd.DataFrame,
    *,
    covariates: pd.DataFrame | pd.Series | None = None,
    top: int = 20,
    executor: Workers = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Test each column of a table against survival, by a Cox model with Efron's treatment of ties.

    Weights have long tails, so each column enters as normal scores, and its hazard ratio is per standard deviation.
    The model needs at least 20 events, and 10 for each coefficient.

    Parameters
    ----------
    features
        Samples x anything, such as `nets.strength()`.
    survival
        A table indexed by sample, with the columns `time` and `event` (1 for an event, 0 if censored). Samples that
        lack either are left out.
    covariates
        What to adjust for, such as age or batch, indexed by sample.
    top
        How many of the best features to return.
    executor, progress
        Where the work runs (a `concurrent.futures.Executor` or a Dask client; by default, a thread on each CPU),
        and whether to show a progress bar.

    Returns
    -------
    DataFrame
        A row for each of those features, best first: `hazard_ratio`; `low` and `high`, its 95% confidence limits;
        `z` and `p_value`, from the score test, which serves all columns at once; and `p_adj`, by Benjamini-Hochberg
        over all columns. `.attrs` has `n_samples`, `n_events`, the names of the `covariates`, `n_tested`, and
        `n_called` at FDR 0.05.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> nets = ssnkit.lioness(cohort.genes)
    >>> survival = cohort.samples.rename(columns={"OS_MONTHS": "time", "OS_STATUS": "event"})
    >>> table = ssnkit.cox(nets.strength(), survival, top=3)
    >>> table.columns.tolist()
    ['hazard_ratio', 'low', 'high', 'z', 'p_value', 'p_adj']
    >>> len(table), table.attrs["n_tested"]
    (3, 30)
    """
    if top < 0:
        raise InputError(f"top cannot be negative: {top}.")
    survival = _known_survival(survival)
    table = as_table(features, "features")
    samples = shared_samples(table.index, survival.index, ("features", "survival table"))
    table = drop_flat(table.loc[samples], "features")
    survival = survival.loc[samples]
    terms = covariate_terms(covariates, samples)
    adjusted_for = orthonormal(terms)[0][:, 1:] * np.sqrt(len(samples))
    events = int(survival.event.sum())
    needed = max(FEWEST_EVENTS, EVENTS_PER_COEFFICIENT * (1 + adjusted_for.shape[1]))
    if events < needed:
        raise InputError(
            f"There are {events} events, and this Cox model needs at least {needed}: {FEWEST_EVENTS} in all, and "
            f"{EVENTS_PER_COEFFICIENT} for each coefficient. Use an endpoint with more events, or fewer covariates."
        )
    risk_sets = RiskSets(survival.time.to_numpy(), survival.event.to_numpy())
    slopes = risk_sets.fit(adjusted_for)[0] if adjusted_for.size else np.empty(0)
    models = _Models(table.to_numpy(), risk_sets, adjusted_for, np.exp(adjusted_for @ slopes))
    runner = Runner(models, executor=executor, progress=progress)
    z = np.concatenate(list(runner.map(_Models.tests, slices(table.shape[1], 2**19 / len(table)), "Score tests")))
    p_values = 2 * special.ndtr(-np.abs(z))
    tests = pd.DataFrame({"z": z, "p_value": p_values, "p_adj": benjamini_hochberg(p_values)}, index=table.columns)
    best = np.argsort(p_values, kind="stable")[:top]
    ratios = np.reshape(list(runner.map(_Models.hazard_ratio, best, "Cox models")), (-1, 3))
    result = pd.DataFrame(ratios, table.columns[best], ["hazard_ratio", "low", "high"]).join(tests)
    result.attrs = {
        "n_samples": len(samples),
        "n_events": events,
        "covariates": list(terms)[1:],
        "n_tested": len(tests),
        "n_called": int((tests.p_adj < FDR_LEVEL).sum()),
    }
    return result


@dataclass(frozen=True)
class _Models:
    features: np.ndarray
    risk_sets: RiskSets
    adjusted_for: np.ndarray
    risk: np.ndarray
    """Each sample's risk, by the covariates alone."""

    def tests(self, columns: slice) -> np.ndarray:
        return self.risk_sets.score_test(self.risk, self.adjusted_for, self._scores(columns))

    def hazard_ratio(self, column: int) -> np.ndarray:
        """Return the ratio and its 95% limits."""
        slopes, errors = self.risk_sets.fit(np.hstack([self._scores(slice(column, column + 1)), self.adjusted_for]))
        with np.errstate(over="ignore"):  # a feature that orders the events perfectly has no upper limit
            return np.exp(slopes[0] + special.ndtri([0.5, 0.025, 0.975]) * errors[0])

    def _scores(self, columns: slice) -> np.ndarray:
        scores = rank_scores(self.features[:, columns])
        return scores / scores.std(axis=0)


def _known_survival(survival: pd.DataFrame) -> pd.DataFrame:
    require_columns(survival, ["time", "event"], "survival")
    require_unique(survival.index, "samples of the survival table")
    known = survival[["time", "event"]].dropna().apply(pd.to_numeric, errors="coerce").astype(float)
    if (bad := ~(known.event.isin([0, 1]) & (known.time >= 0) & np.isfinite(known.time))).any():
        raise InputError(f"A time must be 0 or more, and an event 1 or 0; not so for {examples(known.index[bad])}.")
    return known
