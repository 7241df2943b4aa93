"""The single-sample methods by name, for studies that take the method as a parameter."""

from typing import Unpack

import pandas as pd

from ssnkit.checks import require_choice
from ssnkit.errors import InputError
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.bonobo import bonobo
from ssnkit.networks.lioness import lioness
from ssnkit.networks.panda import lioness_panda
from ssnkit.networks.ssn import ssn
from ssnkit.networks.sweet import sweet
from ssnkit.parallel import RunOptions

METHODS = {
    "pearson": "LIONESS (Pearson)",
    "spearman": "LIONESS (Spearman)",
    "partial": "LIONESS (partial correlation)",
    "panda": "LIONESS (PANDA)",
    "ssn": "SSN",
    "sweet": "SWEET",
    "bonobo": "BONOBO",
}


def by_name(
    method: str,
    genes: pd.DataFrame,
    *,
    reference: pd.DataFrame | None = None,
    all_genes: pd.DataFrame | None = None,
    motif: pd.DataFrame | None = None,
    ppi: pd.DataFrame | None = None,
    out: str | None = None,
    **run: Unpack[RunOptions],
) -> SampleNetworks:
    """Build networks by a key of METHODS. `out` and `run` reach the methods that refit."""
    require_choice(method, tuple(METHODS), "method")
    if method == "ssn":
        return ssn(genes, reference=reference)
    if method == "panda":
        if motif is None:
            raise InputError("PANDA needs a motif table.")
        return lioness_panda(genes, motif, ppi, out=out, **run)
    if method in ("spearman", "partial"):
        return lioness(genes, network=method, out=out, **run)
    if method == "sweet":
        return sweet(genes, all_genes=all_genes)
    return bonobo(genes) if method == "bonobo" else lioness(genes)
