import pandas as pd
import pytest

from ssnkit.report.privacy import Pseudonyms


@pytest.mark.parametrize(
    ("samples", "others", "text", "shown"),
    [
        (["K01", "K010"], [], "K010, K01 and XK01.", "sample #2, sample #1 and XK01."),
        (["K01"], [], "bam/K01.sorted.bam = K01", "bam/sample #1.sorted.bam = sample #1"),
        (
            ["3", "7"],
            ["12"],
            "Left out 3 samples: 7, 12 and 3 more.",
            "Left out 3 samples: sample #2, [hidden] and 3 more.",
        ),
        (["12345"], [], "12345 has p = 0.12345", "sample #1 has p = 0.12345"),
        (["A"], ["Zoë O'Neil (2)"], "A name: Zoë O'Neil (2), A.", "A name: [hidden], sample #1."),
        (["TCGA-AA-0001-01A"], [], "TCGA-AA-0001-01A = TCGA.AA.0001.01.", "sample #1 = [hidden]."),
        ([], [], "TCGA-AA-0001", "TCGA-AA-0001"),
    ],
)
def test_names_leave_a_sentence_and_all_else_stays(samples, others, text, shown):
    pseudonyms = Pseudonyms()
    pseudonyms.add(samples, others)
    assert pseudonyms.in_text(text) == shown


def test_a_second_cohort_continues_the_numbers_and_tables_are_covered():
    pseudonyms = Pseudonyms()
    pseudonyms.add(["1", "K02"], ["K03"])
    pseudonyms.add(["K03"], ["1"])
    assert pseudonyms.numbers().to_dict() == {"1": "sample #1", "K02": "sample #2", "K03": "sample #3"}
    table = pd.DataFrame({"top_sample": ["1", None], "stage": ["1", "K03"], "K02": [1, 2]})
    shown = pseudonyms.in_table(table).fillna("")
    assert shown.to_dict("list") == {"top_sample": ["sample #1", ""], "stage": ["1", "sample #3"], "sample #2": [1, 2]}
