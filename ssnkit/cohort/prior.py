"""A cohort's prior: every source in the data's own identifiers, summed."""

import pandas as pd

from ssnkit.cohort.account import Account, name_of
from ssnkit.cohort.features import read_map
from ssnkit.cohort.options import SHIPPED_PRIORS, CohortOptions
from ssnkit.datasets import published
from ssnkit.datasets.cohort import Cohort
from ssnkit.errors import InputError, counted, examples
from ssnkit.io.identifiers import gene_kind, match_genes, without_version
from ssnkit.io.mirnas import find_species, mirna_key, read_families
from ssnkit.io.targets import read_targets
from ssnkit.notes import note


def summed_prior(
    options: CohortOptions, cohort: Cohort, gene_of: dict[str, str], account: Account
) -> pd.DataFrame | None:
    assert cohort.mirnas is not None
    genes, mirnas = cohort.genes.columns, cohort.mirnas.columns
    if name_of(options.priors[0]) == "none":
        with account.step("Prior"):
            note("Every miRNA is a candidate for every gene.", "targets is none.")
        return None
    with account.step("Prior"):
        aliases = _aliases(options, account)
    parts = []
    for source in options.priors:
        with account.step("Prior"):
            prior = _read(source, options, cohort, account)
        with account.step("Prior", name := name_of(source)):
            own_genes = _own_genes(prior["gene"].unique(), genes, gene_of)
            own_mirnas = _own_mirnas(prior["mirna"].unique(), mirnas, aliases, options.species)
            parts.append(_translated(name, prior, own_genes, own_mirnas, genes, mirnas))
    return pd.concat(parts).groupby(["gene", "mirna"], as_index=False)["score"].sum()


def _read(source: str | pd.DataFrame, options: CohortOptions, cohort: Cohort, account: Account) -> pd.DataFrame:
    name, genes = name_of(source), cohort.genes.columns
    if name == "simulated":
        if cohort.targets is None:
            raise InputError("Only the cohorts simulated_cerna and simulated_subtypes have a simulated prior.")
        return cohort.targets
    if name in SHIPPED_PRIORS:
        if options.species != "any" and find_species(options.species).name != "human":
            raise InputError(f"The shipped {name} is for humans. Give a file of {options.species} targets.")
        account.add_published(name)
        ensembl = sum(gene_kind(gene) == "ensembl" for gene in genes) > len(genes) / 2
        return published.targets(name, ids="ensembl" if ensembl else "symbol")
    reading = {"species", "families", "gene_column", "mirna_column", "score_column", "decimal"}
    prior = read_targets(source, **options.model_dump(include=reading))
    account.add_file(source)
    return prior


def _aliases(options: CohortOptions, account: Account) -> list[list[str]]:
    """Pairs of names for one miRNA."""
    pairs = []
    if options.families:
        members = read_families(options.families, species=options.species)
        pairs += members.loc[members["accession"] != "", ["mirna", "accession"]].to_numpy().tolist()
        account.add_file(options.families)
    if options.mirna_map is not None:
        pairs += read_map(options.mirna_map).to_numpy().tolist()
        account.add_file(options.mirna_map)
    return pairs


def _own_genes(names: pd.Index, genes: pd.Index, gene_of: dict[str, str]) -> pd.DataFrame:
    renamed = {name: gene_of.get(without_version(name), name) for name in names}
    found = match_genes(set(renamed.values()), genes)
    return pd.DataFrame([(name, found[new]) for name, new in renamed.items() if new in found], columns=["gene", "own"])


def _own_mirnas(names: pd.Index, mirnas: pd.Index, aliases: list[list[str]], species: str) -> pd.DataFrame:
    def keyed(labels: pd.Index, column: str) -> pd.DataFrame:
        return pd.DataFrame({column: list(labels), "key": [mirna_key(label, species) for label in labels]})

    theirs, ours = keyed(names, "mirna"), keyed(mirnas, "own")
    pairs = [[mirna_key(name, species) for name in pair] for pair in aliases]
    links = pd.DataFrame([*pairs, *(pair[::-1] for pair in pairs)], columns=["key", "alias"], dtype=ours["key"].dtype)
    respelt = ours[~ours["key"].isin(theirs["key"])].merge(links).drop(columns="key").rename(columns={"alias": "key"})
    return theirs.merge(pd.concat([ours, respelt]))[["mirna", "own"]].drop_duplicates()


def _translated(
    name: str, prior: pd.DataFrame, own_genes: pd.DataFrame, own_mirnas: pd.DataFrame, genes: pd.Index, mirnas: pd.Index
) -> pd.DataFrame:
    sides = (
        ("gene", "genes", own_genes, genes, "Check the species; probes and transcripts need a gene_map."),
        (
            "mirna",
            "miRNAs",
            own_mirnas,
            mirnas,
            "Mature names meet MIMAT accessions through families (TargetScan's miR_Family_Info.txt) or a mirna_map. "
            "Precursors, such as hsa-mir-21, match no mature name. Check the species too.",
        ),
    )
    pairs, remarks = prior, []
    for column, noun, own, data, advice in sides:
        both = f"it has {examples(prior[column].unique(), 3)}; the data have"
        if own.empty:
            raise InputError(f"None of its {noun} is in the data: {both} {examples(data, 3)}. {advice}")
        if own["own"].nunique() < len(data) / 4:
            absent = examples(data[~data.isin(own["own"])], 3)
            why = f"A small database may well. If it should have them: {advice}"
            remarks.append((f"{name} lists under a quarter of the {noun}. It lacks {absent}.", why))
        pairs = pairs.merge(own).drop(columns=column).rename(columns={"own": column})
    if pairs.empty:
        raise InputError("It lists some of the data's genes and some of its miRNAs, but no pair of them.")
    pairs = pairs.groupby(["gene", "mirna"], as_index=False)["score"].max()
    respelt = [f"{theirs} = {ours}" for own in (own_genes, own_mirnas) for theirs, ours in own.to_numpy()[:1]]
    respelt = [pair for pair in respelt if len(set(pair.split(" = "))) > 1]
    note(
        f"{name}: {len(pairs):,} of {counted(len(prior), 'pair')} are in the data. They cover "
        f"{pairs['gene'].nunique():,} of {counted(len(genes), 'gene')} and "
        f"{pairs['mirna'].nunique():,} of {counted(len(mirnas), 'miRNA')}.",
        f"Names were translated, as in {' and '.join(respelt)}." if respelt else "",
    )
    for remark in remarks:
        note(*remark)
    return pairs
