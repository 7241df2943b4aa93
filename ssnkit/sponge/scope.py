"""Which pairs of genes are tested."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ssnkit.checks import positions
from ssnkit.errors import InputError
from ssnkit.networks.layout import LabelledPairs, pair_labels
from ssnkit.sponge.paired import Expression

MIN_COR = 0.1


@dataclass
class Scope:
    """Each anchor is tested against each partner. Unless they are named, every gene is both."""

    min_cor: float = MIN_COR
    each_mirna: bool = False
    among: Iterable[Hashable] | None = None
    pairs: LabelledPairs | None = None
    anchors: Iterable[Hashable] | None = None

    def __post_init__(self) -> None:
        self.among, self.anchors = _listed(self.among), _listed(self.anchors)
        self.pairs = list(self.pairs) if isinstance(self.pairs, Iterator) else self.pairs
        if not -1 <= self.min_cor <= 1:
            raise InputError(f"min_cor must be from -1 to 1, not {self.min_cor}.")
        if self.anchors is not None and self.pairs is not None:
            raise InputError("Give either anchors or pairs, not both.")
        if self.anchors == []:
            raise InputError("anchors must name at least one gene.")
        if self.anchors is None and self.among is not None and len(set(self.among)) == 1:
            raise InputError("One gene makes no pair. To test it against all other genes, name it in anchors.")

    def is_partner(self, data: Expression) -> np.ndarray:
        return np.ones(data.genes.shape[1], dtype=bool) if self.among is None else _marked(data, self.among)

    def is_anchor(self, data: Expression) -> np.ndarray:
        return self.is_partner(data) if self.anchors is None else _marked(data, self.anchors)

    def families(self, data: Expression) -> np.ndarray:
        """Give 1 to each anchor that is in some pair, 2 to each other such gene, and 0 to the rest.

        One false link of an anchor spoils all its edges, so its links must not hide among the partners' true ones.
        """
        family = np.select([self.is_anchor(data), self.is_partner(data)], [1, 2])
        if self.pairs is None:
            return family
        a, b = pair_labels(self.pairs)
        return family * _marked(data, [*a.unique(), *b.unique()])


def _listed(genes: Iterable[Hashable] | None) -> list[Hashable] | None:
    return None if genes is None else [genes] if isinstance(genes, str) else list(genes)


def _marked(data: Expression, genes: Iterable[Hashable]) -> np.ndarray:
    """A gene that was never measured is an error, but one that was dropped as constant is not."""
    measured: pd.Index = data.raw_genes.columns
    return data.genes.columns.isin(measured[positions(measured, list(genes), "genes")])
