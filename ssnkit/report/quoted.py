"""Figures printed in the two original texts, set beside those of this run."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ssnkit.differential.diagnostics import group_correlations
from ssnkit.enrichment import enrichment
from ssnkit.graph import partners

TUTORIAL_COEFFICIENT = -0.252677
TUTORIAL_ROWS = pd.DataFrame(
    [
        ("UST", "FBXO32", 1, 0.2529669, -0.0020843, 0.60),
        ("FBXO32", "CTTNBP2", 1, 0.3036081, 0.0767151, 0.04),
        ("FBXO32", "MITF", 3, 0.1595507, 0.0898452, np.nan),
        ("CTTNBP2", "MITF", 1, 0.3544184, 0.0533775, np.nan),
        ("TMEM132A", "DNMT3A", 1, 0.4417056, 0.0565062, np.nan),
        ("FBXO32", "DCLK2", 2, 0.2046023, 0.0898155, np.nan),
        ("FBXO32", "SRGAP1", 1, 0.1223776, -0.0014088, 0.48),
        ("SRGAP1", "ESR1", 1, 0.1234821, 0.1246057, 0.01),
        ("UST", "LIMCH1", 1, 0.1743921, 0.0023903, 0.39),
        ("CTTNBP2", "DCLK2", 1, 0.3186208, 0.0520155, 0.06),
        ("TMEM132A", "TET1", 1, 0.3128573, 0.0820415, 0.03),
        ("FBXO32", "ASAP2", 1, 0.2666062, 0.0547088, 0.06),
        ("ASAP2", "LIMCH1", 1, 0.2887748, 0.0517542, 0.06),
    ],
    columns=["gene_a", "gene_b", "n_mirnas", "cor", "mscor", "p_value"],
)


def tutorial_rows(tested: pd.DataFrame) -> pd.DataFrame:
    """The rows that the SPONGE tutorial prints for its steps B to D."""
    ours = {frozenset((row.gene_a, row.gene_b)): row._asdict() for row in tested.itertuples()}
    rows = []
    for quoted in TUTORIAL_ROWS.to_dict("records"):
        own = ours.get(frozenset((quoted["gene_a"], quoted["gene_b"])), {})
        row: dict = {"pair": f"{quoted['gene_a']}–{quoted['gene_b']}"}
        for name, column in (("miRNAs", "n_mirnas"), ("cor", "cor"), ("mscor", "mscor"), ("p", "p_value")):
            row |= {f"{name} quoted": quoted[column], f"{name} here": own.get(column, np.nan)}
        rows.append(row | {"same mscor": abs(row["mscor here"] - row["mscor quoted"]) < 1e-6})
    return pd.DataFrame(rows)


def osteosarcoma_figures(
    top: pd.DataFrame, genes: pd.DataFrame, mets: pd.Series, expression: pd.DataFrame, sets: Mapping
) -> pd.DataFrame:
    """The figures of Kuijjer et al. (2019), from the recipe's best edges and the test of each gene's expression."""
    rows = [
        _row("Patients with, without metastasis", (19, 34), ((mets == "yes").sum(), (mets == "no").sum()), 0),
        _row(
            "Absolute effects of the top edges, range", (0.75, 1.28), (top.effect.abs().min(), top.effect.abs().max())
        ),
        ("Their largest p", "< 0.001", f"{top.p_value.max():.3g}", top.p_value.max() < 0.001),
        ("Their largest nominal FDR", "< 0.15", f"{top.p_adj.max():.3g}", top.p_adj.max() < 0.15),
    ]
    for gene, ranges, (change, p_value) in (
        ("STAT1", {"no": (-0.84, -0.42, -0.67), "yes": (0.14, 0.42, 0.30)}, (0.44, 0.19)),
        ("BGLAP", {"no": (-0.75, -0.61), "yes": (0.22, 0.26)}, (0.23, 0.68)),
    ):
        r = group_correlations(genes, mets, [(gene, partner) for partner in partners(top, gene)])
        for level, quoted in ranges.items():
            what = f"{gene}'s edges, r {'with' if level == 'yes' else 'without'} metastasis: range"
            found = (r[level].min(), r[level].max(), r[level].median())
            rows.append(_row(what + ", median" * (len(quoted) == 3), quoted, found[: len(quoted)]))
        rows.append(_row(f"{gene}'s expression, size of the change", (change,), (abs(expression.effect[gene]),)))
        rows.append(_row(f"{gene}'s expression, p", (p_value,), (expression.p_value[gene],)))
    named, found_partners = "GZMA, HLA-DQB1, MMP11", ", ".join(sorted(partners(top, "BGLAP")))
    rows.append(("BGLAP's partners", named, found_partners, named == found_partners))
    ossification = {"ossification": sets.get("ossification", [])}
    for test in enrichment(partners(top, "STAT1"), genes.columns, ossification).itertuples():
        rows.append(_row("Ossification among STAT1's partners, odds ratio", (5.76,), (test.odds_ratio,)))
        rows.append(_row("Ossification among STAT1's partners, p", (0.0056,), (test.p_value,), 4))
    return pd.DataFrame(rows, columns=["figure", "quoted from the paper", "computed here", "agrees"])


def _row(what: str, quoted: tuple, found: tuple, digits: int = 2) -> tuple[str, str, str, bool]:
    first, second = (", ".join(f"{value:.{digits}f}" for value in values) for values in (quoted, found))
    return what, first, second, first == second
