"""Cross-validated elastic net in glmnet's convention, for many genes on the same miRNAs.

Within each training set, x and y are standardised and (1/2n)·‖y − xβ‖² + (λ/s_y)·[α‖β‖₁ + (1 − α)/2·‖β‖²] is minimised
by coordinate descent. The training sets' Gram matrices are computed once for all genes, so no step depends on the
number of samples. The full data (lane 0) and the folds are solved together, as the lanes of one vector; more than
fifteen folds take several packs of lanes.
"""

from typing import Any, NamedTuple

import numpy as np

from ssnkit.checks import require_fit
from ssnkit.compiled import compiled
from ssnkit.sponge.lanes import WIDTH, exceeds, load, maximum, minimum, splat, store

N_LAMBDAS = 100
PATH_TOLERANCE, CLOSE_TOLERANCE, FINAL_TOLERANCE = 1e-7, 1e-11, 1e-13
"""Limits on the largest squared change of a standardised coefficient. glmnet's default is 1e-7.
The first shrinks with the unexplained variance, against which errors are compared."""
CLOSE = 2e-3
"""A fit is converged more closely if its error is within this share of the least so far, and has stopped falling."""
GIVE_UP = 1.1
"""A path is left once its held-out error is this many times its own minimum."""


class Folds(NamedTuple):
    """The miRNAs' moments in each lane. Arrays end in (packs, …, lanes); spare lanes have empty training sets."""

    x: np.ndarray  # miRNAs x samples, standardised on the full data
    shares: np.ndarray  # lanes x samples: 1/n within the training set, else 0
    mean: np.ndarray  # lanes x miRNAs
    inverse_sd: np.ndarray  # lanes x miRNAs; 0 where a miRNA is constant
    gram: np.ndarray  # packs x miRNAs x miRNAs x WIDTH correlations


def prepare(x: np.ndarray, fold_of_sample: np.ndarray) -> Folds:
    """`x` is samples x miRNAs, with mean 0 and SD 1."""
    n_folds, (n, p) = fold_of_sample.max() + 1, x.shape
    packs = n_folds // WIDTH + 1
    require_fit(packs * p * p * WIDTH / 2, f"The folds' correlations of {p:,} regulators", "Raise min_variance.")
    shares, (mean, inverse_sd) = np.zeros((packs * WIDTH, n)), np.zeros((2, packs * WIDTH, p))
    gram = np.zeros((packs, p, p, WIDTH), dtype=np.float32)
    for lane in range(n_folds + 1):
        training = fold_of_sample != lane - 1
        shares[lane, training], mean[lane] = 1 / training.sum(), x[training].mean(axis=0)
        z = x[training] - mean[lane]
        np.divide(1, z.std(axis=0), out=inverse_sd[lane], where=z.std(axis=0) > 1e-7)
        z *= inverse_sd[lane]
        gram[lane // WIDTH, :, :, lane % WIDTH] = z.T @ z / len(z)
    return Folds(np.ascontiguousarray(x.T), shares, mean, inverse_sd, gram)


def fit(folds: Folds, y: np.ndarray, candidates: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """Return the full data's coefficients at the α and λ of least held-out error. `y` has mean 0 and SD 1."""
    if len(candidates) == 1:
        return folds.x[candidates] @ y / len(y)
    cor, rescale, x_mean, of_y = _gene_moments(folds.x, folds.shares, folds.mean, folds.inverse_sd, y, candidates)
    beta = _cross_validate(folds.gram, candidates, cor, rescale, x_mean, of_y, alphas, len(y))[:, 0]
    return np.where(np.abs(beta) > 1e-6, beta, 0)


@compiled(fastmath=True)
def _gene_moments(
    x: np.ndarray, shares: np.ndarray, mean: np.ndarray, inverse_sd: np.ndarray, y: np.ndarray, candidates: np.ndarray
) -> tuple:
    """Return, in lanes: cor(x, y); what turns β to the full data's scale; the means of x; and moments of y."""
    packs, p, n = len(shares) // WIDTH, len(candidates), len(y)
    by_mirna, of_y = np.zeros((3, packs, p, WIDTH), np.float32), np.zeros((4, packs * WIDTH))
    weighted = np.empty(n)
    for lane in range(len(shares)):
        count, y_mean, variance = 0, 0.0, 0.0
        for q in range(n):
            count += shares[lane, q] > 0
            y_mean += shares[lane, q] * y[q]
        if count == 0:
            continue
        for q in range(n):
            weighted[q] = shares[lane, q] * (y[q] - y_mean)
            variance += weighted[q] * (y[q] - y_mean)
        sd = np.sqrt(variance)
        inverse = 1 / sd if sd > 1e-7 else 0.0
        of_y[0, lane], of_y[1, lane], of_y[2, lane], of_y[3, lane] = y_mean, inverse, count * variance, count
        for j in range(p):
            mirna, covariance = candidates[j], 0.0
            for q in range(n):
                covariance += weighted[q] * x[mirna, q]
            by_mirna[0, lane // WIDTH, j, lane % WIDTH] = covariance * inverse_sd[lane, mirna] * inverse
            by_mirna[1, lane // WIDTH, j, lane % WIDTH] = sd * inverse_sd[lane, mirna]
            by_mirna[2, lane // WIDTH, j, lane % WIDTH] = mean[lane, mirna]
    return by_mirna[0], by_mirna[1], by_mirna[2], of_y


@compiled()
def _cross_validate(
    all_grams: np.ndarray,
    candidates: np.ndarray,
    cor: np.ndarray,
    rescale: np.ndarray,
    x_mean: np.ndarray,
    of_y: np.ndarray,
    alphas: np.ndarray,
    n: int,
) -> np.ndarray:
    packs, p = cor.shape[:2]
    gram, full = _aligned(packs * p * p).reshape(packs, p, p, WIDTH), np.empty((p, p), np.float32)
    for pack in range(packs):
        for j in range(p):
            for k in range(p):
                store(gram, (pack * p + j) * p + k, load(all_grams[pack, candidates[j]], candidates[k]))
    for j in range(p):
        for k in range(p):
            full[j, k] = gram[0, j, k, 0]
    state = _aligned(5 * packs * p).reshape(5, packs, p, WIDTH)
    beta, gradient, last_beta, last_gradient, work = state[0], state[1], state[2], state[3], state[4]
    inverse_sd = of_y[1].astype(np.float32)
    largest = max([abs(cor[0, j, 0]) for j in range(p)])
    ratio = (1e-2 if p > n else 1e-4) ** (1 / (N_LAMBDAS - 1))
    least, best, best_alpha, best_penalty = np.inf, np.zeros((p, WIDTH), np.float32), 1.0, 1.0
    sums, active = np.empty((3, WIDTH), np.float32), np.empty(p, np.intp)
    for alpha in alphas:
        state[:] = 0
        _copy(cor, gradient)
        _copy(cor, last_gradient)
        penalty, path_least, last_r2 = largest / max(alpha, 1e-3), np.inf, 0.0
        for step in range(N_LAMBDAS):
            for pack in range(packs):
                _extrapolate(beta[pack], gradient[pack], last_beta[pack], last_gradient[pack], ratio if alpha else 1.0)
            for tolerance in (max(PATH_TOLERANCE * (1 - last_r2) ** 2, CLOSE_TOLERANCE), CLOSE_TOLERANCE):
                error = r2 = 0.0
                for pack in range(packs):
                    own = beta[pack], gradient[pack]
                    _descend(gram[pack], *own, splat(penalty) * load(inverse_sd, pack), alpha, tolerance)
                    _fit_sums(full, cor, pack, *own, rescale[pack], x_mean[pack], work[0], active, sums)
                    r2 = sums[0, 0] if pack == 0 else r2
                    error += _held_out_error(sums, of_y, pack, n)
                if not (1 - CLOSE) * path_least < error < (1 + CLOSE) * least:
                    break
            if error < least:
                least, best_alpha, best_penalty = error, alpha, penalty
                _copy(beta[0], best)
            path_least = min(path_least, error)
            if error > GIVE_UP * path_least or (step >= 4 and (r2 - last_r2 < 1e-5 * r2 or r2 > 0.999)):
                break
            penalty, last_r2 = penalty * ratio, r2
    return _polish(gram[0], cor[0], best, best_penalty, best_alpha)


@compiled()
def _descend(
    gram: np.ndarray, beta: np.ndarray, gradient: np.ndarray, penalties: Any, alpha: float, tolerance: float
) -> None:
    """Sweep over the coordinates until no lane moves. `gradient` stays equal to cor − gram·β."""
    p, zero, limit = len(beta), splat(0), splat(tolerance)
    threshold, shrink = penalties * splat(alpha), splat(1) / (splat(1) + penalties * splat(1 - alpha))
    for _ in range(10_000):
        moved = False
        for j in range(p):
            old = load(beta, j)
            free = old + load(gradient, j)
            new = (free - maximum(minimum(free, threshold), zero - threshold)) * shrink
            change = new - old
            if exceeds(change * change, limit):
                moved = True
                store(beta, j, new)
                for k in range(p):
                    store(gradient, k, load(gradient, k) - change * load(gram, j * p + k))
        if not moved:
            return


@compiled()
def _extrapolate(
    beta: np.ndarray, gradient: np.ndarray, last_beta: np.ndarray, last_gradient: np.ndarray, ratio: float
) -> None:
    """Start where the path is heading. The gradient is linear in β, so it follows at no cost."""
    for now, last in ((beta, last_beta), (gradient, last_gradient)):
        for j in range(len(beta)):
            value = load(now, j)
            store(now, j, value + splat(ratio) * (value - load(last, j)))
            store(last, j, value)


@compiled()
def _fit_sums(
    full: np.ndarray,
    cor: np.ndarray,
    pack: int,
    beta: np.ndarray,
    gradient: np.ndarray,
    rescale: np.ndarray,
    x_mean: np.ndarray,
    scaled: np.ndarray,
    active: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Store each lane's R² on its training set, its R² on all samples, and its fit at the training mean of x."""
    training = everywhere = offset = splat(0)
    count = 0
    for j in range(len(beta)):
        value = load(beta, j)
        if exceeds(value * value, splat(0)):
            training = training + value * (load(cor[pack], j) + load(gradient, j))
            value = value * load(rescale, j)
            offset = offset + value * load(x_mean, j)
            others = splat(cor[0, j, 0])
            for k in range(count):
                others = others - splat(full[j, active[k]]) * load(scaled, k)
            everywhere = everywhere + value * (others + others - value)
            store(scaled, count, value)
            active[count] = j
            count += 1
    store(sums, 0, training)
    store(sums, 1, everywhere)
    store(sums, 2, offset)


@compiled()
def _held_out_error(sums: np.ndarray, of_y: np.ndarray, pack: int, n: int) -> float:
    """A fold's held-out squares are those on all samples less those on its training set."""
    error = 0.0
    for lane in range(WIDTH):
        y_mean, squares, count = (
            of_y[0, pack * WIDTH + lane],
            of_y[2, pack * WIDTH + lane],
            of_y[3, pack * WIDTH + lane],
        )
        if 0 < count < n:
            error += n * (1.0 - sums[1, lane] + (y_mean - sums[2, lane]) ** 2) - squares * (1.0 - sums[0, lane])
    return error


@compiled()
def _polish(gram: np.ndarray, cor: np.ndarray, beta: np.ndarray, penalty: float, alpha: float) -> np.ndarray:
    """Converge the winning fit from a fresh gradient. The other lanes get a penalty that keeps them at zero."""
    penalties, gradient = np.full(WIDTH, 1e30, np.float32), cor.copy()
    penalties[0], beta[:, 1:] = penalty, 0
    for j in range(len(beta)):
        for k in range(len(beta)):
            store(gradient, k, load(gradient, k) - load(beta, j) * load(gram[j], k))
    _descend(gram, beta, gradient, load(penalties, 0), alpha, FINAL_TOLERANCE)
    return beta


@compiled()
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """As target[:] = source, which takes numba seconds to compile."""
    for row in range(source.size // WIDTH):
        store(target, row, load(source, row))


@compiled()
def _aligned(rows: int) -> np.ndarray:
    """Room for rows of lanes that do not straddle cache lines."""
    room = np.empty((rows + 1) * WIDTH, np.float32)
    skip = np.intp(-np.intp(room.ctypes.data) % 64) // 4
    return room[skip : skip + rows * WIDTH]
