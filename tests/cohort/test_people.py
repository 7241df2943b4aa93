import re

import numpy as np
import pandas as pd
import pytest

from ssnkit import load_cohort
from ssnkit.report.privacy import Pseudonyms

NAMES = [f"Smith{i:02}" for i in range(12)]
GENES = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (12, 4)), NAMES, ["TP53", "MYC", "EGFR", "KRAS"])
SHEET = pd.DataFrame({"id": ["Smith Ada", *NAMES], "arm": ["a", *"ab" * 6], "age": range(40, 53)})
FAILED = GENES.T.assign(Smith01="failed", gene_name="x")
CASES = {
    "patients in columns": {"genes": GENES, "samples": SHEET.set_index("id").T},
    "several rows each": {"genes": GENES, "samples": pd.concat([SHEET.assign(id=SHEET.id.str.upper())] * 3)},
    "in one table of two": {"genes": [GENES[["TP53", "MYC"]][1:], GENES[["EGFR", "KRAS"]][:-1]]},
    "an empty row": {"genes": GENES.reindex([*NAMES, "Smith99"])},
    "a column of text": {"genes": FAILED},
}


@pytest.mark.parametrize("case", CASES)
def test_a_page_names_nobody_who_was_left_out_on_the_way(case):
    cohort = load_cohort(**CASES[case])
    pseudonyms = Pseudonyms()
    pseudonyms.add(cohort.genes.index, cohort.people)
    account = " ".join(cohort.account.what + " " + cohort.account.why)
    assert re.search("(?i)smith", account)
    assert not re.search("(?i)smith", pseudonyms.in_text(account))
    assert not {"gene_name", "arm", "a", "TP53"} & set(cohort.people)
