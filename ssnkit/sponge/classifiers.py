"""Do module scores predict a subtype better than simpler features do?"""

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table
from ssnkit.covariates import annotation
from ssnkit.errors import InputError
from ssnkit.sponge.effects import Modules, module_scores, random_modules


def compare_classifiers(
    training: Table,
    training_labels: pd.Series,
    test: Table,
    test_labels: pd.Series,
    modules: Modules,
    *,
    n_random: int = 5,
    seed: int = 0,
) -> pd.DataFrame:
    """Train random forests, and return their accuracy on the test genes, with Wilson's 95% interval (low, high).

    The rows are the modules' scores; random modules of the same sizes (the mean of `n_random` draws); the central
    genes' own expression; and the majority class. Nothing is fitted to the test samples.
    """
    from sklearn.ensemble import RandomForestClassifier
    from statsmodels.stats.proportion import proportion_confint

    training, test = as_table(training), as_table(test, "test genes")
    known = annotation(training_labels, training.index, "training labels").iloc[:, 0]
    truth = annotation(test_labels, test.index, "test labels").iloc[:, 0]
    if not modules or not set(modules).union(*modules.values()) <= set(test.columns):
        raise InputError(
            "There must be modules, and all their genes measured in the test cohort. Use shared genes only."
        )

    def right(first: pd.DataFrame, second: pd.DataFrame) -> pd.Series:
        forest = RandomForestClassifier(200, class_weight="balanced", random_state=seed).fit(first.to_numpy(), known)
        return truth == forest.predict(second.to_numpy())

    def scored(sets: Modules) -> pd.Series:
        return right(*(module_scores(table, sets, training=shared) for table in (shared, test)))

    shared = training.loc[:, training.columns.isin(test.columns)]
    draws = [scored(random_modules(modules, shared.columns, seed=seed + i)) for i in range(n_random)]
    correct = pd.DataFrame(
        {
            "Modules": scored(modules),
            "Random modules": np.mean(draws, axis=0),
            "Central genes": right(training[list(modules)], test[list(modules)]),
            "Majority class": truth == known.mode().iloc[0],
        }
    ).astype(float)
    low, high = proportion_confint(correct.sum(), len(correct), method="wilson")
    table = {"accuracy": correct.mean(), "low": low, "high": high, "balanced": correct.groupby(truth).mean().mean()}
    return pd.DataFrame(table).rename_axis("features")
