import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ssnkit.errors import InputError
from ssnkit.io import collapse, impute, log_cpm, log_values, scale_of


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([0, 3, 4000], "counts"),
        ([0, 3, 12.75, 4000, np.nan], "counts"),
        ([0, 0, 0, 0.3, 912.5], "linear"),
        ([-2.5, 7.1, 15], "log"),
        ([-20.5, 900.1], None),
        ([0, 1, 2], None),
    ],
)
def test_scale(values, scale):
    assert scale_of(pd.DataFrame(values)) == scale


def test_library_size_counts_the_filtered_features_and_zero_stays_zero():
    with pytest.warns(UserWarning, match="1 feature: rare"):
        logged = log_cpm(pd.DataFrame({"a": [95, 0], "b": [0, 1991], "rare": [5, 9]}))
    assert_allclose(logged, np.log2([[950_001, 1], [1, 995_501]]))


def test_logs_refuse_what_has_none():
    assert_allclose(log_values(pd.DataFrame({"a": [0, 7.0]})), [[0], [3]])
    with pytest.raises(InputError, match=r"Negative.*a"):
        log_values(pd.DataFrame({"a": [-1, 7.0]}))
    with pytest.raises(InputError, match="no reads: s"):
        log_cpm(pd.DataFrame({"a": [0, 70]}, index=["s", "t"]))


@pytest.mark.parametrize(("rule", "merged"), [("mean", [3, 3]), ("sum", [6, 6]), ("highest", [5, 2])])
def test_collapse(rule, merged):
    table = collapse(pd.DataFrame([[1, 9, 5], [4, 8, 2]], columns=["b", "a", "b"]), rule)
    assert table.to_dict("list") == {"b": merged, "a": [9, 8]}


def test_impute():
    table = pd.DataFrame({"sparse": [1, 2, 9, -np.inf], "holed": [1, 2, np.nan, np.nan], "whole": [1, 2, 3, 4]})
    with pytest.warns(UserWarning, match="1 gap in sparse"), pytest.warns(UserWarning, match="1 feature: holed"):
        assert_array_equal(impute(table, max_share=0.25).T, [[1, 2, 9, 2], [1, 2, 3, 4]])
