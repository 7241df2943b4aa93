"""From files or tables to a cohort that is ready to analyse, with an account of what was done."""

from ssnkit.cohort.loading import load_cohort
from ssnkit.cohort.prepared import PreparedCohort
from ssnkit.cohort.validation import load_second_cohort, load_training_and_test

__all__ = ["PreparedCohort", "load_cohort", "load_second_cohort", "load_training_and_test"]
