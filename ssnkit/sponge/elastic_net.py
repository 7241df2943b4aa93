"""Cross-validated elastic net in glmnet's convention, for many genes on the same miRNAs.

Within each training set, x and y are standardised and (1/2n)·‖y − xβ‖² + (λ/s_y)·[α‖β‖₁ + (1 − α)/2·‖β‖²] is minimised
by coordinate descent. The training sets' Gram matrices are computed once for all genes, so no step depends on the
number of samples. The full data (lane 0) and the folds are solved together, as the lanes of one vector; more than
fifteen folds take several packs of lanes.
"""

from typing import NamedTuple

import numpy as np

from ssnkit.checks import require_fit
from ssnkit.compiled import compiled
from ssnkit.sponge.lanes import WIDTH, Lanes, any_above, broadcast, clip, load, store

N_LAMBDAS = 100
PATH_TOLERANCE, CLOSE_TOLERANCE, FINAL_TOLERANCE = 1e-7, 1e-11, 1e-13
"""Limits on the largest squared change of a standardised coefficient. glmnet's default is 1e-7.
The first shrinks with the unexplained variance, against which errors are compared."""
CLOSE = 2e-3
"""A fit is converged more closely if its error is within this share of the least so far, and has stopped falling."""
GIVE_UP = 1.1
"""A path is left once its held-out error is this many times its own minimum."""


class Folds(NamedTuple):
    """The miRNAs' moments in each lane. Spare lanes have empty training sets."""

    x: np.ndarray  # miRNAs x samples, standardised on the full data
    shares: np.ndarray  # lanes x samples: 1/n within the training set, else 0
    mean: np.ndarray  # lanes x miRNAs
    inverse_sd: np.ndarray  # lanes x miRNAs; 0 where a miRNA is constant
    gram: np.ndarray  # packs x miRNAs x miRNAs x WIDTH correlations


class Gene(NamedTuple):
    """One gene's moments in each lane, and those of its candidates."""

    cor: np.ndarray  # packs x candidates x WIDTH: cor(x, y)
    rescale: np.ndarray  # likewise: what turns β to the full data's scale
    x_mean: np.ndarray  # likewise
    y: np.ndarray  # packs x 4 x WIDTH, in the rows named below


MEAN, INVERSE_SD, SQUARES, COUNT = range(4)


class Scratch(NamedTuple):
    """Room for `_score`, which is called too often to allocate its own."""

    scaled: np.ndarray  # candidates x WIDTH: the coefficients that are not zero, on the full data's scale
    active: np.ndarray  # the candidates that they belong to
    sums: np.ndarray  # 3 x WIDTH


def prepare(x: np.ndarray, fold_of_sample: np.ndarray) -> Folds:
    """`x` is samples x miRNAs, with mean 0 and SD 1."""
    n, p = x.shape
    n_folds = fold_of_sample.max() + 1
    packs = n_folds // WIDTH + 1
    require_fit(packs * p * p * WIDTH / 2, f"The folds' correlations of {p:,} regulators", "Raise min_variance.")
    shares = np.zeros((packs * WIDTH, n))
    mean, inverse_sd = np.zeros((2, packs * WIDTH, p))
    gram = np.zeros((packs, p, p, WIDTH), dtype=np.float32)
    for lane in range(n_folds + 1):
        training = fold_of_sample != lane - 1
        shares[lane, training] = 1 / training.sum()
        mean[lane] = x[training].mean(axis=0)
        z = x[training] - mean[lane]
        np.divide(1, z.std(axis=0), out=inverse_sd[lane], where=z.std(axis=0) > 1e-7)
        z *= inverse_sd[lane]
        gram[lane // WIDTH, :, :, lane % WIDTH] = z.T @ z / len(z)
    return Folds(np.ascontiguousarray(x.T), shares, mean, inverse_sd, gram)


def fit(folds: Folds, y: np.ndarray, candidates: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """Return the full data's coefficients at the α and λ of least held-out error. `y` has mean 0 and SD 1."""
    if len(candidates) == 1:
        return folds.x[candidates] @ y / len(y)
    beta = _cross_validate(folds, y, candidates, alphas)[:, 0]
    return np.where(np.abs(beta) > 1e-6, beta, 0)


@compiled()
def _cross_validate(folds: Folds, y: np.ndarray, candidates: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """Follow each α's path of falling penalties, and return the best fit as candidates x WIDTH."""
    gene = _moments(folds, y, candidates)
    gram, full_gram = _grams(folds.gram, candidates)
    packs, p = gene.cor.shape[:2]
    state = _aligned(4 * packs * p).reshape(2, 2, packs, p, WIDTH)
    now, before = state[0], state[1]  # each holds β and its gradient
    beta, gradient = now[0], now[1]
    scratch = Scratch(_aligned(p), np.empty(p, np.intp), _aligned(3))
    inverse_sd = gene.y[:, INVERSE_SD].astype(np.float32)
    largest = max([abs(gene.cor[0, j, 0]) for j in range(p)])
    ratio = (1e-2 if p > len(y) else 1e-4) ** (1 / (N_LAMBDAS - 1))
    best, best_alpha, best_penalty = np.zeros((p, WIDTH), np.float32), 1.0, 1.0
    least = np.inf
    for alpha in alphas:
        state[:] = 0
        _copy(gene.cor, gradient)
        _copy(now, before)
        penalty = largest / max(alpha, 1e-3)
        path_least, last_r2 = np.inf, 0.0
        for step in range(N_LAMBDAS):
            _extrapolate(now.reshape(-1, WIDTH), before.reshape(-1, WIDTH), ratio if alpha else 1.0)
            for tolerance in (max(PATH_TOLERANCE * (1 - last_r2) ** 2, CLOSE_TOLERANCE), CLOSE_TOLERANCE):
                error = r2 = 0.0
                for pack in range(packs):
                    penalties = broadcast(penalty) * load(inverse_sd, pack)
                    _descend(gram[pack], beta[pack], gradient[pack], penalties, alpha, tolerance)
                    error += _score(gene, pack, beta[pack], gradient[pack], full_gram, scratch)
                    if pack == 0:
                        r2 = scratch.sums[0, 0]
                if not (1 - CLOSE) * path_least < error < (1 + CLOSE) * least:
                    break
            if error < least:
                least, best_alpha, best_penalty = error, alpha, penalty
                _copy(beta[0], best)
            path_least = min(path_least, error)
            if error > GIVE_UP * path_least or (step >= 4 and (r2 - last_r2 < 1e-5 * r2 or r2 > 0.999)):
                break
            penalty *= ratio
            last_r2 = r2
    return _polish(gram[0], gene.cor[0], best, best_penalty, best_alpha)


@compiled(fastmath=True)
def _moments(folds: Folds, y: np.ndarray, candidates: np.ndarray) -> Gene:
    x, shares, mean, inverse_sd, gram = folds
    by_mirna = np.zeros((3, len(gram), len(candidates), WIDTH), np.float32)
    gene = Gene(by_mirna[0], by_mirna[1], by_mirna[2], np.zeros((len(gram), 4, WIDTH)))
    weighted = np.empty(len(y))
    for lane in range(len(shares)):
        pack, place = divmod(lane, WIDTH)
        count, y_mean, variance = 0, 0.0, 0.0
        for q in range(len(y)):
            count += shares[lane, q] > 0
            y_mean += shares[lane, q] * y[q]
        if count == 0:
            continue
        for q in range(len(y)):
            weighted[q] = shares[lane, q] * (y[q] - y_mean)
            variance += weighted[q] * (y[q] - y_mean)
        sd = np.sqrt(variance)
        inverse = 1 / sd if sd > 1e-7 else 0.0
        for row, moment in enumerate((y_mean, inverse, count * variance, float(count))):
            gene.y[pack, row, place] = moment
        for j, mirna in enumerate(candidates):
            covariance = 0.0
            for q in range(len(y)):
                covariance += weighted[q] * x[mirna, q]
            gene.cor[pack, j, place] = covariance * inverse_sd[lane, mirna] * inverse
            gene.rescale[pack, j, place] = sd * inverse_sd[lane, mirna]
            gene.x_mean[pack, j, place] = mean[lane, mirna]
    return gene


@compiled()
def _grams(of_all: np.ndarray, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the candidates' correlations: in lanes, as packs x (j·p + k) x WIDTH, and the full data's, as p x p."""
    packs, p = len(of_all), len(candidates)
    gram = _aligned(packs * p * p).reshape(packs, p * p, WIDTH)
    for pack in range(packs):
        for j in range(p):
            source, target = of_all[pack, candidates[j]], gram[pack]
            for k in range(p):
                store(target, j * p + k, load(source, candidates[k]))
    return gram, gram[0, :, 0].copy().reshape(p, p)


@compiled()
def _descend(
    gram: np.ndarray, beta: np.ndarray, gradient: np.ndarray, penalties: Lanes, alpha: float, tolerance: float
) -> None:
    """Sweep over the coordinates until no lane moves. `gradient` stays equal to cor − gram·β."""
    p = len(beta)
    threshold = penalties * broadcast(alpha)
    shrink = broadcast(1) / (broadcast(1) + penalties * broadcast(1 - alpha))
    for _ in range(10_000):
        moved = False
        for j in range(p):
            old = load(beta, j)
            free = old + load(gradient, j)
            new = (free - clip(free, broadcast(0) - threshold, threshold)) * shrink
            change = new - old
            if any_above(change * change, broadcast(tolerance)):
                moved = True
                store(beta, j, new)
                for k in range(p):
                    store(gradient, k, load(gradient, k) - change * load(gram, j * p + k))
        if not moved:
            return


@compiled()
def _extrapolate(now: np.ndarray, before: np.ndarray, ratio: float) -> None:
    """Start where the path is heading. The gradient is linear in β, so it follows by the same rule."""
    for row in range(len(now)):
        value = load(now, row)
        store(now, row, value + broadcast(ratio) * (value - load(before, row)))
        store(before, row, value)


@compiled()
def _score(
    gene: Gene, pack: int, beta: np.ndarray, gradient: np.ndarray, full_gram: np.ndarray, scratch: Scratch
) -> float:
    """Return a pack's held-out squares: for each fold, those on all samples less those on its training set.

    `scratch.sums` is left with each lane's R² on its training set, its R² on all samples, and its fit at the mean of x.
    """
    scaled, active, sums = scratch
    cor, rescale, x_mean, y = gene.cor[pack], gene.rescale[pack], gene.x_mean[pack], gene.y[pack]
    training = everywhere = offset = broadcast(0)
    count = 0
    for j in range(len(beta)):
        value = load(beta, j)
        if any_above(value * value, broadcast(0)):
            training = training + value * (load(cor, j) + load(gradient, j))
            value = value * load(rescale, j)
            offset = offset + value * load(x_mean, j)
            others = broadcast(gene.cor[0, j, 0])
            for k in range(count):
                others = others - broadcast(full_gram[j, active[k]]) * load(scaled, k)
            everywhere = everywhere + value * (others + others - value)
            store(scaled, count, value)
            active[count] = j
            count += 1
    store(sums, 0, training)
    store(sums, 1, everywhere)
    store(sums, 2, offset)
    n, error = gene.y[0, COUNT, 0], 0.0
    for lane in range(WIDTH):
        if 0 < y[COUNT, lane] < n:
            on_all = n * (1.0 - sums[1, lane] + (y[MEAN, lane] - sums[2, lane]) ** 2)
            error += on_all - y[SQUARES, lane] * (1.0 - sums[0, lane])
    return error


@compiled()
def _polish(gram: np.ndarray, cor: np.ndarray, beta: np.ndarray, penalty: float, alpha: float) -> np.ndarray:
    """Converge the winning fit from a fresh gradient. The other lanes get a penalty that keeps them at zero."""
    penalties = np.full((1, WIDTH), 1e30, np.float32)
    penalties[0, 0] = penalty
    beta[:, 1:] = 0
    gradient = cor.copy()
    for j in range(len(beta)):
        for k in range(len(beta)):
            store(gradient, k, load(gradient, k) - load(beta, j) * load(gram, j * len(beta) + k))
    _descend(gram, beta, gradient, load(penalties, 0), alpha, FINAL_TOLERANCE)
    return beta


@compiled()
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """As target[:] = source, which takes numba seconds to compile."""
    for i in range(source.size):
        target.flat[i] = source.flat[i]


@compiled()
def _aligned(rows: int) -> np.ndarray:
    """Room for rows of lanes that do not straddle cache lines."""
    room = np.empty((rows + 1) * WIDTH, np.float32)
    skip = np.intp(-np.intp(room.ctypes.data) % 64) // 4
    return room[skip : skip + rows * WIDTH].reshape(rows, WIDTH)
