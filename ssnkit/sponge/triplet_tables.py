"""A network as triplets of a gene, a miRNA and a partner; and as its hubs."""

from collections.abc import Collection, Hashable

import numpy as np
import pandas as pd

from ssnkit.checks import require_columns
from ssnkit.columns import unit
from ssnkit.graph import ENDS
from ssnkit.sponge.mscor import list_shared
from ssnkit.sponge.pipeline import Network
from ssnkit.sponge.sharing import pair_bits

TRIPLET = ["gene_a", "mirna", "gene_b"]
N_NAMED = 5


def triplets(edges: pd.DataFrame, network: Network) -> pd.DataFrame:
    """List each edge once for every miRNA that its genes share, as ceRNA papers do.

    Parameters
    ----------
    edges
        Some or all of the network's edges, as from `graded`.
    network
        The result of `network`. If it has anchors, these are `gene_a`.

    Returns
    -------
    DataFrame
        `gene_a`, `mirna` and `gene_b`; the miRNA's correlation with each gene (`cor_a`, `cor_b`) and the adjusted p of
        each link (`p_link_a`, `p_link_b`); and the edge's own columns, which describe all its miRNAs together.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulated_cerna()
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets)
    >>> list(sponge.triplets(network.edges, network).columns[:7])
    ['gene_a', 'mirna', 'gene_b', 'cor_a', 'cor_b', 'p_link_a', 'p_link_b']
    """
    require_columns(edges, ENDS, "edges")
    if "mirna" not in edges:
        bits, a, b, mirnas = pair_bits(edges, network.regulators)
        starts, shared = list_shared(bits, a, b)
        edges = edges.iloc[np.repeat(np.arange(len(edges)), np.diff(starts))]
        edges = edges.assign(mirna=pd.Categorical.from_codes(shared, mirnas))
    links = _with_correlations(network).set_index(["gene", "mirna"])
    ends = {end: links.reindex(pd.MultiIndex.from_frame(edges[[f"gene_{end}", "mirna"]])) for end in "ab"}
    own = {f"{name}_{end}": ends[end][name].to_numpy() for name in ("cor", "p_link") for end in "ab"}
    others = edges.drop(columns=[*TRIPLET, "mirnas", "active_mirnas"], errors="ignore")
    return edges[TRIPLET].assign(**own, **others).reset_index(drop=True)


def triplet_graph(triplets: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Turn triplets into one graph of genes and miRNAs, as `io.write_graphml` takes it.

    Parameters
    ----------
    triplets
        The table of `triplets`.

    Returns
    -------
    edges, nodes
        An edge's `kind` is "binding" (from a miRNA to a gene) or "ceRNA", and `cor` is the correlation of its ends. A
        node's `role` is "anchor" if it is ever `gene_a`, and otherwise "miRNA" or "partner".

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulated_cerna()
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets)
    >>> edges, nodes = sponge.triplet_graph(sponge.triplets(network.best(1), network))
    >>> nodes.role.unique().tolist(), edges.kind.unique().tolist()
    (['anchor', 'miRNA', 'partner'], ['binding', 'ceRNA'])
    """
    triplets = triplets.astype(dict.fromkeys(TRIPLET, object))
    columns = [*ENDS, "cor", "p_adj"]
    links = [
        triplets[["mirna", f"gene_{end}", f"cor_{end}", f"p_link_{end}"]].set_axis(columns, axis=1) for end in "ab"
    ]
    pairs = triplets.filter([*columns, "mscor", "grade"]).assign(kind="ceRNA")
    edges = pd.concat([pd.concat(links).assign(kind="binding"), pairs], ignore_index=True).drop_duplicates(ENDS)
    roles = triplets[TRIPLET].set_axis(["anchor", "miRNA", "partner"], axis=1).melt(var_name="role", value_name="node")
    return edges, roles.drop_duplicates("node").set_index("node")


def hubs(triplets: pd.DataFrame, *, among: Collection[Hashable] | None = None, top: int = 5) -> pd.DataFrame:
    """Describe the genes that have the most partners.

    Parameters
    ----------
    triplets
        The table of `triplets`.
    among
        The genes that may be hubs, such as the anchors; by default, all.
    top
        How many hubs to describe.

    Returns
    -------
    DataFrame
        A row for each hub: `n_partners`; `mirnas`, the five that it shares with most partners; and the list of
        `partners`, in the order of the triplets. `.attrs["n_tied"]` counts the further genes that have as many
        partners as the last.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import sponge
    >>> triplets = pd.DataFrame({"gene_a": "H19", "mirna": "miR-200b", "gene_b": ["ZEB1", "ZEB2"]})
    >>> sponge.hubs(triplets, top=1).to_numpy().tolist()
    [[2, 'miR-200b', ['ZEB1', 'ZEB2']]]
    """
    require_columns(triplets, TRIPLET, "triplets")
    degrees = pd.Series(triplets[ENDS].drop_duplicates().to_numpy().ravel()).value_counts(sort=False)
    with_ties = (degrees if among is None else degrees[degrees.index.isin(among)]).nlargest(top, keep="all")
    leaders = with_ties.index[:top]
    rows = []
    for gene in leaders:
        own = triplets.loc[(triplets[ENDS] == gene).any(axis=1), TRIPLET].astype(object)
        partners = own.gene_b.where(own.gene_a == gene, own.gene_a).unique().tolist()
        mirnas = own.mirna.value_counts(sort=False).nlargest(N_NAMED).index
        rows.append((len(partners), ", ".join(map(str, mirnas)), partners))
    table = pd.DataFrame(rows, leaders.rename("gene"), ["n_partners", "mirnas", "partners"])
    table.attrs["n_tied"] = len(with_ties) - len(leaders)
    return table


def _with_correlations(network: Network) -> pd.DataFrame:
    links, data = network.regulators, network.data
    rows, genes = pd.factorize(links.gene)
    cor = unit(data.genes[genes].to_numpy()).T @ unit(data.mirnas.to_numpy())
    return links.assign(cor=cor[rows, data.mirnas.columns.get_indexer(links.mirna)])
