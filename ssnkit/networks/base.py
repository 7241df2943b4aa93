"""SampleNetworks: the seam between the single-sample methods and all that consumes them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Self, Unpack

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike
from scipy import sparse

from ssnkit.checks import positions, require_choice, require_fit, require_unique
from ssnkit.errors import InputError
from ssnkit.networks.layout import LabelledPairs, Layout, Tile
from ssnkit.parallel import Runner, RunOptions, slices

WEIGHTS_PER_CHUNK = 2**17
"""Weights held at once by a chunk of work: few enough to stay in the processor's cache."""
RANDOM_EDGES, RANDOM_WEIGHTS = 20_000, 10_000_000


@dataclass(frozen=True)
class Recipe:
    """How networks were made: `build(*tables)`. The rewiring test builds them again from adjusted tables."""

    method: str
    build: Callable[..., "SampleNetworks"]
    tables: tuple[pd.DataFrame, ...]
    cost: float = 0.0
    """The work of building and reading them, beyond a closed form's, in multiply-adds. It sets the work budget."""
    in_memory: Callable[..., "SampleNetworks"] | None = None
    """For refitted networks: `build` with no folder and no executor, for permutations."""
    covariates: pd.DataFrame | None = None
    """Numeric columns that were regressed out of `tables` before these networks were built."""


class SampleNetworks(ABC):
    """One weighted network for each sample, as made by `lioness`, `lioness_panda`, `ssn`, `sweet` or `bonobo`.

    Weights are computed when they are asked for. `len(nets)` is the number of samples.

    Attributes
    ----------
    samples
        The names of the samples that have a network.
    layout
        Which edges the networks have: the names of their `rows` and `columns`, whether they are `undirected`, and
        `n_edges`.
    recipe
        How the networks were made: the `method`, and the `tables` that it was given.
    chosen
        Where `samples` stand among those for which networks were first made.
    """

    def __init__(self, samples: pd.Index, layout: Layout, recipe: Recipe) -> None:
        self.samples, self.layout, self.recipe = samples, layout, recipe
        self.chosen = np.arange(len(samples))

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        layout = self.layout
        nodes = f"{len(layout.columns):,} genes"
        if not layout.undirected:
            nodes = f"{len(layout.rows):,} regulators x {nodes}"
        return f"SampleNetworks ({self.recipe.method}): {len(self):,} samples, {nodes}, {layout.n_edges:,} edges each"

    def select(self, samples: Iterable[Hashable]) -> Self:
        """Keep the networks of some samples. The background that they were computed against stays as it was.

        Parameters
        ----------
        samples
            The names of the samples to keep, each once.

        Returns
        -------
        SampleNetworks
            Those samples' networks, in the order given.

        Examples
        --------
        >>> import ssnkit
        >>> from ssnkit import datasets
        >>> cohort = datasets.simulate_rewiring(n_genes=30)
        >>> nets = ssnkit.lioness(cohort.genes)
        >>> nets.select(["S03", "S01"]).samples.tolist()
        ['S03', 'S01']
        """
        found = positions(self.samples, list(samples), "samples")
        selected = copy(self)
        selected.samples, selected.chosen = self.samples[found], self.chosen[found]
        require_unique(selected.samples, "samples")
        return selected

    def sample(self, name: Hashable) -> pd.DataFrame:
        """Return one sample's network as a labelled matrix.

        Parameters
        ----------
        name
            The sample's name.

        Returns
        -------
        DataFrame
            The edge weights: genes x genes or, in a bipartite network, regulators x genes.

        Examples
        --------
        >>> import ssnkit
        >>> from ssnkit import datasets
        >>> cohort = datasets.simulate_rewiring(n_genes=30)
        >>> nets = ssnkit.lioness(cohort.genes)
        >>> nets.sample("S01").shape
        (30, 30)
        """
        return self._labelled(self.chosen[positions(self.samples, [name], "sample")[0]], np.float64)

    def items(
        self, *, dtype: DTypeLike = np.float64, **run: Unpack[RunOptions]
    ) -> Iterator[tuple[Hashable, pd.DataFrame]]:
        """Go through the samples' networks in turn, holding only a few matrices at a time.

        Parameters
        ----------
        dtype
            The type of the weights. `np.float32` halves the memory that a matrix takes.
        executor, progress
            Where the work runs (a `concurrent.futures.Executor` or a Dask client; by default, a thread on each
            CPU), and whether to show a progress bar.

        Yields
        ------
        name, matrix
            A sample's name, and its network as from `sample`.

        Examples
        --------
        >>> import ssnkit
        >>> from ssnkit import datasets
        >>> cohort = datasets.simulate_rewiring(n_genes=30)
        >>> nets = ssnkit.lioness(cohort.genes)
        >>> for name, matrix in nets.select(["S01", "S02"]).items():
        ...     print(name, matrix.shape)
        S01 (30, 30)
        S02 (30, 30)
        """
        matrices = Runner(self, **run).map(partial(SampleNetworks._labelled, dtype=dtype), self.chosen, "Networks")
        return zip(self.samples, matrices, strict=True)

    def edges(self, pairs: LabelledPairs | None = None) -> pd.DataFrame:
        """Return every sample's weights for some edges, or for all.

        Parameters
        ----------
        pairs
            The edges: a list of (gene_a, gene_b), a MultiIndex, or a table with the columns gene_a and gene_b. By
            default all edges, unless they would not fit in memory.

        Returns
        -------
        DataFrame
            Samples x edges. The columns are labelled by (gene_a, gene_b).

        Examples
        --------
        >>> import ssnkit
        >>> from ssnkit import datasets
        >>> cohort = datasets.simulate_rewiring(n_genes=30)
        >>> nets = ssnkit.lioness(cohort.genes)
        >>> nets.edges([("GENE01", "GENE02")]).shape
        (53, 1)
        >>> nets.edges().shape
        (53, 435)
        """
        found = None if pairs is None else self.layout.find(pairs)
        count = self.layout.n_edges if found is None else len(found[0])
        require_fit(
            count * (len(self) + 3),
            f"The table of {count:,} edges x {len(self):,} samples",
            "Call edges(pairs), strength() or ssnkit.differential_edges() instead: they never hold all edges.",
        )
        a, b = self.layout.numbered(np.arange(count)) if found is None else found
        weights = np.empty((len(self), count))

        def fill(nets: SampleNetworks, part: slice) -> None:
            weights[:, part] = nets.weights(a[part], b[part])

        list(Runner(self).map(fill, slices(count, 8 * WEIGHTS_PER_CHUNK / len(self)), "Edges"))
        return pd.DataFrame(weights, index=self.samples, columns=self.layout.labels(a, b), copy=False)

    def pairs_of(self, genes: str | Iterable[Hashable]) -> pd.MultiIndex:
        """List all the edges of some genes, to pass as `pairs`.

        Parameters
        ----------
        genes
            A gene's name, or several. In a bipartite network, they may be regulators too.

        Returns
        -------
        MultiIndex
            Each edge once, as (gene_a, gene_b).

        Examples
        --------
        >>> import ssnkit
        >>> from ssnkit import datasets
        >>> cohort = datasets.simulate_rewiring(n_genes=30)
        >>> len(ssnkit.lioness(cohort.genes).pairs_of("GENE07"))
        29
        """
        names: list[Hashable] = [genes] if isinstance(genes, str) or not isinstance(genes, Iterable) else list(genes)
        return self.layout.labels(*self.layout.touching(names))

    def random_edges(self, n: int | None = None, *, seed: int = 0) -> pd.DataFrame:
        """Return every sample's weights for edges drawn at random. The default is enough for a PCA of any network.

        Parameters
        ----------
        n
            How many edges to draw. If there are fewer, all are returned. The default is 20,000; above 500 samples,
            it is as many as give ten million weights, but at least 500.
        seed
            Seeds the draw.

        Returns
        -------
        DataFrame
            Samples x edges, as from `edges`.

        Examples
        --------
        >>> import ssnkit
        >>> from ssnkit import datasets
        >>> cohort = datasets.simulate_rewiring(n_genes=30)
        >>> nets = ssnkit.lioness(cohort.genes)
        >>> nets.random_edges(100).shape
        (53, 100)
        """
        if n is None:
            n = int(np.clip(RANDOM_WEIGHTS / max(len(self), 1), 500, RANDOM_EDGES))
        return self.edges(self.layout.labels(*self.layout.some(n, seed)))

    def strength(self, *, of: str = "genes") -> pd.DataFrame:
        """Sum each gene's edge weights in each sample, leaving out loops.

        In a bipartite network these sums are the targeting scores. A regulator's edge to its own gene is no loop,
        and counts.

        Parameters
        ----------
        of
            In a bipartite network, "genes" gives the scores of the columns, and "regulators" those of the rows.

        Returns
        -------
        DataFrame
            Samples x genes, or samples x regulators.

        Examples
        --------
        >>> import ssnkit
        >>> from ssnkit import datasets
        >>> cohort = datasets.simulate_rewiring(n_genes=30)
        >>> nets = ssnkit.lioness(cohort.genes)
        >>> nets.strength().shape
        (53, 30)
        """
        require_choice(of, ("genes", "regulators"), "of")
        by_row = of == "regulators"
        labels = self.layout.rows if by_row else self.layout.columns
        return pd.DataFrame(self._strength(by_row), index=self.samples, columns=labels)

    def scores(self, name: Hashable) -> pd.DataFrame:
        """Return the z-scores that the method's authors define for one sample's edges.

        `ssn`, `sweet` and `bonobo` each say what theirs are. The other methods have none, and raise `InputError`.

        Parameters
        ----------
        name
            The sample's name.

        Returns
        -------
        DataFrame
            The z-scores, genes x genes.

        Examples
        --------
        >>> import ssnkit
        >>> from ssnkit import datasets
        >>> cohort = datasets.simulate_rewiring(n_genes=30)
        >>> ssnkit.sweet(cohort.genes).scores("S01").shape
        (30, 30)
        """
        raise InputError(f"{self.recipe.method} defines no edge scores; SSN, SWEET and BONOBO do.")

    @abstractmethod
    def weights(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Return samples x edges for edges given by position. This is all that a new backing must supply."""

    def moments(
        self, tile: Tile, basis: np.ndarray, blocks: sparse.csr_array | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each edge of a tile, return basisᵀ·e and Σe², which is all that a linear model needs.

        The basis starts with a constant column. `blocks` (sparse, orthonormal rows) has its share taken from Σe².
        """
        a, b = tile.pairs()
        sums, squares = np.empty((basis.shape[1], len(a))), np.empty(len(a))
        for part in slices(len(a), max(256, WEIGHTS_PER_CHUNK / len(self))):
            sums[:, part], squares[part] = table_moments(self.weights(a[part], b[part]), basis, blocks)
        return sums, squares

    def forget(self) -> None:  # noqa: B027  Most backings keep nothing of the kind.
        """Free whatever is kept only for speed, and is made again when it is needed."""

    def _matrix(self, q: int, dtype: DTypeLike) -> np.ndarray:
        one = copy(self)
        one.chosen = np.array([q])
        matrix = np.zeros((len(self.layout.rows), len(self.layout.columns)), dtype)
        for tile in self.layout.tiles:
            a, b = tile.pairs()
            matrix[a, b] = one.weights(a, b)[0]
        return matrix + matrix.T if self.layout.undirected else matrix

    def _labelled(self, q: int, dtype: DTypeLike) -> pd.DataFrame:
        rows, columns = self.layout.rows, self.layout.columns
        require_fit(len(rows) * len(columns), f"A matrix of {len(rows):,} x {len(columns):,}", "Call edges(pairs).")
        return pd.DataFrame(self._matrix(q, dtype), index=rows, columns=columns, copy=False)

    def _strength(self, by_row: bool) -> np.ndarray:
        layout = self.layout
        total = np.zeros((len(layout.rows if by_row else layout.columns), len(self)))
        has_loops = layout.rows.equals(layout.columns)
        for part in slices(layout.n_edges, 16 * WEIGHTS_PER_CHUNK / len(self)):
            a, b = layout.numbered(np.arange(part.start, part.stop))
            counted = (a != b if has_loops else np.ones(len(a))).astype(float)
            weights = self.weights(a, b).T
            for end in (a, b) if layout.undirected else (a if by_row else b,):
                total += sparse.csr_array((counted, (end, np.arange(len(a)))), (len(total), len(a))) @ weights
        return total.T


def table_moments(
    values: np.ndarray, basis: np.ndarray, blocks: sparse.csr_array | None
) -> tuple[np.ndarray, np.ndarray]:
    """`SampleNetworks.moments` for a table of samples x features."""
    sums, squares = basis.T @ values, np.einsum("qe,qe->e", values, values)
    if blocks is not None:
        means = blocks @ values
        squares += sums[0] ** 2 - np.einsum("be,be->e", means, means)
    return sums, squares
