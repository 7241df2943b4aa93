"""The methods paragraph says what ran."""

import re

import numpy as np
import pandas as pd
import pytest

import ssnkit
from ssnkit import datasets, shipped, sponge
from ssnkit.report import citations, methods, phrases

pytestmark = pytest.mark.filterwarnings("ignore::ssnkit.notes.InputNote")


def described(groups, **columns):
    genes = datasets.simulate_rewiring(sizes=(len(groups),), n_genes=12, n_pairs=0).genes
    samples = pd.DataFrame({"kind": groups, **columns}, genes.index)
    options = {"blocks": "patient"} if columns else {}
    cohort = ssnkit.load_cohort(genes=genes, samples=samples, group="kind", contrast=["tumour", "normal"], **options)
    result = ssnkit.permutation_test(ssnkit.lioness(cohort.genes), cohort.groups, **cohort.design, n_permutations=0)
    return f"{methods.comparison(cohort, result)} {phrases.few_samples(result.test.design.smallest_group)}"


def test_samples_outside_the_contrast_are_not_counted():
    assert described(["tumour"] * 9 + ["normal"] * 8 + ["other"] * 20) == (
        "The test compared 17 samples by kind (tumour, n = 9; normal, n = 8). "
        "With 8 independent samples in the smallest group, a modest change is easily missed."
    )


def test_nine_pairs_among_many_tumours_are_nine_pairs():
    text = described(["tumour"] * 124 + ["normal"] * 9, patient=[f"P{i}" for i in (*range(124), *range(9))])
    assert (
        "compared 18 samples by kind (tumour, n = 9; normal, n = 9)" in text
        and "within 9 matched sets (by patient)" in text
    )
    assert "Another 115 had no match" in text and "With 9 independent" in text


def test_unmatched_samples_of_both_groups_and_repeated_patients_are_named():
    patients = [f"P{i}" for i in (*range(14), 13, *range(8), *range(20, 26))]
    text = described(["tumour"] * 15 + ["normal"] * 14, patient=patients)
    assert "compared 29 samples" in text and "16 were compared within 8 matched sets" in text
    assert "The 13 without a match were compared with each other" in text and "counted once" in text


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda logs: (40 * 2**logs).round(), "log2(counts per million + 1), keeping the genes that reached 7 in"),
        (lambda logs: 40.5 * 2**logs, "log2(value + 1), keeping the genes that reached 1 in"),
        (lambda logs: logs, "used as given"),
    ],
)
def test_the_transform_is_the_one_that_was_chosen(change, words):
    inputs = {"genes": change(datasets.simulate_rewiring(n_genes=40).genes), "min_count": 7}
    assert words in methods.preparation(ssnkit.load_cohort(**inputs), inputs)


def test_exclusions_are_counted_by_their_cause():
    given = datasets.simulate_rewiring(sizes=(30, 30), n_genes=40, module_cor=0.3)
    given.genes.iloc[-1] -= 15
    samples = given.samples.assign(age=[None] * 3 + list(np.sqrt(range(57))), site=["x"] * 50 + ["y"] * 5 + ["x"] * 5)
    inputs = {"genes": given.genes, "samples": samples, "group": "group", "covariates": ["age"], "keep": {"site": "x"}}
    assert methods.preparation(ssnkit.load_cohort(**inputs), inputs).startswith(
        "Of the 60 samples that were read, 52 were in all tables, had site = x and had values of group and age. "
        "A search for gross outliers removed 1."
    )


def test_patients_who_were_chosen_by_number_are_not_named():
    genes = datasets.simulate_rewiring(sizes=(20,), n_genes=12, n_pairs=0).genes
    samples = pd.DataFrame({"patient": range(7001, 7021)}, genes.index)
    inputs = {"genes": genes, "samples": samples, "keep": {"patient": list(range(7001, 7013))}}
    text = methods.preparation(ssnkit.load_cohort(**inputs), inputs)
    assert "12 were in all tables and had a chosen patient" in text and "700" not in text


def test_a_rate_is_not_rounded_into_another_promise():
    assert "2.5%" in phrases.rule_in_plain_words("calibrated", 0.025)
    assert "0.1%" in phrases.rule_in_plain_words("sponge", 0.001)


def test_cox_models_name_their_samples_and_the_covariates_that_they_used():
    cohort = ssnkit.load_cohort(cohort="simulated_rewiring")
    survival = cohort.survival()[:90]
    covariates = pd.DataFrame({"age": np.sqrt(np.arange(100)), "site": "one"}, cohort.genes.index)
    text = methods.cox(ssnkit.cox(cohort.genes.iloc[:, :3], survival, covariates=covariates), survival, "gene")
    assert f"(3 in all) to survival (OS_MONTHS and OS_STATUS) in 90 samples with {survival.event.sum()} events" in text
    assert "adjusted for age, and" in text


@pytest.mark.parametrize(
    ("selection", "words"),
    [
        ({"folds": 5}, "5-fold cross-validation, keeping the negative coefficients whose size exceeded 0.05"),
        ({"method": "f_test", "direction": "both"}, "keeping the coefficients that passed an F-test"),
        ({"method": "prior"}, "regulators were its miRNAs in a table of targets."),
    ],
)
def test_step_a_is_described_as_it_was_run(cerna, selection, words):
    inputs = {"genes": cerna.genes, "mirnas": cerna.mirnas, "targets": cerna.targets}
    network = sponge.network(**inputs, selection=selection)
    assert words in methods.cerna(ssnkit.load_cohort(**inputs), network, inputs)


def test_a_hub_that_ties_is_no_winner():
    triplets = pd.DataFrame({"gene_a": [*"AAABBCC"], "mirna": "m", "gene_b": [*"stuvwxy"]})
    names = pd.Series([*"ABC"], [*"ABC"])
    assert phrases.hubs(sponge.hubs(triplets, top=2), names).endswith("B (2). The last ties with 1 other gene.")
    assert phrases.hubs(sponge.hubs(triplets, top=3), names).endswith("A (3), B (2) and C (2).")


def test_references_link_their_dois_and_name_the_release_of_go():
    assert set(citations.DOIS) <= set(citations.CITATIONS)
    text = " ".join(citations.references(["go", "limma"], ()))
    assert re.findall('href="https://doi.org/(.+?)"', text) == [
        "10.1038/75556",
        "10.1093/genetics/iyad031",
        "10.2202/1544-6115.1027",
    ]
    release = re.search(r"release (\S+),", shipped.path("data", "README.md").read_text("utf-8"))[1]
    assert f"release of {release}" in text
