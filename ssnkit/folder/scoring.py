"""Score new samples by a finished study. Models are fitted again from its tables, so no pickle is ever opened."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from ssnkit import sponge
from ssnkit.cohort.later import load_later_genes
from ssnkit.errors import InputError, examples
from ssnkit.networks.newcomers import against_cohort
from ssnkit.notes import note, note_dropped

if TYPE_CHECKING:
    from ssnkit.folder.opening import Results


def score(results: "Results", options: Mapping[str, object]) -> pd.DataFrame:
    if "module_genes" in results.tables:
        return _subtypes(results, load_later_genes(results.cohort.genes, options))
    if "n_genes" not in results.parameters or results.parameters.get("method") == "panda":
        raise InputError(f"The study in {results.folder} has no co-expression networks or modules to score by.")
    genes = results.cohort.genes[results.tables["strength"].columns]
    new = load_later_genes(genes, options)
    note_dropped(results.cohort.symbols[genes.columns.drop(new.columns)], "gene", "The new samples lack them.")
    return against_cohort(new, genes, seed=results.parameters["seed"])


def _subtypes(results: "Results", new: pd.DataFrame) -> pd.DataFrame:
    cohort = results.cohort
    assert cohort.groups is not None
    members = results.tables["module_genes"]
    measured = members[members.gene.isin(new.columns)]
    absent = members.gene[~members.gene.isin(new.columns)].unique()
    if 2 * len(measured) < len(members):
        raise InputError(f"The new samples lack most of the modules' genes: {examples(cohort.symbols[absent])}.")
    if len(absent):
        note(f"The new samples lack {examples(cohort.symbols[absent])}.", "The modules were fitted again without them.")
    modules = measured.groupby("module", sort=False).gene.agg(list).to_dict()
    predicted = sponge.classify(cohort.genes, cohort.groups, new, modules, seed=results.parameters["seed"])
    return predicted.join(sponge.module_scores(new, modules, training=cohort.genes).add_prefix("module_"))
