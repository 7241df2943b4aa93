"""Published cohorts, downloaded on first use, and simulated ones with planted structure."""

from ssnkit.datasets.coexpression import simulate_individuals, simulate_rewiring
from ssnkit.datasets.cohort import Cohort
from ssnkit.datasets.published import breast, liver, osteosarcoma, sponge_covariances, targets
from ssnkit.datasets.regulation import simulate_regulation
from ssnkit.datasets.simulated import simulated_cerna, simulated_rewiring, simulated_subtypes
from ssnkit.datasets.targeting import simulate_targeting

__all__ = [
    "Cohort",
    "breast",
    "liver",
    "osteosarcoma",
    "simulate_individuals",
    "simulate_regulation",
    "simulate_rewiring",
    "simulate_targeting",
    "simulated_cerna",
    "simulated_rewiring",
    "simulated_subtypes",
    "sponge_covariances",
    "targets",
]
