"""Networks with one row for each patient, where a patient has several samples."""

import numpy as np
import pandas as pd

from ssnkit.columns import as_names, lengths, pair_dots
from ssnkit.compiled import compiled
from ssnkit.differential.design import Design, members_of, unit_means
from ssnkit.differential.thinning import rivals_of
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.layout import Layout
from ssnkit.networks.pearson import PEARSON, lioness_pearson


class UnitPearson(SampleNetworks):
    """LIONESS that leaves out a whole patient. Each patient weighs the same, however many samples they gave."""

    def __init__(self, tables: list[pd.DataFrame], units: np.ndarray) -> None:
        sizes = np.bincount(units)
        super().__init__(pd.RangeIndex(len(sizes)), Layout.of(*tables), Recipe(PEARSON, lioness_pearson, tuple(tables)))
        self.starts = np.concatenate([[0], sizes.cumsum()])
        order = np.argsort(units, kind="stable")
        sides = [self._side(table.to_numpy()[order], np.repeat(1 / (len(sizes) * sizes), sizes)) for table in tables]
        self.left, self.right = sides[0], sides[-1]

    def pair_correlation(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return pair_dots(self.left[0], self.right[0], a, b)

    def weights(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return _pseudo_values(self.left, self.right, self.starts, a, b, self.pair_correlation(a, b)).T

    def _side(self, values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, ...]:
        """Genes in rows: their weighted values; and without each patient, the shift in mean and 1/length."""
        roots = np.sqrt(shares)[:, None]
        z = (values - shares @ values) * roots
        z /= lengths(z)
        shift = np.add.reduceat(z * roots, self.starts[:-1]) / np.sqrt(1 - 1 / len(self))
        left = 1 - np.add.reduceat(z * z, self.starts[:-1]) - shift**2
        return tuple(np.ascontiguousarray(part.T) for part in (z, shift, left**-0.5))


class UnitMeans(SampleNetworks):
    """The mean of each patient's networks, for methods that cannot leave out a patient."""

    def __init__(self, nets: SampleNetworks, units: np.ndarray) -> None:
        super().__init__(pd.RangeIndex(units.max() + 1), nets.layout, nets.recipe)
        self.nets, self.means = nets, unit_means(units)

    def weights(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self.means @ self.nets.weights(a, b)


def matched_samples(design: Design) -> pd.Index:
    """Return samples such that no group has more of them for each patient than another."""
    most = np.rint(rivals_of(np.bincount(design.units), members_of(design.strata)).min(axis=0))
    place = pd.Series(as_names(design.samples).argsort().argsort()).groupby(design.units).rank().to_numpy()
    return design.samples[place <= most[design.units]]


def by_unit(nets: SampleNetworks, units: np.ndarray) -> SampleNetworks:
    return nets if units.max() + 1 == len(units) else UnitMeans(nets, units)


@compiled(fastmath=True)
def _pseudo_values(
    left: tuple, right: tuple, starts: np.ndarray, a: np.ndarray, b: np.ndarray, r: np.ndarray
) -> np.ndarray:
    n = len(starts) - 1
    weights = np.empty((len(a), n))
    for e in range(len(a)):
        x, x_shift, x_scale = left[0][a[e]], left[1][a[e]], left[2][a[e]]
        y, y_shift, y_scale = right[0][b[e]], right[1][b[e]], right[2][b[e]]
        for patient in range(n):
            without = r[e] - x_shift[patient] * y_shift[patient]
            for q in range(starts[patient], starts[patient + 1]):
                without -= x[q] * y[q]
            weights[e, patient] = n * r[e] - (n - 1) * without * x_scale[patient] * y_scale[patient]
    return weights
