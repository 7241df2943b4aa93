"""How much speaks for each edge."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ssnkit.checks import require_columns
from ssnkit.graph import ENDS
from ssnkit.networks.layout import LabelledPairs, pair_labels
from ssnkit.sponge.pipeline import Network
from ssnkit.sponge.sharing import shared_mirnas

GRADES = ["called", "active miRNA", "replicated or validated"]


def graded(
    edges: pd.DataFrame,
    network: Network,
    *,
    active: Iterable[str] = (),
    replicated: pd.Series | None = None,
    validated: LabelledPairs | None = None,
) -> pd.DataFrame:
    """Give each edge a grade of evidence, and put the edges with the most evidence first.

    Every edge has grade 1: shared miRNAs explain its correlation. It has grade 2 if an active miRNA is among them, and
    is linked to both genes at the network's FDR. It has grade 3 if it is replicated or validated.

    Parameters
    ----------
    edges
        Some or all of the network's edges.
    network
        The result of `network`.
    active
        The names of the miRNAs that `active_mirnas` has called.
    replicated
        Whether each edge holds in a second cohort, under the index of `edges`: `replicate(...).p_adj < 0.05`.
    validated
        The pairs of genes that experiments have shown to be ceRNAs, either way round.

    Returns
    -------
    DataFrame
        `edges` with `grade`, the same in words as `evidence`, `active_mirnas`, and the columns `replicated` and
        `validated` if these were given. Within a grade, edges with an active miRNA come first, and then the order is
        kept.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulated_cerna()
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets)
    >>> active = sponge.active_mirnas(cohort.genes, cohort.mirnas, cohort.targets).query("p_adj < 0.05")
    >>> sponge.graded(network.edges, network, active=active.index).grade.unique().tolist()
    [2, 1]
    """
    require_columns(edges, ENDS, "edges")
    links = network.regulators
    carriers = links[links.mirna.isin(list(active)) & (links.p_link <= network.pipeline.fdr)]
    if "mirna" in edges:
        linked = [_is_among(edges[[end, "mirna"]], carriers[["gene", "mirna"]]) for end in ENDS]
        names = edges.mirna.astype(str).where(linked[0] & linked[1], "")
    else:
        names = shared_mirnas(edges, carriers)
    confirmed = pd.DataFrame(index=edges.index)
    if replicated is not None:
        confirmed["replicated"] = replicated.reindex(edges.index, fill_value=False)
    if validated is not None:
        a, b = pair_labels(validated)
        confirmed["validated"] = _is_among(edges[ENDS], pd.DataFrame({"a": a.append(b), "b": b.append(a)}))
    carried = (names != "").to_numpy(dtype=bool)
    grades = np.select([confirmed.to_numpy(dtype=bool).any(axis=1), carried], [3, 2], 1)
    evidence = pd.Categorical.from_codes(grades - 1, GRADES, ordered=True)
    table = edges.assign(grade=grades, evidence=evidence, active_mirnas=names, **confirmed)
    return table.iloc[np.lexsort((~carried, -grades))]


def _is_among(rows: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    return pd.MultiIndex.from_frame(rows).isin(pd.MultiIndex.from_frame(others))
