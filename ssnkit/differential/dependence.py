"""Residuals are not independent: what was regressed out of the genes ties the samples' weights together.

Residuals have the covariance I − H, with H = UUᵀ, so products of two genes have (I − H)∘(I − H). The effect on a test
is only of order coefficients/samples. But it is the same for every edge, so a test of the whole network would see it.
"""

import numpy as np

from ssnkit.differential.design import Design


def excess_variance(removed: np.ndarray, design: Design) -> np.ndarray:
    """Return the true covariance of the tested projections, where independent residuals would give the identity.

    `removed` is U, with a row for each unit.
    """
    basis, n_tested = design.basis, design.n_tested
    taken = np.einsum("qk,qk->q", removed, removed)
    shared = [np.einsum("qk,qk->q", removed @ ((removed.T * column) @ removed), removed) for column in basis.T]
    moved = (1 - 2 * taken)[:, None] * basis + np.transpose(shared)  # (I − H)∘(I − H) times the basis
    true = basis.T @ moved
    # The variance that each unit's residual will seem to have, once the model's columns have taken their share.
    seen = (1 - taken) ** 2 + np.einsum("qk,qk->q", basis @ true - 2 * moved, basis)
    seen /= np.maximum(1 - np.einsum("qk,qk->q", basis, basis), 1e-9)
    tested = basis[:, -n_tested:]
    whiten = np.linalg.inv(np.linalg.cholesky((tested.T * seen) @ tested + 1e-12 * np.eye(n_tested)))
    return whiten @ true[-n_tested:, -n_tested:] @ whiten.T


def margin(design: Design, n_fitted: np.ndarray) -> float:
    """The formula is of first order. In simulations it falls short by up to a third of the covariates' share of the df.

    The real labels are charged for that and the permuted ones are not, so that it cannot pass for rewiring.
    """
    sizes = np.bincount(design.groups)
    return 1 + 0.35 * float(np.average((n_fitted - 1) / (sizes - n_fitted), weights=1 / sizes))
