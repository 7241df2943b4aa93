"""Parts of sentences that depend on a study's design or results."""

from collections.abc import Collection

import pandas as pd

from ssnkit.cohort import PreparedCohort
from ssnkit.errors import examples
from ssnkit.sponge import Decoys, Network

RAN_OUT = {
    "candidate links": "The prior gives these genes no measured miRNA. Try a wider prior, such as mircode.",
    "regulators": "Step A kept no miRNA for any gene. Try a lower threshold or a wider prior, and check in the account "
    "that genes and miRNAs were matched by sample.",
    "pairs": "No two genes both correlate and share a regulator. Try more genes, a wider prior or a lower min_cor.",
    "pairs with clear links": "No pair shares a miRNA whose links to both genes are clear of chance. It takes more "
    "samples; or name a few genes in anchors or gene_list, so that fewer links are tried.",
    "edges": "Some pairs were tested, but their miRNAs explain too little of their correlation. It takes more samples; "
    "or name a few genes in anchors or gene_list, so that fewer pairs are tested.",
}


def listed(names: Collection[object], limit: int = 3) -> str:
    """Name the first few, as in "STAT1, SOST, SP7 and 4 more"; or say "none"."""
    return examples(names, limit) or "none"


def number(n: int) -> str:
    """A count for a sentence: "1,234", or "none"."""
    return f"{n:,}" if n else "none"


def are(n: int) -> str:
    """A count with its verb: "none are", "1 is" or "1,234 are"."""
    return f"{number(n)} {'is' if n == 1 else 'are'}"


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


def prior_use(motif: pd.DataFrame, genes: pd.DataFrame) -> str:
    """How much of PANDA's motif table, in the cohort's names, the networks use."""
    edges = motif[motif.weight != 0].drop_duplicates(["source", "target"])
    return (
        f"The networks join {motif.source.nunique():,} regulators to {genes.shape[1]:,} genes, and use "
        f"{edges.target.isin(genes.columns).sum():,} of the prior's {len(edges):,} edges."
    )


def cost(estimate: dict[str, float]) -> str:
    """What `panda_cost` found."""
    seconds = estimate["seconds"]
    size, unit = next((pair for pair in ((86400, "days"), (3600, "hours")) if seconds >= 2 * pair[0]), (60, "minutes"))
    time = f"about {seconds / size:,.0f} {unit}" if seconds >= 90 else "a minute or less"
    sentence = f"PANDA will be fitted {estimate['fits']:,} times, which takes {time} here, if no fit is stored."
    if estimate["bytes"] < 2**30:
        return f"{sentence} In a small study, the default permutations add a few minutes at most."
    return f"{sentence} The networks need {estimate['bytes'] / 2**30:,.0f} GiB of disk, in network_folder if it is set."


def ran_out(network: Network) -> str:
    """At which step a ceRNA network with no edges lost its last candidates, and what to try."""
    step = network.steps.index[network.steps == 0][0]
    return f"The candidates ran out at the step “{step}”. {RAN_OUT[step]}"


def both_rules(default: int, published: int) -> str:
    """How many ceRNA edges each rule calls."""
    return (
        f"The default rule, which holds its FDR, calls {number(default)}. "
        f"SPONGE's published rule, which does not, calls {number(published)}."
    )


def against_decoys(network: Network, decoys: Decoys) -> str:
    """Whether the real prior did better than its decoys."""
    counts = decoys.n_edges
    numbers = f"it gives {network.n_edges:,} edges, and they give {counts.min():,} to {counts.max():,}"
    numbers += f" (p = {decoys.p_value:.2g})"
    if decoys.p_value < 0.05:
        return f"The real prior does better than {len(counts)} decoys with random binding sites: {numbers}."
    return (
        f"The real prior does no better than {len(counts)} decoys with random binding sites: {numbers}. "
        "So the number of edges is no evidence that the predicted sites matter."
    )


def adjustment(cohort: PreparedCohort) -> str:
    """A sentence on the covariates and blocks."""
    names = [] if cohort.covariates is None else [name for name in cohort.covariates if name in cohort.samples]
    if cohort.clusters is not None:
        names.append("the clusters of samples in clusters.csv")
    sentence = f"The analysis adjusts for {', '.join(names) or 'no covariates'}"
    if cohort.blocks is None:
        return f"{sentence}."
    return f"{sentence}, and takes {cohort.blocks.name} as its {cohort.blocks.nunique():,} blocks."
