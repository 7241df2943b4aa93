"""Sentences for the methods paragraph. Each is read off the object that a step returned, so it says what ran."""

from collections.abc import Mapping

import pandas as pd

from ssnkit.cohort import PreparedCohort
from ssnkit.cohort.options import CohortOptions, as_list
from ssnkit.differential.scores import PermutationResult
from ssnkit.differential.units import matched_samples
from ssnkit.errors import counted, joined
from ssnkit.io.matching import patients_of
from ssnkit.report.citations import GO_RELEASE
from ssnkit.report.phrases import adjustment, number, percent
from ssnkit.sponge import Network

_PRIORS = {"targetscan": "TargetScan", "mircode": "miRcode"}


def preparation(cohort: PreparedCohort, inputs: Mapping[str, object]) -> str:
    """How the samples and values were made ready. `inputs` are the arguments that `load_cohort` was given."""
    options = CohortOptions.checked(inputs)
    sentences = _samples(cohort, options) if cohort.sample_counts else []
    if options.gene_map is not None:
        sentences.append("Features were renamed as genes wherever a mapping table named one.")
    if options.collapse:
        sentences.append(f"Any repeats of a gene or a sample were merged ({options.collapse}).")
    if options.impute is not None:
        sentences.append(
            f"Genes that lacked over {percent(options.impute)} of their values were dropped, "
            "and any other gaps were filled with the gene's median."
        )
    sentences += [_transform(noun, name, options) for noun, name in cohort.transforms.items()]
    of_mirnas = "" if cohort.mirnas is None else f" and {cohort.mirnas.shape[1]:,} miRNAs"
    sentences.append(f"The analysis had {cohort.genes.shape[1]:,} genes{of_mirnas} in {len(cohort.genes):,} samples.")
    return " ".join(sentences)


def _samples(cohort: PreparedCohort, options: CohortOptions) -> list[str]:
    counts, people = cohort.sample_counts, {*cohort.people, *cohort.genes.index}
    wanted = [
        f"a chosen {name}" if people & set(map(str, as_list(values))) else f"{name} = {joined(as_list(values), 'or')}"
        for name, values in options.keep.items()
    ]
    needed = [name for name in (options.group, options.blocks, *options.covariates) if name not in (None, "auto")]
    conditions = ["were in all tables"]
    conditions += [f"had {joined(wanted)}"] if wanted else []
    conditions += [f"had values of {joined(needed)}"] if needed else []
    sentences = [f"Of the {counts['read']:,} samples that were read, {counts['chosen']:,} {joined(conditions)}."]
    if counts["read"] == counts["chosen"]:
        sentences = [f"Expression was read for {counts['read']:,} samples."]
    reasons = [] if options.keep_outliers else ["gross outliers"]
    reasons += ["repeats of a patient"] if options.priors else []
    if reasons:
        sentences.append(f"A search for {joined(reasons)} removed {number(counts['chosen'] - counts['kept'])}.")
    return sentences


def _transform(noun: str, name: str, options: CohortOptions) -> str:
    if name == "none":
        return f"The {noun}s' values were used as given."
    what, scale, least = {
        "counts": ("counts", "log2(counts per million + 1)", options.min_count),
        "log": ("values", "log2(value + 1)", options.min_value),
    }[name]
    return (
        f"The {noun}s' {what} were transformed to {scale}, "
        f"keeping the {noun}s that reached {least:g} in at least {percent(options.min_share)} of the samples."
    )


def comparison(cohort: PreparedCohort, result: PermutationResult) -> str:
    """Which samples the test of edges compared, and how it took repeated patients and matched sets."""
    assert result.test is not None and cohort.groups is not None
    design = result.test.design
    outcome = cohort.groups[design.compared]
    sizes = "; ".join(f"{level}, n = {(outcome == level).sum():,}" for level in design.levels)
    how = f"by {outcome.name} ({sizes})" if sizes else f"along the ranks of {outcome.name}"
    sentences = [f"The test compared {len(outcome):,} samples {how}."]
    if design.blocks is not None and cohort.blocks is not None:
        blocks = cohort.blocks[design.compared]
        matched = blocks[outcome.groupby(blocks).transform("nunique") > 1]
        sets = counted(matched.nunique(), "matched set")
        sentences.append(f"Of these, {len(matched):,} were compared within {sets} (by {blocks.name}).")
        if len(matched) < len(blocks):
            sentences.append(f"The {len(blocks) - len(matched):,} without a match were compared with each other.")
    if idle := len(design.samples) - len(outcome):
        sentences.append(f"Another {idle:,} had no match to be compared with, and only helped to build the networks.")
    patients = patients_of(cohort.samples)[design.samples]
    if not patients.is_unique:
        sentences.append(f"The samples came from {counted(patients.nunique(), 'patient')}.")
        in_several = (cohort.groups[design.samples].groupby(patients).nunique() > 1).sum()
        if in_several and design.blocks is None:
            sentences.append(f"Of these, {in_several:,} had samples in several groups, which counted as independent.")
    if len(design.groups) < len(design.samples):
        sentences.append("A patient with several samples in one group counted once.")
    return " ".join(sentences)


def rewiring(cohort: PreparedCohort, result: PermutationResult) -> str:
    """The test of all edges."""
    test, about = result.test, result.edges.attrs
    assert test is not None and test.rewiring is not None
    thinning = "Counts were thinned to equal counting noise in all groups. " if test.rewiring.counts_known else ""
    tails = "" if test.rewiring.is_pearson else ", whose tails were corrected by permutation,"
    return (
        f"{comparison(cohort, result)} {thinning}Each gene's residuals were made normal"
        f"{' within groups' if test.design.levels else ''}, and the networks were built again. "
        f"All {about['n_tested']:,} edges were tested by a moderated {'t' if 't' in result.edges else 'F'} statistic"
        f"{tails} and called at a Benjamini-Hochberg FDR of {about['fdr']}."
    )


def permutations(result: PermutationResult) -> str:
    """The tests that rest on permuted labels."""
    assert result.test is not None
    design, of_edges = result.test.design, result.edges.attrs["n_permutations"]
    sentences = [f"Genes and the whole network were tested by {result.n_permutations:,} permutations of the residuals."]
    if (alike := len(matched_samples(design))) < len(design.samples):
        sentences.append(f"These used {alike:,} samples, so that the patients who changed places had equally many.")
    if of_edges:
        sentences.append(f"The edges' family-wise p-values came from {of_edges:,} permutations (max-t).")
    return " ".join(sentences)


def gene_sets(source: str) -> str:
    """Where the gene sets came from, as part of a sentence."""
    return f"the biological processes of the Gene Ontology (release {GO_RELEASE})" if source == "go" else "a GMT file"


def cox(hazards: pd.DataFrame, survival: pd.DataFrame, feature: str) -> str:
    """The Cox models that gave this table. `feature` says what one of them tests, as in "gene strength"."""
    about = hazards.attrs
    return (
        f"A Cox model related the normal scores of each {feature} ({about['n_tested']:,} in all) to survival "
        f"({joined(survival.attrs['columns'])}) in {about['n_samples']:,} samples with {about['n_events']:,} events. "
        f"The models adjusted for {joined(about['covariates']) or 'no covariates'}, and treated ties as Efron does. "
        "Their score tests were adjusted by Benjamini-Hochberg."
    )


def cerna(cohort: PreparedCohort, network: Network, inputs: Mapping[str, object]) -> str:
    """Steps A to D of SPONGE."""
    priors = CohortOptions.checked(inputs).priors
    pipeline, scope = network.pipeline, network.pipeline.scope
    pairs = "Pairs of genes"
    if scope.anchors is not None:
        others = "all other genes" if scope.among is None else counted(len(set(scope.among)), "chosen gene")
        pairs = f"Pairs between {counted(len(set(scope.anchors)), 'anchor')} and {others}"
    elif scope.among is not None:
        pairs = f"Pairs among {counted(len(set(scope.among)), 'chosen gene')}"
    elif scope.pairs is not None:
        pairs = "Pairs that were chosen beforehand"
    rule = {
        "calibrated": "They were tested in two stages (the genes' links to the miRNAs, and then mscor), "
        f"and called at an FDR of {pipeline.fdr}.",
        "sponge": f"They were ranked among {network.null.n_draws:,} null draws for each correlation and number of "
        f"miRNAs, and called at a nominal FDR of {pipeline.fdr} within each such cell, as SPONGE publishes it.",
    }[pipeline.method]
    return (
        f"SPONGE was run on {len(network.data.genes):,} samples. {adjustment(cohort)} {_regulators(network, priors)} "
        f"{pairs} that shared a regulator and had a correlation of at least {scope.min_cor} were scored by mscor"
        f"{', for each shared miRNA alone' if scope.each_mirna else ''} ({network.n_tested:,} in all). {rule}"
    )


def _regulators(network: Network, priors: list) -> str:
    step_a = network.pipeline.selection
    names = [_PRIORS.get(str(prior), "a table of targets") for prior in priors]
    pool = "all miRNAs" if network.pipeline.targets is None else f"its miRNAs in {joined(dict.fromkeys(names))}"
    varying = f"Genes and miRNAs with a variance below {step_a.min_variance} were left out. "
    coefficients = {-1: "negative coefficients", 0: "coefficients", 1: "positive coefficients"}[step_a.sign]
    regression = (
        f"A gene's regulators were chosen among {pool} by an elastic net with {step_a.folds}-fold cross-validation, "
        f"keeping the {coefficients}"
    )
    choice = {
        "prior": f"A gene's regulators were {pool}.",
        "elastic_net": f"{regression} whose size exceeded {abs(step_a.threshold or 0)}.",
        "f_test": f"{regression} that passed an F-test at an FDR of {step_a.f_test_fdr}.",
    }[step_a.method]
    return varying + choice if step_a.min_variance else choice
