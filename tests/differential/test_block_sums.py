"""The blocks' matrix products against the weights themselves."""

import numpy as np
import pandas as pd
import pytest

import ssnkit
from ssnkit import datasets
from ssnkit.differential.block_sums import block_sums
from ssnkit.differential.design import make_design
from ssnkit.differential.rewiring import Rewiring
from ssnkit.networks.base import table_moments

ROWS = np.arange(72)
GROUPS = np.array(list("AB"))[ROWS % 2]
DESIGNS = {
    "pairs": (GROUPS, ROWS // 2),
    "some pairs": (GROUPS, np.where(ROWS < 50, ROWS // 2, ROWS)),
    "few pairs": (GROUPS, np.where(ROWS < 14, ROWS // 2, ROWS)),
    "three alone": (GROUPS, np.where((ROWS < 68) | (ROWS == 71), ROWS // 2, ROWS)),
    "triplets": (np.array(list("ABC"))[ROWS % 3], ROWS // 3),
    "three groups in pairs": (np.array(list("ABC"))[ROWS % 3], ROWS // 2),
    "batches": (GROUPS, ROWS // 24),
    "many batches": (GROUPS, ROWS // 6),
    "a trend in pairs": (np.sin(ROWS), ROWS // 2),
}


@pytest.mark.parametrize(("outcome", "blocks"), DESIGNS.values(), ids=DESIGNS)
@pytest.mark.parametrize("adjusted", [False, True])
def test_moments_equal_those_of_the_weights(outcome, blocks, adjusted):
    genes = datasets.simulate_rewiring(sizes=(36, 36), n_genes=270, module_cor=0.6).genes
    design = make_design(
        genes.index,
        pd.Series(outcome, genes.index),
        contrast=sorted(set(outcome)) if outcome.dtype.kind == "U" else None,
        covariates=pd.Series(np.cos(ROWS**2), genes.index, name="age") if adjusted else None,
        blocks=pd.Series(blocks, genes.index),
        ranked=True,
    )
    rewiring = Rewiring(ssnkit.lioness(genes).recipe, design, 0)
    for order in None, design.shuffle(np.random.default_rng(0)):
        data = rewiring.data(order)
        assert block_sums(design.blocks, data.nets.members) is not None
        for tile in data.nets.layout.tiles:
            naive = table_moments(data.nets.weights(*tile.pairs()), design.basis, design.blocks)
            for found, expected in zip(data.moments(tile), naive, strict=True):
                np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("adjusted", [False, True])
@pytest.mark.parametrize("bipartite", [False, True])
def test_moments_of_patients_equal_those_of_their_weights(adjusted, bipartite):
    cohort = datasets.simulate_rewiring(sizes=(36, 36), n_genes=270, module_cor=0.6)
    genes, groups = cohort.genes, cohort.samples.group
    patients = groups.astype(str) + np.random.default_rng(0).integers(14, size=72).astype(str)
    age = pd.Series(np.cos(ROWS**2), genes.index, name="age") if adjusted else None
    design = make_design(genes.index, groups, contrast=("A", "B"), covariates=age, blocks=patients, ranked=True)
    nets = ssnkit.lioness(genes.iloc[:, 5:], regulators=genes.iloc[:, :5]) if bipartite else ssnkit.lioness(genes)
    data = Rewiring(nets.recipe, design, 0).data()
    for tile in data.nets.layout.tiles:
        assert all(part.suits_products(tile, design.basis, None) for part in data.nets.parts)
        naive = table_moments(data.nets.weights(*tile.pairs()), design.basis, None)
        for found, expected in zip(data.moments(tile), naive, strict=True):
            np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)
