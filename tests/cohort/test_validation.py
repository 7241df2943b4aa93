from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ssnkit import InputError, datasets, load_cohort
from ssnkit.cohort import load_second_cohort, load_training_and_test
from ssnkit.cohort.later import load_later_genes
from ssnkit.cohort.validation import comparable

SUBTYPES = {"cohort": "simulated_subtypes", "targets": "simulated", "group": "subtype"}


def test_a_second_cohort_must_be_new():
    with pytest.raises(InputError, match=r"must be new.*S001"):
        load_second_cohort(load_cohort(**SUBTYPES), SUBTYPES)


def test_a_second_cohort_takes_the_firsts_identifiers():
    cohort = datasets.simulated_cerna()
    genes, mirnas = cohort.genes.iloc[:60, :3], cohort.mirnas.iloc[:60, :2]
    ours = {"genes": genes[:30].set_axis(["TP53", "PTEN", "MYC"], axis=1), "targets": "none"}
    first = load_cohort(**ours, mirnas=mirnas[:30].set_axis(["hsa-miR-21-5p", "hsa-let-7b-5p"], axis=1))
    theirs = {"mirnas": mirnas[30:].set_axis(["hsa.let.7b.5p", "miR-21-5p"], axis=1), "targets": "none"}
    ensembl = genes[30:].set_axis(["ENSG00000171862.11", "ENSG00000141510.17", "ENSG00000146648.1"], axis=1)
    second = load_second_cohort(first, theirs | {"genes": ensembl})
    assert list(second.genes) == list(second.symbols.index) == ["PTEN", "TP53", "ENSG00000146648"]
    assert list(second.mirnas) == ["hsa-let-7b-5p", "hsa-miR-21-5p"]
    assert second.account.what.str.contains("Gave 2 genes the first cohort's names").any()
    with pytest.raises(InputError, match="are not the first's"):
        load_second_cohort(first, theirs | {"genes": genes[30:]})


@pytest.mark.parametrize("n_later", [1, 2])
def test_later_counts_keep_the_genes_that_do_not_vary_among_them(n_later):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(rng.uniform(20, 200, 200), (30, 200))).add_prefix("G").rename("S{}".format)
    first = load_cohort(genes=counts).genes
    later = load_later_genes(first, {"genes": counts[:n_later]})
    pd.testing.assert_frame_equal(later, first[:n_later], check_names=False)


def test_held_out_samples_do_not_reach_the_training_values():
    cohort = datasets.simulated_subtypes()
    genes = cohort.genes + 8
    genes.iloc[:20, 0], cohort.samples.iloc[:4] = None, "rare"
    options = {"genes": genes, "mirnas": cohort.mirnas, "samples": cohort.samples, "targets": "none", "impute": 0.2}
    contrast = ["A", "B", "C", "rare"]
    training, test = load_training_and_test(options | {"group": "subtype", "contrast": contrast}, None, test_share=0.3)
    assert sorted([*training.genes.index, *test.genes.index]) == list(genes.index)
    assert training.genes.iloc[0, 0] == pytest.approx(genes.loc[training.genes.index].iloc[:, 0].median())
    parts = load_training_and_test(options | {"group": "subtype"}, None, test_share=0.3)
    assert sum(len(part.genes) for part in parts) == 356
    assert "Left out 1 group: rare." in set(parts[0].account.what)


def test_a_second_cohort_is_centred_only_if_the_first_came_so():
    cohort = load_cohort(**SUBTYPES)
    raw, centred = (replace(cohort, genes=genes) for genes in (cohort.genes + 8, cohort.genes - cohort.genes.mean()))
    assert comparable(raw, raw, None)[1].genes.equals(raw.genes)
    training, test = comparable(centred, raw, None)
    pd.testing.assert_frame_equal(test.genes, centred.genes)
    assert training.account.what.iloc[-1] == "Centred the new samples on the training cohort's means."
