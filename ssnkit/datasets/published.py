"""The data of the lionessR paper (Kuijjer et al. 2019) and of the SPONGE package (List et al. 2019)."""

import numpy as np
import pandas as pd

from ssnkit.checks import require_choice
from ssnkit.datasets.cohort import Cohort
from ssnkit.datasets.download import ensure
from ssnkit.io.rfiles import as_frame, read_objects


def osteosarcoma() -> Cohort:
    """53 biopsies x 10,000 genes (GEO GSE42352). `samples["mets"]` says who had metastases within five years."""
    objects = read_objects(ensure("osteosarcoma")[0])
    genes = _expression(as_frame(objects["exp"]).T)
    return Cohort("osteosarcoma", genes, samples=_samples(as_frame(objects["targets"]), "sample", genes.index))


def liver() -> Cohort:
    """The SPONGE tutorial's cut of TCGA liver cancer: 364 samples x 25 genes, and x 50 miRNAs."""
    genes, mirnas = map(_expression, _tables("liver"))
    return Cohort("liver", genes, mirnas.loc[genes.index])


def breast(part: str = "train") -> Cohort:
    """TCGA breast cancer, centred: 96 ("train") or 95 ("test") samples x 1,961 genes, and x 215 miRNAs."""
    require_choice(part, ("train", "test"), "part")
    genes, mirnas, clinical = _tables(f"breast_{part}")
    genes, mirnas = _expression(genes.T), _expression(mirnas.T)
    return Cohort(f"breast_{part}", genes, mirnas.loc[genes.index], _samples(clinical, "sampleID", genes.index))


def by_name(name: str) -> Cohort:
    if name.startswith("breast_"):
        return breast(name.removeprefix("breast_"))
    return {"osteosarcoma": osteosarcoma, "liver": liver}[name]()


def targets(source: str = "targetscan", *, ids: str = "symbol") -> pd.DataFrame:
    """Predicted binding sites: gene, mirna (a MIMAT accession) and score (the number of sites)."""
    require_choice(source, ("targetscan", "mircode"), "source")
    require_choice(ids, ("symbol", "ensembl"), "ids")
    name = f"{source}_{'symbol' if ids == 'symbol' else 'ensg'}"
    sites = as_frame(read_objects(ensure(source)[0])[name])
    sites = sites[sites.index.notna()]
    counts = sites.to_numpy()
    rows, columns = np.nonzero(counts > 0)
    return pd.DataFrame({"gene": sites.index[rows], "mirna": sites.columns[columns], "score": counts[rows, columns]})


def sponge_covariances() -> dict[tuple[int, float], np.ndarray]:
    """SPONGE's null covariance matrices by (number of miRNAs m, correlation): (k, m + 2, m + 2), genes first."""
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
