"""Why a pair of genes is an edge, or where it dropped out."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from ssnkit.errors import counted
from ssnkit.graph import ENDS
from ssnkit.networks.layout import LabelledPairs, pair_labels
from ssnkit.notes import quietly
from ssnkit.sponge.candidates import candidates
from ssnkit.sponge.pairs import Scan
from ssnkit.sponge.pipeline import Network
from ssnkit.sponge.sharing import shared_mirnas

COLUMNS = [*ENDS, "outcome", "why", "cor", "mscor", "p_shared", "p_value", "p_adj"]


def explain(network: Network, pairs: LabelledPairs) -> pd.DataFrame:
    """Say of any pairs of genes whether they are edges, and if not, at which step they dropped out.

    Parameters
    ----------
    network
        The result of `network`.
    pairs
        A list of gene pairs, or a table with gene_a and gene_b.

    Returns
    -------
    DataFrame
        A row for each pair. `outcome` is "not measured", "not asked for", "not in the prior", "too weakly correlated",
        "lost in step A", "untestable", "not significant" or "edge", and `why` is a sentence. `cor`, `mscor`,
        `p_shared`, `p_value`, `p_adj` and the shared regulators, `mirnas`, are given as far as the pair came.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulated_cerna()
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets)
    >>> best = network.edges.iloc[0]
    >>> sponge.explain(network, [(best.gene_a, best.gene_b), ("GENE001", "TP53")]).outcome.tolist()
    ['edge', 'not measured']
    """
    explainer = _Explainer(network)
    rows = [{"gene_a": a, "gene_b": b, **explainer.about(a, b)} for a, b in zip(*pair_labels(pairs), strict=True)]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.assign(mirnas=shared_mirnas(table, network.regulators))


class _Explainer:
    def __init__(self, network: Network) -> None:
        self.network, self.scope = network, network.pipeline.scope
        data = network.pipeline.selection.varying(network.data)
        self.genes = data.genes
        prior = quietly(candidates, network.pipeline.targets, data.genes.columns, data.mirnas.columns)
        self.prior = pd.DataFrame(prior, data.genes.columns, data.mirnas.columns)
        self.anchors = set(data.genes.columns[self.scope.is_anchor(data)])
        self.partners = set(data.genes.columns[self.scope.is_partner(data)])
        listed = None if self.scope.pairs is None else zip(*pair_labels(self.scope.pairs), strict=True)
        self.listed = None if listed is None else set(map(frozenset, listed))
        self.scan = Scan(network.data, network.regulators, self.scope)

    def about(self, a: Hashable, b: Hashable) -> dict[str, object]:
        if absent := [str(gene) for gene in (a, b) if gene not in self.genes]:
            return _said("not measured", f"The data lack {' and '.join(absent)}, or it hardly varies.")
        cor = self.genes[a].corr(self.genes[b])
        return {"cor": cor} | (self._dropped(a, b, cor) or self._tested(a, b))

    def _dropped(self, a: Hashable, b: Hashable, cor: float) -> dict[str, object] | None:
        in_scope = (a in self.anchors and b in self.partners) or (b in self.anchors and a in self.partners)
        if a == b or not in_scope or (self.listed is not None and frozenset((a, b)) not in self.listed):
            return _said("not asked for", "It is not among the pairs that were chosen for testing.")
        common = self.prior.columns[self.prior.loc[a] & self.prior.loc[b]]
        if common.empty:
            sizes = self.prior.loc[[a, b]].sum(axis=1).tolist()
            return _said("not in the prior", "It gives them {} and {} miRNAs, and none in common.".format(*sizes))
        if cor < self.scope.min_cor:
            return _said("too weakly correlated", f"They correlate at {cor:.2f}, and min_cor is {self.scope.min_cor}.")
        links = self.network.regulators[self.network.regulators.mirna.isin(common)]
        kept = [set(links.mirna[links.gene == gene]) for gene in (a, b)]
        if not kept[0] & kept[1]:
            shared = counted(len(common), "predicted miRNA")
            return _said("lost in step A", f"They share {shared}, but none was kept as a regulator of both.")
        return None

    def _tested(self, a: Hashable, b: Hashable) -> dict[str, object]:
        tested = self.scan.table([self.scan.pairs(tile) for tile in self.scan.listed([(a, b)])])
        if tested.empty:
            return _said("untestable", "They share more regulators than the samples can carry.")
        best = tested.assign(**self.network.tally.p_values(tested)).sort_values(["p_adj", "p_value"]).iloc[0]
        fdr, numbers = self.network.pipeline.fdr, best[COLUMNS[-4:]].to_dict()
        if best.p_adj < fdr:
            return numbers | _said("edge", f"Shared miRNAs explain {best.mscor:.2f} of their correlation.")
        weak_link = self.network.pipeline.method != "sponge" and best.p_shared >= best.p_value
        why = "No shared miRNA is linked clearly enough to both." if weak_link else "Their mscor could be chance."
        return numbers | _said("not significant", why) | {"p_adj": np.nan}  # larger p-values were not counted


def _said(outcome: str, why: str) -> dict[str, object]:
    return {"outcome": outcome, "why": why}
