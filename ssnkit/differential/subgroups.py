"""Groups of samples whose networks are alike, for a cohort that comes with no groups."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ssnkit.checks import Table, as_table
from ssnkit.columns import as_names, some_features
from ssnkit.errors import InputError
from ssnkit.normal import rank_scores

MOST_CLUSTERS, N_COMPONENTS, FEWEST_EACH = 6, 10, 3


def network_clusters(strength: Table, *, n_clusters: int | None = None, seed: int = 0) -> pd.Series:
    """Divide the samples into clusters whose networks are alike.

    It always finds some, so they describe the cohort and do not show that it has subtypes. The strengths are replaced
    by normal scores, and k-means is run on their first ten principal components.

    Parameters
    ----------
    strength
        Samples x genes, as from `nets.strength()`.
    n_clusters
        By default, the number from 2 to 6 that parts the samples most clearly, and leaves each cluster a twentieth.
    seed
        Seeds the clustering.

    Returns
    -------
    Series
        Each sample's cluster, with "cluster 1" the largest. `.attrs["silhouette"]` says how well they part: below
        0.25 they overlap, and above 0.5 they are distinct.

    Examples
    --------
    >>> import ssnkit
    >>> genes = ssnkit.datasets.simulate_rewiring(n_genes=30).genes
    >>> sorted(set(ssnkit.network_clusters(ssnkit.lioness(genes).strength(), n_clusters=2)))
    ['cluster 1', 'cluster 2']
    """
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA
    from sklearn.metrics import silhouette_score

    given = as_table(strength, "strengths")
    table = some_features(given).iloc[np.argsort(as_names(given.index))]  # the order of the samples must not matter
    most = max(2, min(MOST_CLUSTERS, len(table) // FEWEST_EACH))
    counts = range(2, most + 1) if n_clusters is None else [n_clusters]
    if not 2 <= counts[-1] < len(table):
        raise InputError(f"{len(table)} samples cannot form {counts[-1]} clusters.")
    with threadpool_limits(1):  # sums in another order could tip a sample into another cluster
        places = PCA(min(N_COMPONENTS, *table.shape), random_state=seed).fit_transform(rank_scores(table.to_numpy()))
        tried = [KMeans(count, n_init=10, random_state=seed).fit_predict(places) for count in counts]
        clarity = [silhouette_score(places, own, sample_size=min(len(own), 2000), random_state=seed) for own in tried]
    # A few odd samples part clearly from the rest, but are no subtype.
    are_large = [np.bincount(own).min() >= max(FEWEST_EACH, len(own) / 20) for own in tried]
    best = max(range(len(tried)), key=lambda place: (are_large[place], clarity[place]))
    labels = tried[best]
    numbers = 1 + np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    clusters = pd.Series([f"cluster {number}" for number in numbers], table.index, name="cluster").loc[given.index]
    clusters.attrs["silhouette"] = float(clarity[best])
    return clusters
