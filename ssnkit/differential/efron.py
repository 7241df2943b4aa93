"""Cox's partial likelihood with Efron's ties. Running sums over time take the place of an events x samples table."""

import numpy as np
from scipy import sparse

from ssnkit.errors import InputError

MOST_STEPS = 100


class RiskSets:
    """Who was still at risk at each event. Of d events at one time, the k-th counts k/d of each of them as gone."""

    def __init__(self, time: np.ndarray, event: np.ndarray) -> None:
        self.event = event
        moments, self.moment_of = np.unique(time, return_inverse=True)
        self.at_moment = sparse.csr_array((np.ones(len(time)), (self.moment_of, np.arange(len(time)))))
        self.n_moments = len(moments)
        self.events = np.sort(self.moment_of[event == 1])
        first, last = (np.searchsorted(self.events, self.events, side) for side in ("left", "right"))
        self.gone = (np.arange(len(self.events)) - first) / (last - first)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Return events x columns: each column's sum over those at risk."""
        later = np.cumsum((self.at_moment @ values)[::-1], axis=0)[::-1]
        tied = self.at_moment @ (values * self.event[:, None])
        return later[self.events] - self.gone[:, None] * tied[self.events]

    def expected(self, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each sample's expected number of events, and the total risk at each event."""
        totals = self.sums(risk[:, None])[:, 0]
        hazard, spared = (np.bincount(self.events, share / totals, self.n_moments) for share in (1, self.gone))
        return risk * (hazard.cumsum()[self.moment_of] - self.event * spared[self.moment_of]), totals

    def fit(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the coefficients and their standard errors, by Newton's method."""
        slopes, step, best = np.zeros(columns.shape[1]), np.zeros(columns.shape[1]), -np.inf
        for _ in range(MOST_STEPS):
            likelihood, score, information = self._derivatives(columns, slopes + step)
            if not (np.isfinite(information).all() and likelihood >= best - 1e-8):
                step /= 2
                continue
            if best == -np.inf and np.linalg.eigvalsh(information)[0] < 1e-10 * len(self.events):
                break
            slopes, best = slopes + step, likelihood
            covariance = np.linalg.pinv(information, hermitian=True)
            step = covariance @ score
            # The gain in likelihood decides, as a level with no events has a coefficient that never settles.
            if score @ step < 1e-9:
                return slopes + step, np.sqrt(np.diag(covariance))
        raise InputError(
            "A Cox model has no solution. A covariate may repeat a feature, or have a level with no events."
        )

    def score_test(self, risk: np.ndarray, adjusted_for: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return z for adding each column to the model of the covariates alone, which gave this risk."""
        expected, totals = self.expected(risk)
        known, means = (self.sums(risk[:, None] * own) / totals[:, None] for own in (adjusted_for, columns))
        weighted = adjusted_for.T * expected
        slopes = np.linalg.solve(weighted @ adjusted_for - known.T @ known, weighted @ columns - known.T @ means)
        left, means = columns - adjusted_for @ slopes, means - known @ slopes
        information = expected @ left**2 - (means**2).sum(axis=0)
        return (self.event - expected) @ left / np.sqrt(np.maximum(information, 1e-9))

    def _derivatives(self, columns: np.ndarray, slopes: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the log-likelihood, the score and the information."""
        with np.errstate(all="ignore"):  # a step that overshoots is halved
            predictor = columns @ slopes
            risk = np.exp(predictor)
            expected, totals = self.expected(risk)
            means = self.sums(risk[:, None] * columns) / totals[:, None]
            information = (columns.T * expected) @ columns - means.T @ means
            return self.event @ predictor - np.log(totals).sum(), (self.event - expected) @ columns, information
