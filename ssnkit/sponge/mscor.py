"""The kernels of step B. A gene's regulators are a row of bits, so a pair's shared ones are a bitwise and."""

import numpy as np

from ssnkit.compiled import compiled
from ssnkit.sponge.lanes import bit_count, lowest_bit

DEPENDENT = 1e-10
"""A miRNA, or a gene, is a combination of other miRNAs if they leave less than this share of its variance."""
STATISTICS = ("cor", "pcor", "mscor", "se", "p_shared")


@compiled()
def eligible(cor: np.ndarray, first_a: int, first_b: int, bits: np.ndarray, min_cor: float) -> tuple[np.ndarray, ...]:
    """Return a, b and cor of a tile's pairs, a before b, that share a miRNA and correlate enough."""
    a, b, kept = np.empty(cor.size + 1, np.int32), np.empty(cor.size + 1, np.int32), np.empty(cor.size + 1)
    words = np.ascontiguousarray(bits[first_b : first_b + cor.shape[1]].T)
    common = np.empty(cor.shape[1], np.uint64)
    count = 0
    for i in range(cor.shape[0]):
        common[:] = 0
        for place in range(bits.shape[1]):
            own, others = bits[first_a + i, place], words[place]
            for j in range(len(common)):
                common[j] |= own & others[j]
        for j in range(max(0, first_a + i + 1 - first_b), len(common)):
            a[count], b[count], kept[count] = first_a + i, first_b + j, cor[i, j]
            count += (common[j] != 0) & (cor[i, j] >= min_cor)  # a branch here could not be predicted
    return a[:count].copy(), b[:count].copy(), kept[:count].copy()


@compiled()
def list_shared(bits: np.ndarray, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where each pair's list starts, and the lists of shared miRNAs end to end."""
    starts, count = np.zeros(len(a) + 1, np.int64), 0
    for e in range(len(a)):
        for place in range(bits.shape[1]):
            count += bit_count(bits[a[e], place] & bits[b[e], place])
        starts[e + 1] = count
    mirnas, count = np.empty(count + 1, np.int32), 0
    for e in range(len(a)):
        for place in range(bits.shape[1]):
            word = bits[a[e], place] & bits[b[e], place]
            # Most words hold one bit or none, so the first is written unasked, and kept only if it is there.
            while True:
                mirnas[count] = 64 * place + lowest_bit(word)
                count += word != 0
                word &= word - np.uint64(1)
                if not word:
                    break
    return starts, mirnas[:count]


@compiled()
def longest(starts: np.ndarray) -> int:
    return (starts[1:] - starts[:-1]).max() if len(starts) > 1 else 0


@compiled()
def explained(
    a: np.ndarray,
    b: np.ndarray,
    starts: np.ndarray,
    mirnas: np.ndarray,
    gene_mirna: np.ndarray,
    mirna_mirna: np.ndarray,
    p_link: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's number of independent miRNAs, and rows of R²_a, R²_b, h and p_shared.

    With L the Cholesky factor of the miRNAs' correlations and g = L⁻¹·r(miRNAs, gene): R² = |g|², h = g_a·g_b.
    p_shared is the adjusted p of the weaker link of the best shared miRNA.
    """
    most = longest(starts)
    lower, g, used = np.empty((most, most)), np.empty((3, most)), np.empty(most, np.int32)
    ranks, found = np.empty(len(a), np.int32), np.empty((4, len(a)))
    for e in range(len(a)):
        rank, r2_a, r2_b, h, best = 0, 0.0, 0.0, 0.0, 1.0
        for place in range(starts[e], starts[e + 1]):
            mirna = mirnas[place]
            best = min(best, max(p_link[a[e], mirna], p_link[b[e], mirna]))
            left, g_a, g_b = 1.0, gene_mirna[a[e], mirna], gene_mirna[b[e], mirna]
            for j in range(rank):
                value = mirna_mirna[mirna, used[j]]
                for k in range(j):
                    value -= lower[rank, k] * lower[j, k]
                value *= g[2, j]
                lower[rank, j] = value
                left, g_a, g_b = left - value * value, g_a - value * g[0, j], g_b - value * g[1, j]
            if left > DEPENDENT:
                inverse = 1 / np.sqrt(left) if rank else 1.0
                g_a, g_b = g_a * inverse, g_b * inverse
                g[0, rank], g[1, rank], g[2, rank] = g_a, g_b, inverse
                r2_a, r2_b, h = r2_a + g_a * g_a, r2_b + g_b * g_b, h + g_a * g_b
                used[rank] = mirna
                rank += 1
        ranks[e] = rank
        found[0, e], found[1, e], found[2, e], found[3, e] = r2_a, r2_b, h, best
    return ranks, found


@compiled()
def statistics(cor: np.ndarray, ranks: np.ndarray, found: np.ndarray, n_samples: int, kurtosis: float) -> np.ndarray:
    """Return rows of STATISTICS; pcor is NaN where it is undefined.

    pcor = (cor − h)/√((1 − R²_a)(1 − R²_b)). The standard error is the delta method's for elliptical data.
    """
    table = np.empty((5, len(cor)))
    for e in range(len(cor)):
        r = cor[e]
        left_a, left_b = 1 - found[0, e], 1 - found[1, e]
        df = n_samples - ranks[e] - 3
        s = np.sqrt(left_a * left_b)
        p = (r - found[2, e]) / s if min(left_a, left_b) > DEPENDENT and df >= 0 else np.nan
        covariance = (1 - p * p) * (s - r * p * (left_a + left_b) / 2)
        variance = (1 - r * r) ** 2 + (1 - p * p) ** 2 - 2 * covariance
        table[0, e], table[1, e], table[2, e], table[4, e] = r, p, r - p, found[3, e]
        table[3, e] = np.sqrt(kurtosis * max(variance, 1e-30) / max(df, 1e-9))
    return table
