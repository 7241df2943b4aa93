"""The simulated cohorts that studies can name."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ssnkit.datasets.coexpression import simulate_rewiring
from ssnkit.datasets.cohort import Cohort
from ssnkit.datasets.regulation import simulate_regulation


def simulated_rewiring() -> Cohort:
    """Return a ready-made cohort of two groups whose networks differ.

    Groups of 60 and 40 have 20 rewired edges, half of them at one hub; means and spreads differ as well.

    Returns
    -------
    Cohort
        `.genes` has 250 genes, `.samples["group"]` is "A" or "B", and `.truth` lists the rewired edges.

    Examples
    --------
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulated_rewiring()
    >>> cohort.genes.shape, len(cohort.truth)
    ((100, 250), 20)
    """
    return simulate_rewiring(sizes=(60, 40), n_genes=250, hub_size=10, cor=0.55, module_cor=0.4, shift=0.7, spread=1.3)


def simulated_cerna() -> Cohort:
    """Return a ready-made cohort of genes and miRNAs with known ceRNA pairs.

    Returns
    -------
    Cohort
        300 samples of 200 `.genes` and 60 `.mirnas`, with the prior in `.targets`. The planted edges, `.truth`, are the
        pairs that share a true regulator. `.samples["batch"]` has no effect on anything.

    Examples
    --------
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulated_cerna()
    >>> cohort.genes.shape, cohort.mirnas.shape
    ((300, 200), (300, 60))
    """
    model = simulate_regulation(n_regulators=1.3, regulated=0.4, explained=0.45)
    cohort = model.cohort(300)
    batches = pd.DataFrame({"batch": np.resize(["first", "second"], 300)}, index=cohort.genes.index)
    return replace(cohort, samples=batches, truth=model.cerna_pairs())


def simulated_subtypes() -> Cohort:
    """Return a ready-made cohort of three subtypes whose miRNAs and ceRNA networks differ.

    Each subtype has 120 samples, and its own shift in one miRNA and its targets. In subtype C one more miRNA is nearly
    constant, so its targets no longer move together: the planted edges.

    Returns
    -------
    Cohort
        240 `.genes`, 12 `.mirnas`, the prior in `.targets`, `.samples["subtype"]`, and the planted edges in `.truth`.

    Examples
    --------
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulated_subtypes()
    >>> cohort.genes.shape, sorted(set(cohort.samples.subtype))
    ((360, 240), ['A', 'B', 'C'])
    """
    model = simulate_regulation(n_genes=240, n_mirnas=12, n_candidates=4, n_regulators=1, regulated=0.8, explained=0.6)
    cohort = model.cohort(360)
    subtype = np.resize(["A", "B", "C"], 360)
    assert cohort.mirnas is not None
    *shifted, silent = np.argsort(-(model.effects != 0).sum(axis=0), kind="stable")[:4]
    change = np.zeros(cohort.mirnas.shape)
    change[:, shifted] = np.where(subtype[:, None] == np.array(["A", "B", "C"]), 2.0, 0.0)
    change[:, silent] = np.where(subtype == "C", -0.9 * cohort.mirnas.iloc[:, silent], 0.0)
    pairs = model.cerna_pairs()
    lost = cohort.genes.columns[model.effects.toarray()[:, silent] != 0]
    return replace(
        cohort,
        genes=cohort.genes + change @ model.effects.T,
        mirnas=cohort.mirnas + change,
        samples=pd.DataFrame({"subtype": subtype}, index=cohort.genes.index),
        truth=pairs[pairs.gene_a.isin(lost)].reset_index(drop=True),
    )
