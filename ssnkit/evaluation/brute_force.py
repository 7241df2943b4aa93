"""mscor by its definition, as a check of the fast forms."""

import numpy as np

from ssnkit.parallel import slices


def mscor_of(covariances: np.ndarray) -> np.ndarray:
    """Return cor − pcor of the first two variables of each matrix."""

    def correlation(matrices: np.ndarray) -> np.ndarray:
        return matrices[:, 0, 1] / np.sqrt(matrices[:, 0, 0] * matrices[:, 1, 1])

    return correlation(covariances) + correlation(np.linalg.inv(covariances))


def simulated_mscor(covariances: np.ndarray, *, n_samples: int, n_cohorts: int, seed: int = 0) -> np.ndarray:
    """Draw whole cohorts from the matrices in turn, and return each one's mscor."""
    rng, factors, found = np.random.default_rng(seed), np.linalg.cholesky(covariances), []
    for part in slices(n_cohorts, 2**20 / (n_samples * factors.shape[1])):
        own = factors[np.arange(part.start, part.stop) % len(factors)]
        values = own @ rng.normal(size=(*own.shape[:2], n_samples))
        values -= values.mean(axis=2, keepdims=True)
        found.append(mscor_of(values @ values.mT))
    return np.concatenate(found)
