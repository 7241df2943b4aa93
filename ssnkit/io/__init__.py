"""Users' files in, results out."""

from ssnkit.io.edge_lists import read_edges
from ssnkit.io.export import to_anndata, to_lionessr, to_sponge
from ssnkit.io.expression import read_expression
from ssnkit.io.gene_sets import go_processes, read_gmt
from ssnkit.io.identifiers import gene_table, match_genes, symbols
from ssnkit.io.labels import match_labels
from ssnkit.io.matching import match_samples, sample_type
from ssnkit.io.mirnas import read_families
from ssnkit.io.outcomes import survival
from ssnkit.io.samples import read_samples
from ssnkit.io.targets import read_targets
from ssnkit.io.transform import collapse, impute, log_cpm, log_values, scale_of
from ssnkit.io.write import write_graphml, write_table

__all__ = [
    "collapse",
    "gene_table",
    "go_processes",
    "impute",
    "log_cpm",
    "log_values",
    "match_genes",
    "match_labels",
    "match_samples",
    "read_edges",
    "read_expression",
    "read_families",
    "read_gmt",
    "read_samples",
    "read_targets",
    "sample_type",
    "scale_of",
    "survival",
    "symbols",
    "to_anndata",
    "to_lionessr",
    "to_sponge",
    "write_graphml",
    "write_table",
]
