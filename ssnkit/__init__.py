"""Single-sample and ceRNA gene networks. Rows are samples, everywhere."""

from ssnkit.clusters import sample_clusters
from ssnkit.cohort import PreparedCohort, load_cohort
from ssnkit.columns import most_variable, principal_components
from ssnkit.differential.diagnostics import edge_influence, group_correlations, sample_influence
from ssnkit.differential.edges import differential_edges
from ssnkit.differential.moderated import moderated_t
from ssnkit.differential.modules import RewiredModules, rewired_modules
from ssnkit.differential.panda_cost import panda_cost
from ssnkit.differential.permutation import affordable_permutations, permutation_test
from ssnkit.differential.preselection import correlation_difference, preselected_edges, shuffled_calls
from ssnkit.differential.subgroups import network_clusters
from ssnkit.differential.survival import cox
from ssnkit.differential.targeting import Targeting, differential_targeting
from ssnkit.differential.weights import rewiring_weights
from ssnkit.enrichment import enrichment
from ssnkit.errors import InputError
from ssnkit.folder import Results, load_results
from ssnkit.graph import edge_centralities, node_centralities, partners, to_igraph
from ssnkit.io import read_expression, read_samples, read_targets
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.bonobo import bonobo
from ssnkit.networks.lioness import lioness
from ssnkit.networks.newcomers import against_cohort
from ssnkit.networks.panda import lioness_panda, panda, prior_weights
from ssnkit.networks.ssn import ssn
from ssnkit.networks.sweet import sweet
from ssnkit.screening import outliers

__all__ = [
    "InputError",
    "PreparedCohort",
    "Results",
    "RewiredModules",
    "SampleNetworks",
    "Targeting",
    "affordable_permutations",
    "against_cohort",
    "bonobo",
    "correlation_difference",
    "cox",
    "differential_edges",
    "differential_targeting",
    "edge_centralities",
    "edge_influence",
    "enrichment",
    "group_correlations",
    "lioness",
    "lioness_panda",
    "load_cohort",
    "load_results",
    "moderated_t",
    "most_variable",
    "network_clusters",
    "node_centralities",
    "outliers",
    "panda",
    "panda_cost",
    "partners",
    "permutation_test",
    "preselected_edges",
    "principal_components",
    "prior_weights",
    "read_expression",
    "read_samples",
    "read_targets",
    "rewired_modules",
    "rewiring_weights",
    "sample_clusters",
    "sample_influence",
    "shuffled_calls",
    "ssn",
    "sweet",
    "to_igraph",
]
