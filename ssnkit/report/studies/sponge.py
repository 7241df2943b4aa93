"""The parameters of notebooks/sponge.ipynb."""

from pydantic import Field

from ssnkit.report.studies.cerna import CernaModel


class Model(CernaModel):
    gene_list: list[str] | str | None = Field(
        default=None, description="Test only the pairs among these genes, or those in this file."
    )
    pairs: list[tuple[str, str]] | None = Field(default=None, description="Test only these gene pairs.")
    each_mirna: bool = Field(default=False, description="Test each shared miRNA alone, instead of all together.")
    n_shuffles: int | None = Field(
        default=None, ge=1, description="Reruns with shuffled miRNAs; by default 20, or what the work budget allows."
    )
    n_subsamples: int = Field(default=0, ge=0, description="Reruns on 80% of the samples, for each edge's stability.")
    max_edges: int = Field(
        default=1_000_000, ge=1, description="The best edges in `edges.csv` and the centralities; Parquet has all."
    )
    n_drawn: int = Field(default=50, ge=1, le=150, description="The number of edges in the network figures.")

    def paths(self) -> list[str]:
        return [*super().paths(), *([self.gene_list] if isinstance(self.gene_list, str) else [])]
