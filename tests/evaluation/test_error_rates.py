"""Quick, seeded versions of the calibration study."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from scipy import stats

from ssnkit import datasets
from ssnkit.evaluation import (
    cerna_trials,
    edge_trials,
    method_trials,
    module_trials,
    nuisances,
    site_trials,
    trials,
    untidy_trials,
)

UNEQUAL = {"sizes": (60, 15), "shift": 2, "spread": 2, "module_cor": 0.5}


def measure(trial, scenarios, repeats, level=0.05):
    with ThreadPoolExecutor(1) as pool:
        table = trials.rates(trial, scenarios, repeats, least_full=repeats, executor=pool)
    return table.assign(holds=trials.holds(table, level)).set_index(["test", "scenario"]).sort_index()


def test_the_default_holds_where_the_published_test_fails():
    skewed = {"sizes": (300, 40), "distribution": "log-normal", "module_cor": 0.5}
    table = measure(edge_trials.edge_trial, {"plain": {}, "unequal": UNEQUAL, "skewed": skewed}, 40)
    assert table.holds["rewiring"].all() and table.power["rewiring"].min() >= 0.7
    assert table.error["limma", "unequal"] > 0.8 and table.error["pre-selection", "skewed"] > 0.8


def test_permutation_tests_hold_in_each_design():
    sizes = {"covariates": (40, 25), "pairs": (30, 30), "all": (35, 25, 15), "continuous": (50, 50)}
    scenarios = {design: {"design": design, "sizes": own, "n_permutations": 19} for design, own in sizes.items()}
    table = measure(edge_trials.design_trial, scenarios, 20)
    # Twenty repeats say little of one design, so each test's rate is also pooled over the eighty.
    assert table.error.max() <= stats.binom.isf(0.01 / len(table), 20, 0.05) / 20
    assert table.error.groupby("test").mean().max() <= 0.05 + 3 * np.sqrt(0.05 * 0.95 / 80)
    assert table.power["edges, FDR"].min() > 0.5


def test_every_level_holds_with_all_nuisances_in_each_design():
    scenarios = {
        f"{design}, {scale}": {
            "sources": ["independent", "modules"],
            "design": design,
            "nuisances": ["failed libraries", "covariates", "shift", scale],
        }
        for design in nuisances.DESIGNS
        for scale in ("skew", "counts")
    }
    table = measure(untidy_trials.untidy_trial, scenarios, 12)
    assert table.error.groupby("test").mean().max() <= 0.05 + 3 * np.sqrt(0.05 * 0.95 / 120)
    assert table.power["edges, FDR"].mean() > 0.5


def test_the_power_is_nearly_that_of_fishers_z():
    scenarios = {str(sizes): {"sizes": sizes, "effect": 5} for sizes in ((34, 19), (30, 30))}
    power = measure(edge_trials.power_trial, scenarios, 25).power.groupby("test").mean()
    assert power["rewiring"] > 0.88 * power["Fisher's z"]


def test_hidden_tissues_and_failed_libraries_do_no_harm_to_cerna_edges():
    scenarios = {"null": {"explained": 0, "tissues": True}, "true": {"explained": 0.5, "tissues": True, "n_failed": 2}}
    table = measure(untidy_trials.cerna_trial, scenarios, 6)
    assert table.error["as a study does"].max() < 0.05 and table.power["as a study does", "true"] > 0.9
    assert table.error["all samples, pooled", "null"] > 0.8 and table.power["all samples, pooled", "true"] < 0.3


def test_other_methods_hold_with_a_small_group():
    scenario = UNEQUAL | {"methods": ("bonobo", "mscor")}
    assert measure(method_trials.method_trial, {"hard": scenario}, 20).holds.all()


def test_the_calibrated_rule_holds_where_sponges_fails():
    scenarios = {
        "no regulation": {"n_samples": 20, "explained": 0, "module_share": 0.5},
        "heavy-tailed": {"n_samples": 200, "explained": 0.5, "distribution": "heavy-tailed"},
    }
    table = measure(cerna_trials.pipeline_trial, scenarios, 25)
    assert table.error[["calibrated", "replicated"]].max() <= 0.05 and not table.holds["published"].any()
    assert table.power["calibrated", "heavy-tailed"] > 0.7


def test_pooling_over_r2_and_the_cap_are_repaired():
    scenarios = {"strong": {"n_mirnas": 1, "r2": 0.8}, "many": {"n_mirnas": 32, "r2": None}}
    table = measure(cerna_trials.pair_trial, scenarios, 40, level=0.01)
    assert table.holds[["calibrated", "replicated", "interval misses"]].all() and not table.holds["published"].any()


def test_unregulated_anchors_do_not_hide_among_regulated_genes():
    scenarios = {name: {"n_anchors": 60, "regulated": name == "true"} for name in ("null", "true")}
    table = measure(cerna_trials.anchor_trial, scenarios, 15)
    assert table.holds.all() and table.power["calibrated", "true"] > 0.5


def test_targets_that_crowd_into_modules_make_no_mirna_active():
    scenarios = {"null": {"crowding": 4, "n_samples": 400}, "true": {"crowding": 4, "effect": 0.3}}
    table = measure(site_trials.activity_trial, scenarios, 30)
    assert table.holds.all() and table.power["active miRNAs", "true"] > 0.9


def test_modules_find_more_than_single_edges_and_hold_their_level():
    table = measure(module_trials.module_trial, {"plain": {"sizes": (30, 30)}}, 10)
    assert table.holds[["coupling", "cohesion"]].all()
    assert table.power["coupling", "plain"] >= 0.7 > 0.5 > table.power["single edges", "plain"]


def test_calls_are_compared_whichever_way_round():
    assert trials.recovered([("b", "a"), ("c", "d")], [("a", "b"), ("e", "f"), ("g", "h")]) == (0.5, 1 / 3)


def test_a_models_population_is_the_limit_of_its_cohorts():
    model = datasets.simulate_regulation(n_genes=12, n_mirnas=6, regulated=1, explained=0.6)
    cohort = model.cohort(50_000)
    assert (
        np.abs(pd.concat(model.population(), axis=1).corr() - cohort.genes.join(cohort.mirnas).corr()).max(axis=None)
        < 0.02
    )
    assert np.allclose((model.effects @ cohort.mirnas.T.to_numpy()).var(axis=1), 0.6, atol=0.02)
