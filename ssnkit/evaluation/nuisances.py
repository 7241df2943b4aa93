"""Untidy cohorts in which no co-expression differs: any table, dealt into groups at random, with nuisances added."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ssnkit import io
from ssnkit.checks import require_choice
from ssnkit.datasets.noise import names

DESIGNS = ("two groups", "three groups", "continuous", "pairs", "patients")
NUISANCES = ("failed libraries", "skew", "covariates", "shift", "counts")
N_PLANTED = 5


@dataclass(frozen=True)
class Untidy:
    genes: pd.DataFrame
    outcome: pd.Series
    design: dict[str, Any]
    """The contrast, covariates and blocks."""
    truth: list[tuple[str, str]]


def untidy(
    source: pd.DataFrame, *, design: str = "two groups", nuisances: Collection[str] = (), cor: float = 0, seed: int = 0
) -> Untidy:
    """Deal the samples of a log-scale table into a design, and add nuisances that differ between its groups.

    With `cor`, five gene pairs are replaced by ones that correlate at +cor in the first group and −cor in the others.
    """
    require_choice(design, DESIGNS, "design")
    for nuisance in nuisances:
        require_choice(nuisance, NUISANCES, "A nuisance")
    rng = np.random.default_rng([seed, 3])
    values = ((source - source.mean()) / source.std()).to_numpy()[rng.permutation(len(source))]
    values, level, patients = _dealt(values, design, rng)
    samples, genes = names("S", len(values)), names("GENE", values.shape[1])
    if cor:
        _plant(values, np.where(level < 0.5, cor, -cor), rng)
    options: dict[str, Any] = {"contrast": None if design in ("continuous", "three groups") else ("A", "B")}
    if patients is not None:
        options["blocks"] = pd.Series(patients, samples, name="patient")
    if "shift" in nuisances:
        values = values * (1 + level[:, None]) + level[:, None] * rng.normal(size=len(genes))
    if "covariates" in nuisances:
        batch = 1 + rng.binomial(2, 0.35 + 0.3 * level)
        age = rng.lognormal(sigma=0.5, size=len(values))
        values = values + rng.normal(size=(4, len(genes)))[batch] + np.outer(age, rng.normal(size=len(genes)))
        options["covariates"] = pd.DataFrame({"batch": batch, "age": age}, samples)
    failed = np.argsort(level, kind="stable")[: 3 * ("failed libraries" in nuisances)]
    table = _measured(pd.DataFrame(values, samples, genes), level, failed, nuisances, rng)
    outcome = level if design == "continuous" else pd.Series(level).map({0: "A", 1: "B", 0.5: "C"}).to_numpy()
    truth = [(genes[2 * i], genes[2 * i + 1]) for i in range(N_PLANTED if cor else 0)]
    return Untidy(table, pd.Series(outcome, samples, name="group"), options, truth)


def _dealt(values: np.ndarray, design: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, Any]:
    """Return the samples' values, their level of the outcome from 0 to 1, and their patients."""
    n = len(values)
    place = np.arange(n) / n
    if design == "continuous":
        return values, place, None
    if design == "three groups":
        return values, np.select([place < 0.4, place < 0.75], [0, 1], 0.5), None
    if design == "two groups":
        return values, 1.0 * (place >= 0.6), None
    if design == "pairs":
        patients, level = np.tile(np.arange(n // 2), 2), np.repeat([0.0, 1.0], n // 2)
        own = rng.normal(size=(n // 2, n)) @ values / np.sqrt(n)  # with the cohort's own co-expression
        return 0.8 * values[: len(level)] + 0.6 * own[patients], level, patients
    level = 1.0 * (place >= 0.6)
    patients = np.repeat(np.arange(n), rng.integers(1, np.where(level, 6, 3)))
    # A patient's samples also scatter along a direction of that patient's own.
    direction = values[rng.permutation(n)][patients] * rng.normal(size=(len(patients), 1))
    noise = rng.normal(size=(len(patients), n)) @ values / np.sqrt(n)
    return 0.7 * values[patients] + 0.5 * direction + 0.5 * noise, level[patients], patients


def _plant(values: np.ndarray, cor: np.ndarray, rng: np.random.Generator) -> None:
    """The planted genes keep their values, in a new order."""
    latent = rng.normal(size=(len(values), 2 * N_PLANTED))
    latent[:, 1::2] = cor[:, None] * latent[:, ::2] + np.sqrt(1 - cor[:, None] ** 2) * latent[:, 1::2]
    ordered = np.sort(values[:, : 2 * N_PLANTED], axis=0)
    values[:, : 2 * N_PLANTED] = np.take_along_axis(ordered, latent.argsort(axis=0).argsort(axis=0), axis=0)


def _measured(
    table: pd.DataFrame, level: np.ndarray, failed: np.ndarray, nuisances: Collection[str], rng: np.random.Generator
) -> pd.DataFrame:
    n, n_genes = table.shape
    if "counts" not in nuisances:
        table.iloc[failed] += table.std().to_numpy() * (3 * rng.normal(size=(len(failed), n_genes)) - 5)
        return np.exp(table) if "skew" in nuisances else table
    # Depth falls to a quarter along the outcome, and 15% of the genes change eightfold.
    depth = 0.25**level * rng.lognormal(sigma=0.3, size=n)
    depth[failed] /= 500
    fold = np.where(rng.random(n_genes) < 0.15, 8.0 ** rng.choice([-1, 1], n_genes), 1)
    means = rng.lognormal(4, 1.5, n_genes) * np.exp(table * rng.uniform(0.3, 0.8, n_genes)) * fold ** level[:, None]
    means = means.assign(rest=2e7).mul(depth, axis=0)  # the rest of the library
    return io.log_cpm(pd.DataFrame(rng.poisson(means), *means.axes), min_count=0).drop(columns="rest")
