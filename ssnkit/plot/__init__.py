"""One function per figure. Each takes `ax`, returns it, and leaves matplotlib's settings alone."""

from ssnkit.plot.heatmaps import clustered, heatmap
from ssnkit.plot.networks import network
from ssnkit.plot.points import centrality, degree_distribution, edge_scatter, quantiles, samples, scatter
from ssnkit.plot.spreads import against_null, by_group, distributions, null_grid
from ssnkit.plot.summaries import bars, intervals, kaplan_meier, lines
from ssnkit.plot.volcano import volcano

__all__ = [
    "against_null",
    "bars",
    "by_group",
    "centrality",
    "clustered",
    "degree_distribution",
    "distributions",
    "edge_scatter",
    "heatmap",
    "intervals",
    "kaplan_meier",
    "lines",
    "network",
    "null_grid",
    "quantiles",
    "samples",
    "scatter",
    "volcano",
]
