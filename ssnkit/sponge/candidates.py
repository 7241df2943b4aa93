"""Tables of (gene, miRNA) pairs as masks over the genes and miRNAs that were measured."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from ssnkit.checks import require_columns
from ssnkit.errors import InputError, examples
from ssnkit.notes import note

Targets: TypeAlias = pd.DataFrame | Sequence[pd.DataFrame] | None


def candidates(targets: Targets, genes: pd.Index, mirnas: pd.Index) -> np.ndarray:
    """Return genes x miRNAs, true where the priors' scores sum to more than 0. With no prior, all are candidates."""
    if targets is None:
        return genes.to_numpy(dtype=object)[:, None] != mirnas.to_numpy(dtype=object)
    tables = [targets] if isinstance(targets, pd.DataFrame) else list(targets)
    if not tables:
        raise InputError("The list of priors is empty. Pass None to let every miRNA be a candidate.")
    total = sparse.csr_array((len(genes), len(mirnas)))
    for table in tables:
        rows, columns, known = locate(table, genes, mirnas, "prior")
        scores = pd.to_numeric(table.get("score", pd.Series(np.ones(len(table)))), errors="coerce").to_numpy(float)
        if not np.isfinite(scores).all():
            raise InputError("The prior's scores must be finite numbers. Drop the score column to count every pair.")
        total = total + sparse.csr_array((scores[known], (rows, columns)), shape=total.shape)
    found = (total > 0).toarray()
    if not found.any():
        raise InputError("No measured pair has a positive score in the prior. Drop the score column to count them all.")
    n_genes, n_mirnas = found.any(axis=1).sum(), found.any(axis=0).sum()
    if n_genes < len(genes) / 10 or n_mirnas < len(mirnas) / 20:
        note(f"The prior covers only {n_genes:,} of {len(genes):,} genes and {n_mirnas:,} of {len(mirnas):,} miRNAs.")
    return found


def locate(table: pd.DataFrame, genes: pd.Index, mirnas: pd.Index, what: str) -> tuple[np.ndarray, ...]:
    """Return the positions of the measured pairs of a table, and which of its rows these are."""
    require_columns(table, ["gene", "mirna"], f"The {what}")
    places = []
    for column, measured, kind in (("gene", genes, "gene"), ("mirna", mirnas, "miRNA")):
        codes, names = pd.factorize(table[column])
        places.append(np.append(measured.get_indexer(names), -1)[codes])
        if len(table) and (places[-1] < 0).all():
            raise InputError(
                f"No {kind} of the {what} ({examples(names, 3)}) is in the expression table ({examples(measured, 3)}). "
                "Use the same species and kind of identifier on both sides."
            )
    known = (places[0] >= 0) & (places[1] >= 0)
    return places[0][known], places[1][known], known
