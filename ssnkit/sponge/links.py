"""Step A for the pairs that were asked for. A *link* joins a gene to one of its miRNAs."""

from typing import Unpack

import numpy as np
import pandas as pd
from scipy import sparse

from ssnkit.columns import unit
from ssnkit.fdr import benjamini_hochberg
from ssnkit.parallel import RunOptions, slices
from ssnkit.sponge.association import association_p
from ssnkit.sponge.candidates import Targets, candidates
from ssnkit.sponge.paired import Expression
from ssnkit.sponge.regulators import Selection
from ssnkit.sponge.scope import Scope


def links_in_scope(
    data: Expression,
    targets: Targets,
    selection: Selection,
    scope: Scope,
    link_fdr: float | None = None,
    **run: Unpack[RunOptions],
) -> pd.DataFrame:
    """Return the regulators that could make an edge, and fit no gene that could have none.

    With `link_fdr`, genes with no candidate link at that rate are not fitted either. The default rule calls the same
    pairs without them.
    """
    data = selection.varying(data)
    prior = candidates(targets, data.genes.columns, data.mirnas.columns)
    family = scope.families(data)

    def select(tried: sparse.csr_array, needed: np.ndarray) -> pd.DataFrame:
        if link_fdr is not None:
            needed = needed & _has_link(data, tried, selection.sign, link_fdr)
        return selection.apply(data, _part(prior, needed), tried, **run)

    first = select(_part(prior, family == 1), family == 1)
    if scope.anchors is None or first.empty:
        return first
    tried = _part(prior, family == 2, data.mirnas.columns.isin(first.mirna))
    close = _largest_cor(data.genes, data.genes[first.gene.unique()]) >= scope.min_cor - 1e-9
    second = select(tried, close & (np.diff(tried.indptr) > 0))
    n_candidates = sum(table.attrs.pop("n_candidates") for table in (first, second))
    links = pd.concat([first, second], ignore_index=True) if len(second) else first
    links.attrs["n_candidates"] = n_candidates
    return links


def _part(prior: sparse.csr_array, genes: np.ndarray, mirnas: np.ndarray | None = None) -> sparse.csr_array:
    rows, columns = prior.nonzero()
    kept = genes[rows] if mirnas is None else genes[rows] & mirnas[columns]
    return sparse.csr_array((kept[kept], (rows[kept], columns[kept])), shape=prior.shape)


def _has_link(data: Expression, tried: sparse.csr_array, sign: int, fdr: float) -> np.ndarray:
    genes, mirnas = tried.nonzero()
    passing = benjamini_hochberg(association_p(data, genes, mirnas, sign=sign)) <= fdr
    return np.bincount(genes[passing], minlength=tried.shape[0]) > 0


def _largest_cor(genes: pd.DataFrame, anchors: pd.DataFrame) -> np.ndarray:
    profiles = unit(anchors.to_numpy()).T
    values = genes.to_numpy()
    return np.concatenate([(profiles @ unit(values[:, part])).max(axis=0) for part in slices(values.shape[1], 1024)])
