"""Which edges a network has, and how they are cut into tiles."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from ssnkit.checks import positions
from ssnkit.errors import InputError, examples
from ssnkit.parallel import slices

TILE_SIDE = 256
Pairs = tuple[np.ndarray, np.ndarray]
"""Edges by the positions of their ends."""
LabelledPairs: TypeAlias = pd.DataFrame | pd.MultiIndex | Iterable[Sequence[Hashable]]


@lru_cache(maxsize=8)
def _above_diagonal(side: int) -> np.ndarray:
    return np.flatnonzero(~np.tri(side, dtype=bool))


@lru_cache(maxsize=8)
def _cells(height: int, width: int, triangle: bool) -> Pairs:
    places = _above_diagonal(width) if triangle else np.arange(height * width)
    return np.divmod(places.astype(np.int32), np.int32(width))


@dataclass(frozen=True)
class Rectangle:
    """A part of the adjacency matrix; on the diagonal of an undirected network, only its upper triangle."""

    rows: slice
    columns: slice
    triangle: bool

    @property
    def n_edges(self) -> int:
        height = self.rows.stop - self.rows.start
        return height * (height - 1) // 2 if self.triangle else height * (self.columns.stop - self.columns.start)

    def flat(self, matrices: np.ndarray) -> np.ndarray:
        """Turn the last two axes into one of edges."""
        edges = matrices.reshape(*matrices.shape[:-2], -1)
        return edges.take(_above_diagonal(matrices.shape[-1]), axis=-1) if self.triangle else edges

    def pairs(self, chosen: np.ndarray | slice = slice(None)) -> Pairs:
        a, b = _cells(self.rows.stop - self.rows.start, self.columns.stop - self.columns.start, self.triangle)
        return a[chosen] + self.rows.start, b[chosen] + self.columns.start


@dataclass(frozen=True)
class Listed:
    """Edges given one by one."""

    a: np.ndarray
    b: np.ndarray

    def pairs(self, chosen: np.ndarray | slice = slice(None)) -> Pairs:
        return self.a[chosen], self.b[chosen]


Tile = Rectangle | Listed


@dataclass(frozen=True)
class Layout:
    """Every pair of genes once (undirected), every row with every column (bipartite), or the `listed` pairs."""

    rows: pd.Index
    columns: pd.Index
    undirected: bool
    listed: Pairs | None = None

    @classmethod
    def of(cls, *tables: pd.DataFrame) -> Self:
        """All edges among the columns of one table, or between those of two."""
        return cls(tables[0].columns, tables[-1].columns, undirected=len(tables) == 1)

    @property
    def n_edges(self) -> int:
        if self.listed is not None:
            return len(self.listed[0])
        n = len(self.rows)
        return n * (n - 1) // 2 if self.undirected else n * len(self.columns)

    @cached_property
    def tiles(self) -> list[Tile]:
        if self.listed is not None:
            return [Listed(self.listed[0][part], self.listed[1][part]) for part in slices(self.n_edges, 4096)]
        return [
            Rectangle(rows, columns, self.undirected and rows == columns)
            for rows in slices(len(self.rows), TILE_SIDE)
            for columns in slices(len(self.columns), TILE_SIDE)
            if not self.undirected or rows.start + 1 < columns.stop
        ]

    def numbered(self, numbers: np.ndarray) -> Pairs:
        """Return the edges at these places in the list of all edges, row by row."""
        if self.listed is not None:
            return self.listed[0][numbers], self.listed[1][numbers]
        if not self.undirected:
            return np.divmod(numbers, len(self.columns))
        row = np.arange(len(self.rows))
        starts = row * (2 * len(row) - row - 1) // 2
        a = np.searchsorted(starts, numbers, side="right") - 1
        return a, numbers - starts[a] + a + 1

    def some(self, count: int, seed: int = 0) -> Pairs:
        """Return up to `count` edges, drawn at random."""
        drawn = np.random.default_rng(seed).choice(self.n_edges, min(count, self.n_edges), replace=False)
        return self.numbered(np.sort(drawn))

    def find(self, pairs: LabelledPairs) -> Pairs:
        """Return the positions of labelled pairs."""
        a, b = pair_labels(pairs)
        return positions(self.rows, a, "genes"), positions(self.columns, b, "genes")

    def distinct(self, pairs: LabelledPairs) -> Pairs:
        """The same, with each edge once, as it was first named. A gene paired with itself is refused."""
        a, b = self.find(pairs)
        if self.undirected and (a == b).any():
            raise InputError(
                f"An edge joins two different genes; paired with itself: {examples(self.rows[a[a == b]])}."
            )
        low, high = (np.minimum(a, b), np.maximum(a, b)) if self.undirected else (a, b)
        firsts = np.sort(np.unique(low * len(self.columns) + high, return_index=True)[1])
        return a[firsts], b[firsts]

    def touching(self, names: list[Hashable]) -> Pairs:
        """Return the edges that have one of these nodes at either end."""
        positions(self.rows.append(self.columns).unique(), names, "genes")
        in_rows, in_columns = self.rows.isin(names), self.columns.isin(names)
        if self.listed is not None:
            kept = in_rows[self.listed[0]] | in_columns[self.listed[1]]
            return self.listed[0][kept], self.listed[1][kept]
        width = len(self.columns)
        across = np.flatnonzero(in_rows)[:, None] * width + np.arange(width)
        down = np.arange(len(self.rows))[:, None] * width + np.flatnonzero(in_columns)
        a, b = np.divmod(np.union1d(across, down), width)
        return (a[a < b], b[a < b]) if self.undirected else (a, b)

    def labels(self, a: np.ndarray, b: np.ndarray) -> pd.MultiIndex:
        return pd.MultiIndex([self.rows, self.columns], [a, b], names=["gene_a", "gene_b"], verify_integrity=False)


def pair_labels(pairs: LabelledPairs) -> tuple[pd.Index, pd.Index]:
    """Read pairs from a table with gene_a and gene_b, a MultiIndex, or a list of pairs."""
    if isinstance(pairs, pd.DataFrame) and {"gene_a", "gene_b"} <= set(pairs.columns):
        return pd.Index(pairs.gene_a), pd.Index(pairs.gene_b)
    if isinstance(pairs, pd.MultiIndex):
        return pairs.get_level_values(0), pairs.get_level_values(1)
    listed = list(pairs)
    if not all(isinstance(pair, tuple | list | np.ndarray) and len(pair) == 2 for pair in listed):
        raise InputError("pairs must be a list like [('TP53', 'MDM2'), ...], or a table with gene_a and gene_b.")
    return pd.Index([pair[0] for pair in listed]), pd.Index([pair[1] for pair in listed])
