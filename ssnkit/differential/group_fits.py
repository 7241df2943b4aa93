"""The targeting scores of each group's own PANDA network, for real and permuted groups alike."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.atomic import whole
from ssnkit.columns import residuals, span
from ssnkit.differential.design import Design, members_of
from ssnkit.differential.rewiring import Rewiring
from ssnkit.errors import InputError
from ssnkit.networks.base import Recipe
from ssnkit.networks.panda import lioness_panda
from ssnkit.networks.panda_model import PandaModel
from ssnkit.normal import normal_scores
from ssnkit.parallel import Workers


class GroupFits:
    """A group is a stratum of the design, so a continuous outcome has its intervals."""

    def __init__(
        self, model: PandaModel, table: pd.DataFrame, design: Design, seed: int, out: str | Path | None
    ) -> None:
        if out is not None and Path(out).is_file():
            raise InputError(f"out= names a folder, but {out} is a file.")
        rewiring = Rewiring(Recipe("PANDA", lioness_panda, (table,)), design, seed)
        self.model, self.design, self.out, self.terms = model, design, out, rewiring.terms
        self.values = rewiring.tables[0].to_numpy(copy=True)
        self.removed = np.zeros((len(self.values), 0))
        self.by_block: list[bool] = []  # whether a group's blocks were large enough to be regressed out
        for rows, basis in zip(rewiring.members, rewiring.bases, strict=True):
            self.values[rows] = normal_scores(self.values[rows])
            self.by_block.append(basis.shape[1] > span(self.terms[rows]).shape[1])
            self.removed = np.pad(self.removed, ((0, 0), (basis.shape[1], 0)))
            self.removed[rows, : basis.shape[1]] = basis
        self.priors = _digest(model.motif, model.interaction) + model.size.dtype.__name__

    def contrasts(self, order: np.ndarray, threads: Workers = None) -> np.ndarray:
        """Return contrasts x (genes, then regulators), after the units have changed places."""
        units = np.argsort(order)[self.design.units]
        members = members_of(self.design.strata[units])
        scores = np.array([self._scores(self._as_a_group(rows, units[rows]), threads) for rows in members])
        if self.design.levels:
            return scores[:-1] - scores[-1]
        sizes = np.bincount(self.design.strata)
        ranks = (sizes.cumsum() - sizes / 2)[sizes > 0] / sizes.sum()
        return np.polyfit(ranks, scores, 1)[:1]

    def _as_a_group(self, rows: np.ndarray, units: np.ndarray) -> np.ndarray:
        """Adjust some samples as a real group was.

        Residuals from one real group are correlated, and PANDA sums that up over all pairs of genes. So they are
        whitened, which leaves a real group as it is.
        """
        codes = self.design.block_codes[units]
        blocks = np.unique(codes) if self.by_block[self.design.groups[units[0]]] else codes[:0]
        basis = span(np.hstack([self.terms[rows], codes[:, None] == blocks]))
        taken = residuals(self.removed[rows], basis)
        directions, sizes, _ = np.linalg.svd(taken, full_matrices=False)
        gains = np.maximum(1 - sizes**2, 0.1) ** -0.5 - 1
        left = residuals(self.values[rows], basis)
        return normal_scores(left + (directions * gains) @ (directions.T @ left))

    def _scores(self, values: np.ndarray, threads: Workers) -> np.ndarray:
        path = None if self.out is None else Path(self.out, f"{_digest(values, self.priors.encode())}.npy")
        if path and path.exists():
            return np.load(path)
        network = self.model.network(values, threads).to_numpy()
        scores = np.concatenate([network.sum(axis=0), network.sum(axis=1)])
        if path:
            with whole(path) as partial:
                np.save(partial, scores)
        return scores


def _digest(*arrays: np.ndarray | bytes) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array if isinstance(array, bytes) else np.ascontiguousarray(array).data)
    return digest.hexdigest()[:24]
