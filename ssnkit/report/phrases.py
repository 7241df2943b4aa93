"""Parts of sentences that depend on a study's design or results."""

from collections.abc import Collection, Mapping
from textwrap import shorten

import numpy as np
import pandas as pd

from ssnkit.cohort import PreparedCohort
from ssnkit.differential.modules import RewiredModules
from ssnkit.differential.scores import PermutationResult
from ssnkit.errors import counted, examples, joined
from ssnkit.sponge import Decoys, Network

RAN_OUT = {
    "candidate links": "The prior gives these genes no measured miRNA, or min_variance left them out. Try a wider "
    "prior, such as mircode.",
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


def percent(share: float) -> str:
    """A share that the user set, without rounding: 0.025 is "2.5%"."""
    return f"{100 * share:g}%"


def are(n: int) -> str:
    """A count with its verb: "none are", "1 is" or "1,234 are"."""
    return f"{number(n)} {'is' if n == 1 else 'are'}"


def question(cohort: PreparedCohort) -> str:
    """What is compared, as in "by relapse (yes against no)" or "along age"."""
    name = getattr(cohort.groups, "name", "group")
    return f"along {name}" if cohort.contrast is None else f"by {name} ({' against '.join(cohort.contrast)})"


def samples_compared(cohort: PreparedCohort, result: PermutationResult | None = None) -> str:
    """The samples of a test, or else of the cohort, for a reader who has not seen the sample table."""
    assert cohort.groups is not None
    design = result.test.design if result and result.test else None
    groups, column = cohort.groups[design.samples] if design else cohort.groups, f"“{cohort.groups.name}”"
    sizes = joined(f"“{level}” ({(groups == level).sum():,} samples)" for level in cohort.contrast or [])
    sentences = [
        f"The groups are those that the sample table marks as {sizes}, in its column {column}."
        if sizes
        else f"{len(groups):,} samples were compared along a number that the sample table calls {column}."
    ]
    if design and design.blocks is not None:
        sentences.append("Matched samples, such as those of one patient, were compared with each other.")
    if design and len(design.compared) < len(groups):
        sentences.append(f"Only {len(design.compared):,} samples have a match, so the comparison rests on them.")
    return " ".join(sentences)


def differences(counts: Mapping[str, tuple[int, int]]) -> str:
    """What differs, and what does not. Each kind of thing comes with the numbers that were called and tested."""
    found = [f"{called:,} of {tested:,} {kind}" for kind, (called, tested) in counts.items() if called]
    empty = [kind for kind, (called, tested) in counts.items() if tested and not called]
    differ = f"A change shows in {joined(found)}." if found else ""
    return f"{differ} No clear change shows in {joined(empty, 'or')}.".strip() if empty else differ


def few_samples(n: int, *, grouped: bool = True) -> str:
    """A caveat, if the smallest group has too few samples to show a modest change."""
    where = " in the smallest group" if grouped else ""
    return f"With {n} independent samples{where}, a modest change is easily missed." if n < 50 else ""


def chosen_genes(n_chosen: int, n_measured: int, *, listed: bool, in_prior: bool) -> str:
    """How a network's genes were chosen."""
    if listed:
        return f"The networks have the {n_chosen:,} genes that the parameters name."
    if n_chosen == n_measured:
        return f"The networks have all {n_measured:,} genes."
    if in_prior:
        return f"Of {n_measured:,} genes, the networks have {n_chosen:,} that the prior of motifs names."
    return (
        f"Of {n_measured:,} genes, the networks have the {n_chosen:,} that vary most between all samples "
        "(by standard deviation, without regard to any groups), including any that the parameters name."
    )


def directions(cohort: PreparedCohort) -> dict[str, str]:
    """What a positive and a negative effect mean, for the legend of `plot.network`."""
    match cohort.contrast:
        case None:
            name = getattr(cohort.groups, "name", "group")
            return {"positive": f"rises with {name}", "negative": f"falls with {name}"}
        case [first, second]:
            return {"positive": f"higher in {first}", "negative": f"higher in {second}"}
    return {"positive": "range of the groups"}


def describe_modules(modules: RewiredModules, sets: pd.DataFrame, symbols: pd.Series) -> pd.DataFrame:
    """The table of modules with their best gene set, and a `label` that names each by it and by its central gene."""
    central = symbols[modules.members.index].groupby(modules.members.to_numpy()).agg(lambda own: list(own[:5]))
    best = sets.groupby("module")["set"].first().reindex(modules.modules.index, fill_value="")
    label = [
        f"{name} ({', '.join(filter(None, [central[name][0], shorten(best[name], 30, placeholder='…')]))})"
        for name in best.index
    ]
    return modules.modules.assign(central_genes=central.map(", ".join), gene_set=best, label=label)


def coverage(cohort: PreparedCohort) -> str:
    """How many of the genes, and of the lncRNAs, are in the prior."""
    covered, lncrnas = set([] if cohort.targets is None else cohort.targets.gene), cohort.lncrnas
    genes = f"The prior covers {len(covered):,} of the {cohort.genes.shape[1]:,} genes"
    if not lncrnas:
        return f"{genes}. None of the genes is known as a human lncRNA."
    return f"{genes}, and {len(covered & lncrnas):,} of the {len(lncrnas):,} that are known as lncRNAs."


def replication(again: pd.DataFrame, n_edges: int) -> str:
    """How many of the edges a second cohort could test, and how they fared, from the table of `sponge.replicate`."""
    if not n_edges:
        return "There is no edge for the second cohort to test."
    lacking = n_edges - len(again)
    untested = f"It lacks a gene or a miRNA of {counted(lacking, 'edge')}." if lacking else ""
    if again.empty:
        return f"The second cohort can test no edge. {untested}"
    return (
        f"Of the {counted(len(again), 'edge')} that a second cohort can test, {are((again.mscor > 0).sum())} positive "
        f"in mscor there, and {are((again.p_adj < 0.05).sum())} replicated at FDR 0.05. {untested}"
    ).strip()


def prior_use(motif: pd.DataFrame, genes: pd.DataFrame) -> str:
    """How much of PANDA's motif table, in the cohort's names, the networks use."""
    edges = motif[motif.weight != 0].drop_duplicates(["source", "target"])
    return (
        f"The networks join {motif.source.nunique():,} regulators to {genes.shape[1]:,} genes, and use "
        f"{edges.target.isin(genes.columns).sum():,} of the prior's {len(edges):,} edges."
    )


def hubs(table: pd.DataFrame, symbols: pd.Series) -> str:
    """The genes with most partners, from the table of `sponge.hubs`, and any that tie with the last of them."""
    leaders = joined(f"{symbols[gene]} ({n:,})" for gene, n in table.n_partners.items())
    tied = table.attrs["n_tied"]
    ties = f" The last ties with {counted(tied, 'other gene')}." if tied else ""
    return f"The genes with most partners (hubs): {leaders}.{ties}"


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


def rule_in_plain_words(rule: str, fdr: float) -> str:
    """What a ceRNA rule promises."""
    if rule == "sponge":
        return f"The published rule was used, and far more of its hits than the nominal {percent(fdr)} can be false."
    return f"On average, at most {percent(fdr)} of the ceRNA hits are due to chance."


def shuffles_in_plain_words(n_edges: int, chance: np.ndarray) -> str:
    """What the control with shuffled miRNAs means for the number of edges."""
    opening = f"With the miRNA values dealt to the wrong samples ({counted(len(chance), 'time')}), the same steps give"
    if not chance.any():
        return f"{opening} no hit."
    verdict = ", so chance alone could explain the result" if chance.max() >= n_edges else ""
    return f"{opening} up to {counted(chance.max(), 'hit')}{verdict}."


def decoys_in_plain_words(decoys: Decoys | None) -> str:
    """What the control with decoy priors means, or the lack of one."""
    if decoys is None:
        return "No predicted binding sites were used, so nothing here shows that the miRNAs bind these genes."
    verdict = "do better" if decoys.p_value < 0.05 else "are not shown to matter"
    span = f"{decoys.n_edges.min():,} to {decoys.n_edges.max():,}"
    return f"Binding sites dealt at random give {span} hits, so the real sites {verdict}."


def against_decoys(network: Network, decoys: Decoys) -> str:
    """Whether the real prior did better than its decoys."""
    counts = decoys.n_edges
    if not network.n_edges and not counts.any():
        return f"Neither the real prior nor any of {len(counts)} decoys with random binding sites gives an edge."
    numbers = f"it gives {counted(network.n_edges, 'edge')}, and they give {counts.min():,} to {counts.max():,}"
    numbers += f" (p = {decoys.p_value:.2g})"
    if decoys.p_value < 0.05:
        return f"The real prior does better than {len(counts)} decoys with random binding sites: {numbers}."
    return (
        f"The real prior does no better than {len(counts)} decoys with random binding sites: {numbers}. "
        "So the number of edges is no evidence that the predicted sites matter."
    )


def adjustment(cohort: PreparedCohort) -> str:
    """A sentence on the covariates."""
    names = [] if cohort.covariates is None else [name for name in cohort.covariates if name in cohort.samples]
    if cohort.clusters is not None:
        names.append(f"{cohort.clusters.nunique()} clusters of samples that were found in the data")
    return f"The analysis adjusted for {joined(names) or 'no covariates'}."
