"""Parts of sentences that depend on a study's design or results."""

from collections.abc import Collection

from ssnkit.cohort import PreparedCohort
from ssnkit.errors import examples


def listed(names: Collection[object], limit: int = 3) -> str:
    """Name the first few, as in "STAT1, SOST, SP7 and 4 more"; or say "none"."""
    return examples(names, limit) or "none"


def number(n: int) -> str:
    """A count for a sentence: "1,234", or "none"."""
    return f"{n:,}" if n else "none"


def question(cohort: PreparedCohort) -> str:
    """What is compared, as in "by relapse (yes against no)" or "along age"."""
    name = getattr(cohort.groups, "name", "group")
    return f"along {name}" if cohort.contrast is None else f"by {name} ({' against '.join(cohort.contrast)})"


def directions(cohort: PreparedCohort) -> dict[str, str]:
    """What a positive and a negative effect mean, for the legend of `plot.network`."""
    match cohort.contrast:
        case None:
            name = getattr(cohort.groups, "name", "group")
            return {"positive": f"rises with {name}", "negative": f"falls with {name}"}
        case [first, second]:
            return {"positive": f"higher in {first}", "negative": f"higher in {second}"}
    return {"positive": "range of the groups"}


def adjustment(cohort: PreparedCohort) -> str:
    """A sentence on the covariates and blocks."""
    names = [] if cohort.covariates is None else [name for name in cohort.covariates if name in cohort.samples]
    if cohort.clusters is not None:
        names.append("the clusters of samples in clusters.csv")
    sentence = f"The analysis adjusts for {', '.join(names) or 'no covariates'}"
    if cohort.blocks is None:
        return f"{sentence}."
    return f"{sentence}, and takes {cohort.blocks.name} as its {cohort.blocks.nunique():,} blocks."
