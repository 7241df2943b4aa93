from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssnkit.report import phrases
from ssnkit.report.provenance import without_folders
from ssnkit.report.text import markdown, readable


def test_formulas_become_mathml_and_their_text_stays_text():
    assert "<mfrac>" in markdown(r"$\frac{a}{b}$")
    assert "<i>" not in markdown(r"$\text{<i>}$")


@pytest.mark.parametrize(
    ("value", "column", "text"),
    [
        (0.123456, "", "0.123"),
        (0.00123, "effect", "0.00123"),
        (0.00123, "p_adj", "1.23e-3"),
        (1e-100, "p_value", "1e-100"),
        (1e10, "", "1e10"),
        (-0.0, "", "0"),
        (999.7, "", "1,000"),
        (np.int64(124750), "", "124,750"),
        (np.True_, "", "yes"),
        (np.nan, "", "–"),
        (np.inf, "", "inf"),
        (["a", 0.5], "", "a, 0.5"),
    ],
)
def test_numbers_for_reading(value, column, text):
    assert readable(value, column=column) == text


def test_folders_are_cut_and_other_slashes_are_not():
    file = str(Path("/my cohort/raw data/x.csv").absolute())
    assert without_folders(f"Read {file} and '/a/b/y.csv'.", [file]) == "Read x.csv and 'y.csv'."
    unchanged = "miR-15/16/195, log2(x / 2), data/x.csv, https://example.org/a/b"
    assert without_folders(unchanged) == unchanged


def test_edges_that_a_second_cohort_lacks_are_counted():
    again = pd.DataFrame({"mscor": [0.2, -0.1], "p_adj": [0.01, 0.9]})
    assert phrases.replication(again, 2).endswith("1 is replicated at FDR 0.05.")
    assert phrases.replication(again, 5).endswith("It lacks a gene or a miRNA of 3 edges.")
    assert phrases.replication(again.head(0), 1).startswith("The second cohort can test no edge.")
