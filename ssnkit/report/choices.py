"""Turn what a parameter file names (groups, covariates, genes) into the arguments of library calls."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from ssnkit import io
from ssnkit.columns import most_variable
from ssnkit.covariates import is_continuous
from ssnkit.differential.design import MOST_GROUPS
from ssnkit.errors import InputError, examples, warn
from ssnkit.io.files import reading
from ssnkit.report.inputs import Inputs

MOST_CODES = 12


def outcome(samples: pd.DataFrame, group: str, contrast: list | None) -> tuple[pd.Series, list[str] | None]:
    """Return the outcome, and the groups to compare; None if it is continuous."""
    column = samples[group]
    if contrast is None and is_continuous(column) and column.nunique() > MOST_GROUPS:
        return column, None
    column = column.map("{:g}".format) if is_continuous(column) else column.astype(str)
    return column, sorted(column.unique()) if contrast is None else io.match_labels(contrast, column)


def blocks_in_words(blocks: pd.Series | None) -> str:
    if blocks is None:
        return "none"
    sizes = blocks.value_counts()
    alone = f"; the {sum(sizes == 1)} unmatched samples add little" * any(sizes == 1)
    return f"{sum(sizes > 1)} matched sets by {blocks.name}{alone}"


def covariates(samples: pd.DataFrame, names: list[str]) -> pd.DataFrame | None:
    """A few whole numbers may be codes, as of batches. Taking them as categories is right either way."""
    if not names:
        return None
    table = samples[names]
    codes = [n for n, c in table.items() if is_continuous(c) and 2 < c.nunique() <= MOST_CODES and (c % 1 == 0).all()]
    if codes:
        warn(f"Adjusted for as categories, since they hold only a few whole numbers: {examples(codes)}.")
    return table.astype(dict.fromkeys(codes, str))


def survival(parameters: Any, samples: pd.DataFrame) -> pd.DataFrame | None:
    """Times and events, if the study asks for them. A patient with two samples would die twice."""
    if not (parameters.survival or parameters.survival_edges):
        return None
    table = io.survival(samples, parameters.survival_time, parameters.survival_event)
    patients = table.index.map(lambda name: name[:12] if io.sample_type(name) else name)
    if patients.has_duplicates or parameters.blocks:
        raise InputError(
            "Survival needs one sample for each patient, so no blocks, and no TCGA patient twice. "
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
    """What SSN and PANDA need besides the genes."""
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
