"""Published cohorts, downloaded on first use, and simulated ones with planted structure."""

from ssnkit.datasets.cohort import Cohort
from ssnkit.datasets.published import breast, liver, osteosarcoma, sponge_covariances, targets

__all__ = ["Cohort", "breast", "liver", "osteosarcoma", "sponge_covariances", "targets"]
