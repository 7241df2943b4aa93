"""Score new samples by a finished study. Models are fitted again from its tables, so no pickle is ever opened."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from ssnkit import sponge
from ssnkit.cohort.later import load_later_genes
from ssnkit.errors import InputError, examples
from ssnkit.notes import note

if TYPE_CHECKING:
    from ssnkit.folder.opening import Results


def score(results: "Results", options: Mapping[str, object]) -> pd.DataFrame:
    cohort = results.cohort
    if "module_genes" not in results.tables or cohort.groups is None:
        raise InputError(f"The study in {results.folder} has no modules to score new samples by.")
    new = load_later_genes(cohort.genes, options)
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
