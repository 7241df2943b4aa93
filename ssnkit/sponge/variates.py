"""Normal and χ variates in bulk. NumPy's own are drawn one at a time, and make a null draw three times as dear."""

import numpy as np

from ssnkit.compiled import compiled

_SCALE = np.float32(2.0**-31)


def words(rng: np.random.Generator, count: int) -> np.ndarray:
    """Return random 32-bit integers, of either sign."""
    return rng.bit_generator.random_raw((count + 1) // 2).view(np.int32)[:count]


def fill_normal(rng: np.random.Generator, out: np.ndarray) -> None:
    """Box and Muller's method on NumPy's vector functions. `out` is float32, of even length; values reach ±6.6."""
    radius, angle = _uniforms(words(rng, len(out)))
    np.log(radius, out=radius)
    np.cos(angle, out=out[: len(angle)])
    np.sin(angle, out=out[len(angle) :])
    _stretch(out, radius)


def to_chi(rng: np.random.Generator, df: int, normal: np.ndarray) -> None:
    """Turn normal variates into √χ²(df), in place and exactly, by Marsaglia and Tsang's (2000) rejection method."""
    if df == 1:
        np.abs(normal, out=normal)
        return
    d = df / 2 - 1 / 3
    uniform = words(rng, len(normal))
    y = normal * np.float32((9 * d) ** -0.5)
    doubtful = np.flatnonzero(_propose(y, uniform, np.float32(d), normal))
    rejected = _rejected(doubtful, y, uniform, d)
    normal[rejected] = np.sqrt(rng.chisquare(df, len(rejected)))


@compiled()
def _uniform(word: np.int32) -> np.float32:
    return (np.float32(np.int32(word & 0x7FFFFFFF)) + np.float32(0.5)) * _SCALE


@compiled()
def _uniforms(bits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    half = len(bits) // 2
    radius, angle, second = np.empty(half, np.float32), np.empty(half, np.float32), bits[half:]
    for i in range(half):
        radius[i], angle[i] = _uniform(bits[i]), np.float32(second[i]) * np.float32(np.pi * _SCALE)
    return radius, angle


@compiled()
def _stretch(out: np.ndarray, logs: np.ndarray) -> None:
    second = out[len(logs) :]
    for i in range(len(logs)):
        radius = np.sqrt(np.float32(-2) * logs[i])
        out[i] *= radius
        second[i] *= radius


@compiled()
def _propose(y: np.ndarray, uniform: np.ndarray, d: np.float32, out: np.ndarray) -> np.ndarray:
    """Write √(2d·(1 + y)³). Its chance of rejection is at most ¾·d·y⁴/min(1, 1 + y), so few need the full test."""
    doubtful, one = np.empty(len(y), np.bool_), np.float32(1)
    for i in range(len(y)):
        v, square = one + y[i], y[i] * y[i]
        out[i] = v * np.sqrt(abs((d + d) * v))
        doubtful[i] = _uniform(uniform[i]) * min(one, v) <= np.float32(0.75) * d * square * square
    return doubtful


@compiled()
def _rejected(places: np.ndarray, y: np.ndarray, uniform: np.ndarray, d: float) -> np.ndarray:
    rejected = np.empty(len(places), np.bool_)
    for k, i in enumerate(places):
        t = np.float64(y[i])
        rejected[k] = t <= -1 or _uniform(uniform[i]) < -np.expm1(3 * d * (np.log1p(t) - t + t * t / 2 - t**3 / 3))
    return places[rejected]
