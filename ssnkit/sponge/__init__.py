"""ceRNA networks by SPONGE (List et al. 2019)."""

from ssnkit.sponge.activity import active_mirnas, target_correlations
from ssnkit.sponge.by_group import group_mscor
from ssnkit.sponge.classifiers import classify, compare_classifiers
from ssnkit.sponge.confounding import component_associations
from ssnkit.sponge.covariances import null_covariances
from ssnkit.sponge.decoys import Decoys, decoy_control
from ssnkit.sponge.effects import module_scores, modules, random_modules
from ssnkit.sponge.evidence import graded
from ssnkit.sponge.explanation import explain
from ssnkit.sponge.null import NullModel, null_model
from ssnkit.sponge.pairs import interactions
from ssnkit.sponge.patients import sample_networks
from ssnkit.sponge.pipeline import Network, network
from ssnkit.sponge.regulators import select_mirnas
from ssnkit.sponge.replication import confidence_intervals, replicate
from ssnkit.sponge.reruns import affordable_reruns, shuffle_control, stability
from ssnkit.sponge.sampler import null_mscor
from ssnkit.sponge.sharing import shared_mirnas
from ssnkit.sponge.significance import p_values
from ssnkit.sponge.triplet_tables import hubs, triplet_graph, triplets

__all__ = [
    "Decoys",
    "Network",
    "NullModel",
    "active_mirnas",
    "affordable_reruns",
    "classify",
    "compare_classifiers",
    "component_associations",
    "confidence_intervals",
    "decoy_control",
    "explain",
    "graded",
    "group_mscor",
    "hubs",
    "interactions",
    "module_scores",
    "modules",
    "network",
    "null_covariances",
    "null_model",
    "null_mscor",
    "p_values",
    "random_modules",
    "replicate",
    "sample_networks",
    "select_mirnas",
    "shared_mirnas",
    "shuffle_control",
    "stability",
    "target_correlations",
    "triplet_graph",
    "triplets",
]
