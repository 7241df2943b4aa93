"""Which miRNAs repress their predicted targets more than they do other genes."""

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.checks import Table, positions
from ssnkit.columns import lengths, residuals, span
from ssnkit.errors import InputError
from ssnkit.fdr import benjamini_hochberg
from ssnkit.notes import quietly
from ssnkit.parallel import one_blas_thread
from ssnkit.sponge.association import profiles
from ssnkit.sponge.candidates import Targets, candidates
from ssnkit.sponge.paired import Expression, paired
from ssnkit.sponge.pipeline import Network

FEWEST_GENES = 5
"""A miRNA is tested if so many genes are its targets, and so many are not."""
FEWEST_SETS = 5
"""It also needs so many other miRNAs' target sets to be compared with."""
SAME_FAMILY = 0.5
"""Target sets that correlate more than this are too alike to serve as each other's control."""


def active_mirnas(
    genes: Table,
    mirnas: Table,
    targets: Targets,
    *,
    covariates: pd.DataFrame | pd.Series | None = None,
    keep_outliers: bool = False,
) -> pd.DataFrame:
    """Find the miRNAs whose predicted targets fall as they rise, more than other genes do.

    This shows that a miRNA's binding sites matter in the cohort. Co-expressed genes are no independent witnesses, so
    each miRNA's own targets are judged against how it fares with the targets of all the other miRNAs.

    Parameters
    ----------
    genes
        Gene expression as samples x genes, on a log scale. Only the genes in the prior are used.
    mirnas
        miRNA expression as samples x miRNAs. Samples are matched to those of `genes` by name.
    targets
        A prior (gene, mirna, score), or a list of priors to be summed.
    covariates
        Values for each sample, such as batch or tumour purity, that are regressed out of both tables first.
    keep_outliers
        Keep gross outliers, which are otherwise left out.

    Returns
    -------
    DataFrame
        A row for each miRNA that has at least five targets, best first; it has none if there are too few miRNAs to
        compare. `n_targets` counts them. `z` is negative if they are repressed, `p_value` is one-sided, and `p_adj` is
        adjusted over the miRNAs.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulated_cerna()
    >>> active = sponge.active_mirnas(cohort.genes, cohort.mirnas, cohort.targets)
    >>> list(active.columns), bool(active.p_adj.iloc[0] < 0.05)
    (['n_targets', 'z', 'p_value', 'p_adj'], True)
    """
    correlations, sites, basis = _by_gene(paired(genes, mirnas, covariates, keep_outliers=keep_outliers), targets)
    n_targets = sites.sum().rename("n_targets")
    tested = n_targets.between(FEWEST_GENES, len(sites) - FEWEST_GENES).to_numpy()
    with one_blas_thread():
        repression, membership = (_directions(own.to_numpy(float)[:, tested], basis) for own in (correlations, sites))
        scores = repression.T @ membership * np.sqrt(max(len(sites) - basis.shape[1], 0))
        controls = (membership.T @ membership < SAME_FAMILY) & ~np.eye(len(scores), dtype=bool)
    enough = controls.sum(axis=1) >= FEWEST_SETS
    z, p_value = _against_controls(np.diag(scores)[enough], scores[enough], controls[enough])
    table = n_targets[tested][enough].to_frame().assign(z=z, p_value=p_value, p_adj=benjamini_hochberg(p_value))
    return table.sort_values(["p_value", "z"], kind="stable")


def target_correlations(network: Network, mirna: str) -> pd.DataFrame:
    """Return what `active_mirnas` compares for one miRNA: its correlations with its targets, and with other genes.

    Parameters
    ----------
    network
        The result of `network`, whose data and prior are used.
    mirna
        The miRNA's name.

    Returns
    -------
    DataFrame
        A row for each gene in the prior. `is_target` marks the miRNA's own. `correlation` is the rank correlation,
        less that of genes with as many predicted miRNAs.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulated_cerna()
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets)
    >>> found = sponge.target_correlations(network, "miR-53")
    >>> found.groupby("is_target").correlation.mean().idxmin().item()
    True
    """
    positions(network.data.mirnas.columns, [mirna], "miRNAs")
    correlations, sites, basis = quietly(_by_gene, network.data, network.pipeline.targets)
    return pd.DataFrame({"correlation": residuals(correlations[mirna].to_numpy(), basis), "is_target": sites[mirna]})


def _by_gene(data: Expression, targets: Targets) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Return the prior's genes x miRNAs, as rank correlations and as sites; and what to regress out of both.

    That is each gene's number of miRNAs, since genes with long UTRs are targets of everything.
    """
    if targets is None:
        raise InputError("Active miRNAs need a prior, to tell their targets from other genes.")
    genes, mirnas = data.genes.columns.rename("gene"), data.mirnas.columns.rename("mirna")
    sites = pd.DataFrame(candidates(targets, genes, mirnas), genes, mirnas)
    sites = sites[sites.any(axis=1)]
    with one_blas_thread():
        cor = profiles(data.raw_genes[sites.index], data.basis) @ profiles(data.raw_mirnas[mirnas], data.basis).T
    size = np.log(sites.sum(axis=1).to_numpy())
    return pd.DataFrame(cor, *sites.axes), sites, span(np.column_stack([size, size**2]))


def _directions(columns: np.ndarray, basis: np.ndarray) -> np.ndarray:
    left = residuals(columns, basis)
    return left / np.maximum(lengths(left), 1e-6)


def _against_controls(own: np.ndarray, scores: np.ndarray, controls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return z and p of each miRNA's own score, given its row of scores for other target sets.

    Where target sets fall into co-expression modules, the controls have a longer tail than Student's t. So p is at
    least the share of all miRNAs' controls that reach z, each scaled by the others in its row.
    """
    n = controls.sum(axis=1, keepdims=True)
    squares = (scores**2 * controls).sum(axis=1, keepdims=True)
    z = own / np.sqrt(np.maximum(squares / n, 1))[:, 0]
    null = np.sort((scores / np.sqrt(np.maximum((squares - scores**2) / (n - 1), 1)))[controls])
    return z, np.maximum(special.stdtr(n[:, 0], z), null.searchsorted(z, "right") / max(len(null), 1))
