import numpy as np
import pandas as pd
import pytest

from ssnkit import InputError, load_cohort
from ssnkit.cohort.validation import load_training_and_test
from ssnkit.io import scale_of


def tables(seed=0, n_samples=30, n_genes=4000, depth=0.4):
    """One experiment, as each kind of table."""
    rng = np.random.default_rng(seed)
    shape = (n_samples, n_genes)
    rates = np.exp(rng.normal(0, 2.2, n_genes).clip(max=6) + rng.normal(0, 0.6, shape))
    lengths = np.exp(rng.normal(0.7, 0.6, n_genes))
    shares = rates * lengths / (rates * lengths).sum(axis=1, keepdims=True)
    depths = np.exp(rng.normal(0, depth, (n_samples, 1)))
    counts = rng.poisson(2e7 * depths * shares) * rng.uniform(0.9, 1.1, shape)
    cpm = 1e6 * counts / counts.sum(axis=1, keepdims=True)
    fpkm = cpm / lengths
    kinds = {
        "counts": counts,
        "cpm": cpm,
        "fpkm": fpkm,
        "tpm": 1e6 * fpkm / fpkm.sum(axis=1, keepdims=True),
        "normalised": 1000 * counts / np.quantile(counts, 0.75, axis=1, keepdims=True),
        "array": 50 + 100 * rates,
    }
    names = [f"S{i}" for i in range(n_samples)], [f"G{i}" for i in range(n_genes)]
    return {kind: pd.DataFrame(values, *names) for kind, values in kinds.items()}


TABLES = tables()
COUNTS = TABLES["counts"]


@pytest.mark.parametrize("kind", ["cpm", "fpkm", "tpm", "normalised", "array"])
@pytest.mark.parametrize("n_genes", [4000, 500, 20])
def test_normalised_tables_are_linear_whole_or_in_part(kind, n_genes):
    assert scale_of(TABLES[kind].iloc[:, :n_genes]) == "linear"


def test_fractional_counts_are_told_by_their_sums():
    assert scale_of(COUNTS) == scale_of(COUNTS.iloc[:, :1000]) == "counts"
    assert scale_of(COUNTS.iloc[:, :6].round() + 0.001) == "counts"


def test_a_small_part_with_depth_is_not_guessed():
    with pytest.raises(InputError, match=r"sums per sample.*transform"):
        load_cohort(genes=COUNTS.loc[:, COUNTS.mean().between(50, 500)].iloc[:, :100])


def test_columns_and_features_that_are_not_used_have_no_say():
    logged = np.log2(TABLES["tpm"].iloc[:, :50] + 1)
    samples = pd.DataFrame({"arm": ["a", "b"] * 15}, logged.index)
    extra = pd.concat([logged, COUNTS.iloc[:1, :50].set_axis(["offset"])])
    assert load_cohort(genes=extra, samples=samples, group="arm").genes.max().max() == logged.max().max()
    probes = pd.DataFrame({"probe": logged.columns, "gene": logged.columns + "x"})
    assert load_cohort(genes=logged.assign(AFFX1=5000.5), gene_map=probes).genes.max().max() == logged.max().max()


@pytest.mark.parametrize("other", [np.log2(COUNTS + 1), TABLES["tpm"]])
def test_samples_on_two_scales_stop_unless_one_kind_is_kept(other):
    genes = pd.concat([COUNTS.round()[:15], other[15:]]).iloc[:, :300]
    samples = pd.DataFrame({"source": ["x"] * 15 + ["y"] * 15}, genes.index)
    with pytest.raises(InputError, match=r"not all on one scale.*transform"):
        load_cohort(genes=genes)
    kept = load_cohort(genes=genes, samples=samples, keep={"source": "y"})
    assert not kept.account.what.str.contains("library size").any()


def test_parts_of_one_file_get_one_transform():
    genes = tables(depth=0)["counts"].mul([1] * 15 + [0.5, 1, 2] * 5, axis=0)
    samples = pd.DataFrame({"part": ["x"] * 15 + ["y"] * 15, "arm": ["a", "b"] * 15}, genes.index)
    options = {"genes": genes, "samples": samples, "group": "arm"}
    for part in load_training_and_test(
        options | {"keep": {"part": "x"}}, options | {"keep": {"part": "y"}}, test_share=0.3
    ):
        assert part.account.what.str.contains("library size").any()


def test_whole_intensities_beyond_any_library_are_not_counts():
    assert scale_of((COUNTS * 1e4).round()) == "linear"
