"""The data of the lionessR paper (Kuijjer et al. 2019) and of the SPONGE package (List et al. 2019)."""

import numpy as np
import pandas as pd

from ssnkit.checks import require_choice
from ssnkit.datasets.cohort import Cohort
from ssnkit.datasets.download import ensure
from ssnkit.io.rfiles import as_frame, read_objects


def osteosarcoma() -> Cohort:
    """Load the osteosarcoma biopsies of the lionessR paper (GEO GSE42352). They are downloaded on first use.

    Returns
    -------
    Cohort
        `.genes` has 53 biopsies x 10,000 genes. `.samples["mets"]` says who had metastases within five years.

    Examples
    --------
    >>> from ssnkit import datasets
    >>> datasets.osteosarcoma().genes.shape  # doctest: +SKIP
    (53, 10000)
    """
    objects = read_objects(ensure("osteosarcoma")[0])
    genes = _expression(as_frame(objects["exp"]).T)
    return Cohort("osteosarcoma", genes, samples=_samples(as_frame(objects["targets"]), "sample", genes.index))


def liver() -> Cohort:
    """Load the SPONGE tutorial's cut of TCGA liver cancer. It is downloaded on first use.

    Returns
    -------
    Cohort
        `.genes` has 364 samples x 25 genes, and `.mirnas` the same samples x 50 miRNAs.

    Examples
    --------
    >>> from ssnkit import datasets
    >>> datasets.liver().mirnas.shape  # doctest: +SKIP
    (364, 50)
    """
    genes, mirnas = map(_expression, _tables("liver"))
    return Cohort("liver", genes, mirnas.loc[genes.index])


def breast(part: str = "train") -> Cohort:
    """Load the TCGA breast cancer samples of the SPONGE package, centred. They are downloaded on first use.

    Parameters
    ----------
    part
        "train" has 96 samples, and "test" has 95.

    Returns
    -------
    Cohort
        `.genes` has 1,961 genes, `.mirnas` has 215 miRNAs, and `.samples` holds the clinical data.

    Examples
    --------
    >>> from ssnkit import datasets
    >>> datasets.breast("test").genes.shape  # doctest: +SKIP
    (95, 1961)
    """
    require_choice(part, ("train", "test"), "part")
    genes, mirnas, clinical = _tables(f"breast_{part}")
    genes, mirnas = _expression(genes.T), _expression(mirnas.T)
    return Cohort(f"breast_{part}", genes, mirnas.loc[genes.index], _samples(clinical, "sampleID", genes.index))


def by_name(name: str) -> Cohort:
    if name.startswith("breast_"):
        return breast(name.removeprefix("breast_"))
    return {"osteosarcoma": osteosarcoma, "liver": liver}[name]()


def targets(source: str = "targetscan", *, ids: str = "symbol") -> pd.DataFrame:
    """Load the predicted miRNA binding sites of the SPONGE package. They are downloaded on first use.

    Parameters
    ----------
    source
        Whose predictions: "targetscan" or "mircode".
    ids
        How genes are named: "symbol" or "ensembl".

    Returns
    -------
    DataFrame
        A row for each pair with a site: `gene`, `mirna` (a MIMAT accession) and `score` (the number of sites).

    Examples
    --------
    >>> from ssnkit import datasets
    >>> list(datasets.targets("mircode", ids="ensembl").columns)  # doctest: +SKIP
    ['gene', 'mirna', 'score']
    """
    require_choice(source, ("targetscan", "mircode"), "source")
    require_choice(ids, ("symbol", "ensembl"), "ids")
    return target_tables(source, [ids])[0]


def target_tables(source: str, ids: list[str]) -> list[pd.DataFrame]:
    """Return `targets` for each kind of gene name, from one reading of the file."""
    objects = read_objects(ensure(source)[0])
    return [_pairs(as_frame(objects[f"{source}_{'symbol' if kind == 'symbol' else 'ensg'}"])) for kind in ids]


def _pairs(sites: pd.DataFrame) -> pd.DataFrame:
    sites = sites[sites.index.notna()]
    counts = sites.to_numpy()
    rows, columns = np.nonzero(counts > 0)
    return pd.DataFrame({"gene": sites.index[rows], "mirna": sites.columns[columns], "score": counts[rows, columns]})


def sponge_covariances() -> dict[tuple[int, float], np.ndarray]:
    """Load the covariance matrices of SPONGE's own null model. They are downloaded on first use.

    Returns
    -------
    dict
        For each (number of miRNAs m, correlation), k matrices as an array of (k, m + 2, m + 2), genes first.
        `sponge.null_model` takes it as `covariances`.

    Examples
    --------
    >>> from ssnkit import datasets
    >>> datasets.sponge_covariances()[3, 0.5].shape[1:]  # doctest: +SKIP
    (5, 5)
    """
    grid = read_objects(ensure("sponge_covariances")[0])["precomputed_cov_matrices"]
    return {
        (int(m), round(float(cor), 1)): np.array(matrices, dtype=float)
        for m, row in grid.items()
        for cor, matrices in row.items()
    }


def _tables(name: str) -> list[pd.DataFrame]:
    return [as_frame(table) for path in ensure(name) for table in read_objects(path).values()]


def _expression(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(float).rename_axis(index="sample")


def _samples(table: pd.DataFrame, key: str, order: pd.Index) -> pd.DataFrame:
    table = table.mask(table.isin([""]))
    return table.set_index(key).loc[order].rename_axis(index="sample")
