"""A cohort's prior: every source in the data's own identifiers, summed."""

import pandas as pd

from ssnkit.cohort.account import Account, name_of
from ssnkit.cohort.aliases import Aliases
from ssnkit.cohort.options import SHIPPED_PRIORS, CohortOptions
from ssnkit.datasets import published
from ssnkit.datasets.cohort import Cohort
from ssnkit.datasets.download import DataUnavailable
from ssnkit.errors import InputError, counted, examples
from ssnkit.io.identifiers import MIRNA, gene_parts, match_genes, without_version
from ssnkit.io.mirnas import ACCESSION, find_species, merged_names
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
    aliases = Aliases(options, account)
    parts = []
    for source in options.priors:
        with account.step("Prior"):
            if (name := name_of(source)) in SHIPPED_PRIORS:
                prior, own_genes = _shipped(name, genes, options.species)
                account.add_published(name)
            else:
                prior = _read(source, options, cohort, aliases)
                own_genes = _own_genes(prior["gene"].unique(), genes, gene_of)
        with account.step("Prior", name):
            own_mirnas = _own_mirnas(prior["mirna"].unique(), mirnas, aliases)
            parts.append(_translated(name, prior, own_genes, own_mirnas, genes, mirnas))
    return pd.concat(parts).groupby(["gene", "mirna"], as_index=False)["score"].sum()


def mirna_names(mirnas: pd.Index, options: CohortOptions, account: Account) -> pd.Series:
    """Return a unique name to show for each miRNA: its mature name, or its own label where none is known."""
    aliases = Aliases(options, account)

    def mature(label: str, others: dict[str, list[str]]) -> str:
        names = [label, *others.get(aliases.key(label), [])]
        return next((name for name in names if MIRNA.match(name) and not name.startswith("MIMAT")), label)

    with account.step("miRNAs"):
        names = [mature(label, aliases.mapped) for label in mirnas]
        if options.families or any(map(ACCESSION.fullmatch, names)):
            try:
                listed = aliases.listed
            except InputError as error:
                if options.families:
                    raise
                note("miRNAs are shown by their accessions.", _no_table(error))
            else:
                names = [mature(name, listed) for name in names]
    shown = pd.Series(names, index=mirnas, name="name")
    shared = shown.duplicated(keep=False) & (shown != shown.index)
    return shown.mask(shared, shown + " (" + shown.index + ")")


def _shipped(name: str, genes: pd.Index, species: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the pairs, and the data's gene for their names. Each gene takes its sites from one table of the two."""
    if species != "any" and find_species(species).name != "human":
        raise InputError(f"The shipped {name} is for humans. Give a file of {species} targets.")
    tables = published.target_tables(name, ["symbol", "ensembl"])
    by_symbol, by_identifier = (_own_genes(table["gene"].unique(), genes, {}) for table in tables)
    # The prior's symbols are old, so an identifier is the better guide, unless a symbol is all that the gene has.
    identified = [gene for gene in genes if set(gene_parts(gene)) != {"symbol"}]
    by_symbol = by_symbol[~by_symbol["own"].isin(set(by_identifier["own"]) & set(identified))]
    by_identifier = by_identifier[~by_identifier["own"].isin(by_symbol["own"])]
    own = pd.concat([by_symbol, by_identifier])
    main, other = tables[::-1] if len(identified) > len(genes) / 2 else tables
    return pd.concat([main, other[other["gene"].isin(own["gene"])]]), own


def _read(source: str | pd.DataFrame, options: CohortOptions, cohort: Cohort, aliases: Aliases) -> pd.DataFrame:
    if name_of(source) == "simulated":
        if cohort.targets is None:
            raise InputError("Only the cohorts simulated_cerna and simulated_subtypes have a simulated prior.")
        return cohort.targets
    reading = {"species", "gene_column", "mirna_column", "score_column", "decimal"}
    prior = read_targets(source, families=aliases.family_file, **options.model_dump(include=reading))
    aliases.account.add_file(source)
    return prior


def _own_genes(names: pd.Index, genes: pd.Index, gene_of: dict[str, str]) -> pd.DataFrame:
    renamed = {name: gene_of.get(without_version(name), name) for name in names}
    found = match_genes(set(renamed.values()), genes)
    return pd.DataFrame([(name, found[new]) for name, new in renamed.items() if new in found], columns=["gene", "own"])


def _own_mirnas(names: pd.Index, mirnas: pd.Index, aliases: Aliases) -> pd.DataFrame:
    theirs = pd.DataFrame({"mirna": list(names), "key": [aliases.key(name) for name in names]})
    wanted = set(theirs["key"])

    def others(labels: list[str], table: dict[str, list[str]]) -> list[str]:
        return [other for label in labels for other in table.get(aliases.key(label), [])]

    def meet(spellings: dict[str, list[str]]) -> pd.DataFrame:
        ours = [(own, aliases.key(label)) for own, labels in spellings.items() for label in labels]
        return theirs.merge(pd.DataFrame(ours, columns=["own", "key"]))[["mirna", "own"]].drop_duplicates()

    spellings = {own: [own, *merged_names(own)] for own in mirnas}
    for labels in spellings.values():
        labels += others([label for label in labels if aliases.key(label) not in wanted], aliases.mapped)
    kinds = _kinds(list(names))
    # Only the family table joins a name to an accession, so it is of no use unless the two sides differ in that.
    if aliases.options.families or any(kinds - own for own in map(_kinds, spellings.values()) if own):
        try:
            listed = aliases.listed
        except InputError as error:
            if aliases.options.families or meet(spellings).empty:
                raise type(error)(f"Mature names meet accessions through families or a mirna_map. {error}") from None
            note("Mature names and accessions were not translated into each other.", _no_table(error))
        else:
            spellings = {own: labels + others(labels, listed) for own, labels in spellings.items()}
    return meet(spellings)


def _kinds(names: list[str]) -> set[str]:
    known = [name for name in names if MIRNA.match(name)]
    return {"accession" if ACCESSION.fullmatch(name) else "name" for name in known}


def _no_table(error: InputError) -> str:
    """Say why, without the error's own words: they name folders of this computer, and reports are shared."""
    cause = "could not be downloaded" if isinstance(error, DataUnavailable) else "does not have this species"
    return f"TargetScan's miR_Family_Info.txt {cause}. Give your own as families, or give a mirna_map."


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
            "Precursors, such as hsa-mir-21, match no mature name. Names and accessions that TargetScan's table of "
            "families lacks need a mirna_map. Check the species too.",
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
