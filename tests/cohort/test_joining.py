import numpy as np
import pandas as pd
import pytest

from ssnkit import InputError, load_cohort


@pytest.fixture
def counts():
    values = np.random.default_rng(0).poisson(300, (12, 20))
    return pd.DataFrame(values).rename(index="S{}".format, columns="G{}".format)


def test_tables_are_joined_by_sample_before_library_sizes_are_taken(counts, tmp_path):
    counts.iloc[::-1, 5:].T.rename(columns=str.lower).to_csv(tmp_path / "mrnas.csv")
    joined = load_cohort(genes=[counts.iloc[:, :8], tmp_path / "mrnas.csv"])
    pd.testing.assert_frame_equal(joined.genes, load_cohort(genes=counts).genes)
    assert list(joined.files) == [str(tmp_path / "mrnas.csv")]


def test_samples_that_one_table_lacks_are_named(counts):
    cohort = load_cohort(genes=[counts.iloc[:, :8], counts.iloc[1:, 8:]])
    assert len(cohort.genes) == 11 and "Left out 1 sample: S0." in list(cohort.account.what)


@pytest.mark.parametrize("transform", ["auto", "counts"])
def test_counts_and_logarithms_are_not_joined(counts, transform):
    with pytest.raises(InputError, match="table 1 holds counts; table 2 holds logarithms"):
        load_cohort(genes=[counts.iloc[:, :8], np.log2(counts.iloc[:, 8:])], transform=transform)


def test_lists_that_cannot_be_joined(counts):
    with pytest.raises(InputError, match="different genes of the same samples"):
        load_cohort(genes=[counts.iloc[:6], counts.iloc[6:]], orientation="samples_in_rows")
    with pytest.raises(InputError, match="more than once: G0"):
        load_cohort(genes=[counts, counts[["G0"]] + 1])
    with pytest.raises(InputError, match="Give genes"):
        load_cohort(genes=[])
