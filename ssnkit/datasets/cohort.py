"""The tables of one cohort."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, repr=False)
class Cohort:
    """The tables of one cohort. What a cohort lacks is None.

    `genes`, `mirnas` and `samples` have one row per sample, in the same order.

    Attributes
    ----------
    name
        What the cohort is called.
    genes
        Gene expression, as samples x genes.
    mirnas
        miRNA expression, as samples x miRNAs.
    samples
        What is known of each sample, such as its group or its survival.
    targets
        A prior that belongs to the cohort (gene, mirna, score).
    truth
        For a simulated cohort, the planted edges (gene_a, gene_b).
    """

    name: str
    genes: pd.DataFrame
    mirnas: pd.DataFrame | None = None
    samples: pd.DataFrame | None = None
    targets: pd.DataFrame | None = None
    truth: pd.DataFrame | None = None

    def __repr__(self) -> str:
        parts = [f"{len(self.genes):,} samples", f"{self.genes.shape[1]:,} genes"]
        if self.mirnas is not None:
            parts.append(f"{self.mirnas.shape[1]:,} miRNAs")
        if self.samples is not None:
            parts.append(f"sample columns {', '.join(map(str, self.samples.columns[:6]))}")
        if self.truth is not None:
            parts.append(f"{len(self.truth):,} planted edges")
        return f"Cohort {self.name!r}: {', '.join(parts)}"
