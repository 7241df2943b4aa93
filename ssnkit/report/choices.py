"""Turn what a parameter file names (groups, covariates, genes) into the arguments of library calls."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from ssnkit import io
from ssnkit.columns import most_variable
from ssnkit.differential.design import is_trend
from ssnkit.errors import InputError, examples
from ssnkit.io.files import reading
from ssnkit.io.matching import patients_of
from ssnkit.io.tables import as_text
from ssnkit.report.inputs import Inputs


def outcome(samples: pd.DataFrame, group: str, contrast: list | None) -> tuple[pd.Series, list[str] | None]:
    """Return the outcome, and the groups to compare; None if it is continuous."""
    column = samples[group]
    if contrast is None and is_trend(column):
        return column, None
    column = as_text(column)
    return column, sorted(column.unique()) if contrast is None else io.match_labels(contrast, column)


def blocks_in_words(blocks: pd.Series | None) -> str:
    if blocks is None:
        return "none"
    return f"{blocks.name} ({blocks.nunique():,} blocks)"


def adjusted_for(parameters: Any, inputs: Inputs) -> list[str] | str:
    clusters = [] if inputs.hidden.clusters is None else ["the clusters of samples in clusters.csv"]
    return [*parameters.covariates, *clusters] or "nothing"


def survival(parameters: Any, samples: pd.DataFrame) -> pd.DataFrame | None:
    """Times and events, if the study asks for them. A patient with two samples would die twice."""
    if not (parameters.survival or parameters.survival_edges):
        return None
    table = io.survival(samples, parameters.survival_time, parameters.survival_event)
    if not patients_of(samples.loc[table.index]).is_unique or parameters.blocks:
        raise InputError(
            "Survival needs one sample for each patient, so no blocks, and no patient twice. "
            "Run it as a study of its own, with keep: {sample_type: tumour} or the like."
        )
    return table


def named(names: Iterable[str] | str, inputs: Inputs) -> list[str]:
    """Return the data's identifiers for genes that are given by identifier or by symbol, or listed in a file."""
    if isinstance(names, str):
        with reading(names) as file:
            names = [name for line in file.text.splitlines() if (name := line.strip(' \t,;"'))]
    names = list(names)
    found = io.match_genes(names, inputs.cohort.genes.columns) if names else {}
    if missing := [name for name in names if name not in found]:
        raise InputError(
            f"These genes were not measured, or were dropped as constant or barely expressed: {examples(missing)}. "
            f"The data have {examples(inputs.symbols)}."
        )
    return [found[name] for name in names]


def named_pairs(pairs: Iterable[tuple[str, str]], inputs: Inputs) -> list[tuple[str, str]]:
    ends = named((gene for pair in pairs for gene in pair), inputs)
    return list(zip(ends[::2], ends[1::2], strict=True))


def network_genes(parameters: Any, inputs: Inputs) -> pd.DataFrame:
    """The named or the most variable genes, and those that the study looks at closely."""
    genes = inputs.cohort.genes
    chosen = named(parameters.gene_list or (), inputs) or most_variable(genes, parameters.n_genes or genes.size).columns
    wanted = named([*parameters.focus, *(gene for pair in parameters.survival_edges for gene in pair)], inputs)
    return genes[list(dict.fromkeys([*chosen, *wanted]))]


def method_inputs(parameters: Any, inputs: Inputs, genes: pd.DataFrame, groups: pd.Series) -> dict[str, Any]:
    """What SSN, SWEET and PANDA need besides the genes."""
    if parameters.method == "sweet":
        return {"all_genes": inputs.all_genes}
    if parameters.method == "ssn":
        return {"reference": genes[groups.isin(io.match_labels([parameters.reference], groups))]}
    tables = {name: io.read_edges(path) for name in ("motif", "ppi") if (path := getattr(parameters, name))}
    if "motif" in tables:
        targets = tables["motif"].target
        tables["motif"]["target"] = targets.map(io.match_genes(targets.unique(), genes.columns)).fillna(targets)
    return tables


def gene_sets(source: str, genes: pd.Index) -> Mapping[str, list]:
    """Read gene sets, in the data's identifiers."""
    sets = io.go_processes() if source == "go" else io.read_gmt(source)
    members = sorted(set().union(*sets.values()))
    own = io.match_genes(members, genes)
    if not own and source != "go":
        raise InputError(f"No gene of {source} ({examples(members, 3)}) is among the network's ({examples(genes, 3)}).")
    return {name: found for name, listed in sets.items() if (found := [own[gene] for gene in listed if gene in own])}


def with_symbols(table: pd.DataFrame, symbols: pd.Series) -> pd.DataFrame:
    """Show symbols in place of identifiers, in the columns or the index that hold genes."""
    names = symbols.to_dict()
    shown = {
        end: table[end].map(lambda gene: names.get(gene, gene)) for end in ("gene", "gene_a", "gene_b") if end in table
    }
    return table.assign(**shown).rename(index=names if table.index.name == "gene" else {})
