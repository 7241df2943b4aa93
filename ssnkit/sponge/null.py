"""Step C's null model: a distribution of mscor for each cell of correlation and number of miRNAs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from ssnkit.checks import require_fit
from ssnkit.errors import InputError
from ssnkit.parallel import Workers
from ssnkit.sponge.covariances import null_covariances
from ssnkit.sponge.sampler import null_mscor

Covariances: TypeAlias = Mapping[tuple[int, float], np.ndarray]

N_DRAWS = 10**6
CORS = tuple(step / 10 for step in range(2, 10))
MOST_MIRNAS = 8
CELLS = [(m, cor) for m in range(1, MOST_MIRNAS + 1) for cor in CORS]
_BOUNDS = np.arange(25, 90, 10) / 100


def null_model(
    *,
    n_samples: int,
    n_draws: int = N_DRAWS,
    covariances: Covariances | None = None,
    seed: int = 0,
    executor: Workers = None,
) -> "NullModel":
    """Set up the distribution of mscor that chance gives in a cohort of this size (step C of SPONGE).

    The model has a cell for each correlation from 0.2 to 0.9 and each number of miRNAs from 1 to 8. A cell is drawn
    when it is first needed.

    Parameters
    ----------
    n_samples
        The number of samples in the cohort, less one for each coefficient of a covariate.
    n_draws
        The number of draws in each cell. The smallest possible p-value is 1/(1 + `n_draws`).
    covariances
        The matrices to draw from, by (n_mirnas, cor), as `datasets.sponge_covariances()` gives them. By default each
        cell has 1,000 from `null_covariances`.
    seed
        Fixes the matrices and the draws.
    executor
        Where the draws are made: a `concurrent.futures` executor or a Dask client; by default, a thread on each CPU.

    Returns
    -------
    NullModel
        The model, for `p_values`.

    Examples
    --------
    >>> from ssnkit import sponge
    >>> null = sponge.null_model(n_samples=100, n_draws=1000)
    >>> null[2, 0.5].shape  # the draws for two shared miRNAs and a correlation of 0.5
    (1000,)
    """
    if n_draws < 1 or n_samples < 4:
        raise InputError(f"A null model needs at least 1 draw and 4 samples, not {n_draws} and {n_samples}.")
    require_fit(n_draws * len(CELLS) / 2, f"{len(CELLS)} cells of {n_draws:,} draws", "Lower n_draws.")
    return NullModel(int(n_samples), int(n_draws), covariances, seed, executor)


def cell_of(n_mirnas: np.ndarray, cor: np.ndarray) -> np.ndarray:
    """Return places in CELLS: the nearest |cor| (a tie goes down), and at most 8 miRNAs."""
    return ((np.minimum(n_mirnas, MOST_MIRNAS) - 1) * len(CORS) + np.searchsorted(_BOUNDS, np.abs(cor))).astype(np.int8)


@dataclass(eq=False, repr=False)
class NullModel:
    """The values of mscor that chance gives, by number of miRNAs and correlation. `null_model` makes it.

    `null[n_mirnas, cor]` gives the sorted draws of the nearest cell.

    Attributes
    ----------
    n_samples
        The size of the cohorts that it is for.
    n_draws
        The number of draws in each cell.
    covariances
        The matrices that were given, by (n_mirnas, cor); None if they come from `null_covariances`.
    seed
        The seed of the matrices and the draws.
    executor
        Where the draws are made.
    """

    n_samples: int
    n_draws: int
    covariances: Covariances | None
    seed: int
    executor: Workers
    _drawn: dict[int, np.ndarray] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return (
            f"NullModel for {self.n_samples:,} samples: {self.n_draws:,} draws a cell (smallest p "
            f"{1 / (self.n_draws + 1):.1g}) from {'sampled' if self.covariances is None else 'given'} matrices; "
            f"{len(self._drawn)} of {len(CELLS)} cells drawn"
        )

    def __getitem__(self, cell: tuple[int, float]) -> np.ndarray:
        """Return the sorted draws for (n_mirnas, cor)."""
        return self._sorted(int(cell_of(*map(np.asarray, cell))))

    def to_frame(self, n_draws: int = 2000) -> pd.DataFrame:
        """Make fresh draws of every cell, as a table for plotting.

        Parameters
        ----------
        n_draws
            The number of draws from each cell.

        Returns
        -------
        DataFrame
            A row for each draw: its cell's `n_mirnas` and `cor`, and the `mscor` that was drawn. Cells with more miRNAs
            than n_samples − 3 are left out.

        Examples
        --------
        >>> from ssnkit import sponge
        >>> draws = sponge.null_model(n_samples=5).to_frame(100)
        >>> draws.shape, sorted(set(draws.n_mirnas.tolist()))
        ((1600, 3), [1, 2])
        """
        tables = [
            pd.DataFrame({"n_mirnas": m, "cor": cor, "mscor": self._draw(cell, n_draws)})
            for cell, (m, cor) in enumerate(CELLS)
            if m <= self.n_samples - 3
        ]
        return pd.concat(tables, ignore_index=True)

    def reaching(self, cells: np.ndarray, mscor: np.ndarray) -> np.ndarray:
        """Count the draws of each pair's cell that are at least its mscor."""
        counts = np.empty(len(cells), dtype=np.int64)
        order = np.argsort(cells, kind="stable")
        for cell, rows in enumerate(np.split(order, np.bincount(cells).cumsum()[:-1])):
            if len(rows):
                values = mscor[rows].astype(np.float32)
                ascending = values.argsort()  # searches in order stay in the cache
                counts[rows[ascending]] = self.n_draws - self._sorted(cell).searchsorted(values[ascending])
        return counts

    def _sorted(self, cell: int) -> np.ndarray:
        if cell not in self._drawn:
            self._drawn[cell] = np.sort(self._draw(cell, self.n_draws).astype(np.float32))
        return self._drawn[cell]

    def _draw(self, cell: int, n_draws: int) -> np.ndarray:
        m, cor = CELLS[cell]
        if self.covariances is None:
            matrices = null_covariances(n_mirnas=m, cor=cor, n_matrices=1000, seed=self.seed * len(CELLS) + cell)
        elif (m, cor) in self.covariances:
            matrices = self.covariances[m, cor]
        else:
            raise InputError(f"The given covariances have no matrices for (n_mirnas, cor) = ({m}, {cor}).")
        seed = [self.seed, cell]
        return null_mscor(matrices, n_samples=self.n_samples, n_draws=n_draws, seed=seed, executor=self.executor)
