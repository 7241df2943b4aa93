import numpy as np
import pytest
from scipy import stats

from ssnkit.enrichment import enrichment
from ssnkit.errors import InputError

UNIVERSE = [f"g{i}" for i in range(500)]


def test_against_fishers_test():
    rng = np.random.default_rng(0)
    genes = set(UNIVERSE[:60])
    sets = {f"set{size}": [*rng.choice(UNIVERSE[:200], size, replace=False), "alien"] for size in (4, 5, 30, 90, 91)}
    table = enrichment(genes, UNIVERSE, sets, max_size=90)
    assert set(table["set"]) == {"set5", "set30", "set90"}
    assert table["p_value"].is_monotonic_increasing
    assert table["p_adj"].tolist() == pytest.approx(stats.false_discovery_control(table["p_value"]))
    for row in table.itertuples():
        hits = genes & set(sets[row.set])
        counts = [[len(hits), 60 - len(hits)], [row.size - len(hits), 440 - row.size + len(hits)]]
        assert row.p_value == pytest.approx(stats.fisher_exact(counts, alternative="greater").pvalue)
        assert row.genes == ", ".join(sorted(hits))


def test_odds_ratio_is_rs():
    # fisher.test(matrix(c(6, 13, 39, 442), 2), alternative = "greater")
    row = enrichment(UNIVERSE[:19], UNIVERSE, {"a": UNIVERSE[13:58]}).iloc[0]
    assert (round(row.odds_ratio, 2), round(row.p_value, 4)) == (5.20, 0.0042)


def test_names_that_do_not_meet():
    with pytest.raises(InputError, match="TP53 against g0"):
        enrichment(["TP53"], UNIVERSE, {})
    with pytest.warns(UserWarning, match="TP53.*g0"):
        assert enrichment(["g1"], UNIVERSE, {"a": ["TP53"]}).empty
    assert enrichment([], UNIVERSE, {"a": UNIVERSE[:9]})["p_value"].tolist() == [1]
