"""ceRNA networks by SPONGE (List et al. 2019)."""

from ssnkit.sponge.classifiers import compare_classifiers
from ssnkit.sponge.confounding import component_associations
from ssnkit.sponge.covariances import null_covariances
from ssnkit.sponge.effects import module_scores, modules, random_modules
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

__all__ = [
    "Network",
    "NullModel",
    "affordable_reruns",
    "compare_classifiers",
    "component_associations",
    "confidence_intervals",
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
]
