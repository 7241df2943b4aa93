import tracemalloc

import pandas as pd
import pytest

import ssnkit
from ssnkit import memory

CONTRAST = ("a", "b")


@pytest.fixture
def cohort(random_table):
    genes = random_table(2000, 100)
    return genes, pd.Series(list(CONTRAST) * 1000, genes.index)


def test_a_result_keeps_few_copies_of_the_data(cohort):
    genes, groups = cohort
    ssnkit.permutation_test(ssnkit.lioness(genes[:40]), groups, contrast=CONTRAST, n_permutations=2)  # compiles
    tracemalloc.start()
    try:
        nets = ssnkit.lioness(genes)
        nets.strength()
        result = ssnkit.permutation_test(nets, groups, contrast=CONTRAST, n_permutations=2)
        kept = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert result.n_permutations == 2
    assert kept < 6 * genes.to_numpy().nbytes


def test_freeing_memory_changes_no_weight(cohort):
    nets = ssnkit.lioness(cohort[0])
    before = nets.random_edges(20)
    nets.forget()
    memory.give_back(memory.LARGE_TABLE)
    pd.testing.assert_frame_equal(nets.random_edges(20), before, check_exact=True)
