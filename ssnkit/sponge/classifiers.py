"""Do module scores predict a subtype better than simpler features do?"""

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table
from ssnkit.columns import name_order
from ssnkit.covariates import annotation
from ssnkit.errors import InputError
from ssnkit.sponge.effects import Modules, module_scores, random_modules


def classify(training: Table, labels: pd.Series, new: Table, modules: Modules, *, seed: int = 0) -> pd.DataFrame:
    """Predict a label, such as a subtype, for new samples, by a random forest on their module scores.

    Parameters
    ----------
    training, labels
        The samples x genes to learn from, and each of these samples' class.
    new
        The samples x genes to predict. They must have the modules' genes.
    modules
        The genes of each module, by its name, as from `modules`.
    seed
        Fixes the forest.

    Returns
    -------
    DataFrame
        For each new sample, the `predicted` class, and each class's share of the forest's votes, as `votes_A`.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulate_rewiring(sizes=(20, 20), n_genes=20, shift=2)
    >>> modules = {"GENE01": ["GENE02", "GENE03", "GENE04"]}
    >>> list(sponge.classify(cohort.genes[::2], cohort.samples.group, cohort.genes[1::2], modules))
    ['predicted', 'votes_A', 'votes_B']
    """
    training, new = as_table(training), as_table(new, "new genes")
    shared = training.loc[:, training.columns.isin(new.columns)]
    known = annotation(labels, training.index, "training labels").iloc[:, 0]
    first, second = (module_scores(table, modules, training=shared) for table in (shared, new))
    votes = _votes(first, known, second, seed)
    return pd.concat([votes.idxmax(axis=1).rename("predicted"), votes.add_prefix("votes_")], axis=1)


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
    """Test whether module scores predict a label, such as a subtype, better than simpler features do.

    Random forests are trained on one cohort and judged on another. Nothing is fitted to the test samples.

    Parameters
    ----------
    training, training_labels
        The samples x genes to learn from, and each of these samples' class.
    test, test_labels
        The samples x genes to predict, and their true classes.
    modules
        The genes of each module, by central gene, as from `modules`. Both cohorts must have all of them.
    n_random
        How many times random modules are drawn.
    seed
        Fixes the forests and the random modules.

    Returns
    -------
    DataFrame
        The rows are the modules' scores; random modules of the same sizes (the mean of `n_random` draws); the central
        genes' own expression; and the majority class. `accuracy` is the share of test samples that were predicted
        rightly, `low` and `high` are Wilson's 95% interval for it, and `balanced` is the mean of the classes' own
        accuracies.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulate_rewiring(sizes=(20, 20), n_genes=20, shift=2)
    >>> genes, labels = cohort.genes, cohort.samples.group
    >>> modules = {"GENE01": ["GENE02", "GENE03", "GENE04"]}
    >>> found = sponge.compare_classifiers(genes[::2], labels, genes[1::2], labels, modules, n_random=1)
    >>> list(found.index)
    ['Modules', 'Random modules', 'Central genes', 'Majority class']
    """
    from statsmodels.stats.proportion import proportion_confint

    training, test = as_table(training), as_table(test, "test genes")
    known = annotation(training_labels, training.index, "training labels").iloc[:, 0]
    truth = annotation(test_labels, test.index, "test labels").iloc[:, 0]
    if not modules or not set(modules).union(*modules.values()) <= set(test.columns):
        raise InputError(
            "There must be modules, and all their genes measured in the test cohort. Use shared genes only."
        )

    def scored(sets: Modules) -> pd.Series:
        return truth == classify(shared, known, test, sets, seed=seed).predicted

    shared = training.loc[:, training.columns.isin(test.columns)]
    draws = [scored(random_modules(modules, shared.columns, seed=seed + i)) for i in range(n_random)]
    correct = pd.DataFrame(
        {
            "Modules": scored(modules),
            "Random modules": np.mean(draws, axis=0),
            "Central genes": truth == _votes(training[list(modules)], known, test[list(modules)], seed).idxmax(axis=1),
            "Majority class": truth == known.mode().iloc[0],
        }
    ).astype(float)
    low, high = proportion_confint(correct.sum(), len(correct), method="wilson")
    table = {"accuracy": correct.mean(), "low": low, "high": high, "balanced": correct.groupby(truth).mean().mean()}
    return pd.DataFrame(table).rename_axis("features")


def _votes(training: pd.DataFrame, labels: pd.Series, new: pd.DataFrame, seed: int) -> pd.DataFrame:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(200, class_weight="balanced", random_state=seed)
    codes, levels = pd.factorize(labels, sort=True)  # scikit-learn mistakes labels such as "0" for numbers
    rows = name_order(training.index)  # the trees draw their samples by position
    forest.fit(training.to_numpy()[rows], codes[rows])
    return pd.DataFrame(forest.predict_proba(new.to_numpy()), new.index, list(levels))
