"""No call's result depends on the order of the samples, however much of it is random."""

import numpy as np
import pandas as pd
import pytest

import ssnkit
from ssnkit import datasets, io, sponge
from ssnkit.cohort.validation import load_training_and_test

COHORT = datasets.simulate_rewiring(sizes=(36, 36), n_genes=24, shift=1)
GROUP = COHORT.samples.group
PLACE = GROUP.groupby(GROUP).cumcount()
SAMPLES = COHORT.samples.assign(
    pair=PLACE, patient=GROUP.astype(str) + (PLACE // 2).astype(str), dose=np.arange(72) * 7 % 11
)
COUNTS = pd.DataFrame(
    np.random.default_rng(0).poisson(20 * 2 ** (COHORT.genes - COHORT.genes.mean())), *COHORT.genes.axes
)
AB = {"contrast": ("A", "B")}
SETS = {"first": list(COHORT.genes.columns[:8]), "last": list(COHORT.genes.columns[-8:])}
MODULES = {"GENE01": ["GENE02", "GENE03", "GENE04"]}


def permuted(nets, outcome, **options):
    result = ssnkit.permutation_test(nets, outcome, n_permutations=19, **options)
    return [result.edges, result.genes, result.gene_sets(SETS), result.p_network]


def held_out(genes, samples):
    options = {"genes": genes, "samples": samples, "group": "group", "orientation": "samples_in_rows"}
    return [part.genes.sort_index() for part in load_training_and_test(options, None, test_share=0.3)]


CALLS = {
    "groups": lambda g, s: permuted(ssnkit.lioness(g), s.group, **AB, covariates=s.dose),
    "pairs": lambda g, s: permuted(ssnkit.lioness(g), s.group, **AB, blocks=s.pair),
    "patients": lambda g, s: permuted(ssnkit.lioness(g), s.group, **AB, blocks=s.patient),
    "trend": lambda g, s: permuted(ssnkit.lioness(g), s.dose),
    "limma": lambda g, s: permuted(ssnkit.lioness(g), s.group, **AB, method="limma"),
    "counts": lambda g, s: permuted(ssnkit.lioness(io.log_cpm(COUNTS.loc[g.index])), s.group, **AB),
    "ties": lambda g, s: permuted(ssnkit.lioness(g.round(1)), s.group, **AB),
    "tails": lambda g, s: [ssnkit.differential_edges(ssnkit.sweet(g), s.group, **AB)],
    "weights": lambda g, s: [
        ssnkit.rewiring_weights(ssnkit.lioness(g), s.group, **AB, pairs=[("GENE01", "GENE02")]).sort_index()
    ],
    "shuffled calls": lambda g, s: [
        ssnkit.shuffled_calls(ssnkit.lioness(g), s.group, **AB, min_difference=0.3, n_shuffles=5)
    ],
    "influence": lambda g, s: [ssnkit.sample_influence(ssnkit.lioness(g))],
    "components": lambda g, s: [
        ssnkit.principal_components(pd.concat([ssnkit.lioness(g).edges()] * 2, axis=1, ignore_index=True)).sort_index()
    ],
    "clusters": lambda g, s: [ssnkit.sample_clusters(g.add(3 * (s.group == "A"), axis=0).loc[g.index]).sort_index()],
    "cox": lambda g, s: [ssnkit.cox(g, io.survival(s))],
    "forest": lambda g, s: [sponge.classify(g, s.group, COHORT.genes + 0.3, MODULES)],
    "split": held_out,
}


def assert_same(first, second):
    for one, other in zip(first, second, strict=True):
        pd.testing.assert_frame_equal(*(pd.DataFrame([own] if np.isscalar(own) else own) for own in (one, other)))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_rewiring_calls(call):
    expected = call(COHORT.genes, SAMPLES)
    for seed in range(2):
        shuffled = COHORT.genes.sample(frac=1, random_state=seed), SAMPLES.sample(frac=1, random_state=seed + 9)
        assert_same(call(*shuffled), expected)


def test_cerna_reruns():
    cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(60)

    def reruns(genes):
        network = sponge.network(genes, cohort.mirnas, cohort.targets, n_draws=10_000, method="sponge", fdr=0.9)
        shuffled = sponge.shuffle_control(network, n_shuffles=3)
        assert shuffled.any()
        return [shuffled, sponge.stability(network, n_subsamples=3)]

    assert_same(reruns(cohort.genes.sample(frac=1, random_state=0)), reruns(cohort.genes))
