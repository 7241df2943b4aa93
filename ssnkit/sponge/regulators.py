"""Step A: which miRNAs regulate each gene."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Unpack

import numpy as np
import pandas as pd
from scipy import sparse, special

from ssnkit.checks import Table, require_choice, require_share
from ssnkit.columns import unit
from ssnkit.covariates import annotation
from ssnkit.errors import InputError, examples
from ssnkit.fdr import benjamini_hochberg
from ssnkit.notes import note
from ssnkit.parallel import Runner, RunOptions, Workers, one_blas_thread
from ssnkit.screening import outliers
from ssnkit.sponge import elastic_net
from ssnkit.sponge.association import association_p
from ssnkit.sponge.candidates import Targets, candidates
from ssnkit.sponge.paired import Expression, paired


@dataclass(frozen=True)
class Selection:
    """The options of step A, and their defaults."""

    method: str = "elastic_net"
    threshold: float | None = -0.05
    direction: str | None = None
    alphas: Sequence[float] = tuple(step / 10 for step in range(11))
    folds: int | Sequence | pd.Series = 10
    f_test_fdr: float = 0.05
    min_variance: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice(self.method, ("elastic_net", "f_test", "prior"), "method")
        require_choice(self.direction, (None, "negative", "positive", "both"), "direction")
        require_share(self.f_test_fdr, "f_test_fdr")
        if not len(self.alphas) or not all(0 <= alpha <= 1 for alpha in self.alphas):
            raise InputError(f"alphas must be a list of numbers from 0 to 1, not {self.alphas}.")

    @property
    def sign(self) -> int:
        """The sign of a regulator's coefficient, or 0 if it may have either."""
        implied = "both" if self.threshold is None else "positive" if self.threshold > 0 else "negative"
        return 0 if self.method == "prior" else {"negative": -1, "positive": 1, "both": 0}[self.direction or implied]

    def varying(self, data: Expression) -> Expression:
        return replace(data, genes=self._varying(data.genes), mirnas=self._varying(data.mirnas))

    def apply(self, data: Expression, prior: np.ndarray, tried: np.ndarray, **run: Unpack[RunOptions]) -> pd.DataFrame:
        """Regress each gene on its miRNAs in `prior`, and return those of the chosen links that are in `tried`."""
        genes, mirnas = prior.nonzero()
        kept = tried[genes, mirnas]
        columns = {}
        if self.method != "prior":
            coefficients, p_adj = self._regress(data, sparse.csr_array(prior), run) if len(genes) else np.zeros((2, 0))
            kept &= self._passes(coefficients) & (p_adj < self.f_test_fdr)
            columns["coefficient"] = coefficients[kept]
            if self.method == "f_test":
                columns["p_adj"] = p_adj[kept]
        genes, mirnas = genes[kept], mirnas[kept]
        columns["p_association"] = association_p(data, genes, mirnas, sign=self.sign, n_tried=tried.sum())
        table = pd.DataFrame({"gene": data.genes.columns[genes], "mirna": data.mirnas.columns[mirnas], **columns})
        table.attrs["n_candidates"] = int(tried.sum())
        return table

    def _varying(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.min_variance <= 0:
            return table
        if not (kept := table.var() >= self.min_variance).any():
            raise InputError(
                f"min_variance={self.min_variance} leaves nothing; the largest is {table.var().max():.3g}."
            )
        return table.loc[:, kept]

    def _passes(self, coefficients: np.ndarray) -> np.ndarray:
        sizes = self.sign * coefficients if self.sign else np.abs(coefficients)
        return sizes > (0 if self.method == "f_test" else abs(self.threshold or 0))

    def _regress(self, data: Expression, prior: sparse.csr_array, run: RunOptions) -> tuple[np.ndarray, np.ndarray]:
        """Return a coefficient for every candidate, and its F-test's adjusted p (0 if there is no such test)."""
        used, places = np.unique(prior.indices, return_inverse=True)
        x, y = data.mirnas.to_numpy()[:, used], data.genes.to_numpy()
        counts = np.diff(prior.indptr)
        with one_blas_thread():
            folds = elastic_net.prepare(unit(x) * np.sqrt(len(x)), self._fold_of_sample(data.genes.index))
        profiles = np.ascontiguousarray(unit(y).T) * np.sqrt(len(y))
        job = _Regressions(
            folds=folds,
            genes=profiles,
            starts=prior.indptr,
            mirnas=places,
            alphas=np.array(self.alphas, float),
            method=self.method,
            n_samples=data.n_samples,
        )
        # Chunks of even cost, each well under a second, so that an interrupt is prompt.
        cuts = np.flatnonzero(np.diff(np.cumsum(np.where(counts, counts**2 + 400, 0)) // 40_000)) + 1
        chunks = list(pairwise([0, *cuts, len(counts)]))
        scaled, p_adj = np.hstack(list(Runner(job, **run).map(_Regressions.fit, chunks, "Selecting miRNAs")))
        return scaled * np.repeat(y.std(axis=0), counts) / x.std(axis=0)[places], p_adj

    def _fold_of_sample(self, samples: pd.Index) -> np.ndarray:
        if isinstance(self.folds, int | np.integer):
            if not 3 <= self.folds <= len(samples):
                raise InputError(f"folds must be from 3 to the number of samples, {len(samples)}; not {self.folds}.")
            # Dealt by name, so that the order of the samples does not matter.
            dealt = np.random.default_rng(self.seed).permutation(len(samples)) % self.folds
            return dealt[np.argsort(np.argsort(samples.astype(str)))]
        labels = (
            annotation(self.folds, samples, "folds").iloc[:, 0] if isinstance(self.folds, pd.Series) else self.folds
        )
        codes = pd.factorize(np.asarray(labels))[0]
        if len(codes) != len(samples) or codes.max() < 2 or codes.min() < 0:
            raise InputError(f"folds must give each of the {len(samples)} samples one of at least 3 labels.")
        return codes


def select_mirnas(
    genes: Table,
    mirnas: Table,
    targets: Targets,
    *,
    method: str = Selection.method,
    threshold: float | None = Selection.threshold,
    direction: str | None = Selection.direction,
    alphas: Sequence[float] = Selection.alphas,
    folds: int | Sequence | pd.Series = Selection.folds,
    f_test_fdr: float = Selection.f_test_fdr,
    min_variance: float = Selection.min_variance,
    covariates: pd.DataFrame | pd.Series | None = None,
    seed: int = Selection.seed,
    executor: Workers = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Find the miRNAs that regulate each gene, among those predicted to bind it (step A of SPONGE).

    Each gene is regressed on its candidate miRNAs by elastic net, at the α and λ of least cross-validated error. Like
    SPONGE, this step takes every sample; it names any gross outliers, which `network` leaves out.

    Parameters
    ----------
    genes
        Gene expression as samples x genes, on a log scale.
    mirnas
        miRNA expression as samples x miRNAs. Samples are matched to those of `genes` by name.
    targets
        The candidates: a prior (gene, mirna, score), a list of priors to be summed, or None for all miRNAs.
    method
        "elastic_net" keeps the coefficients beyond `threshold`. With "f_test", a nested F-test at `f_test_fdr` takes
        the place of the threshold's size. "prior" keeps all candidates, with no regression.
    threshold
        The size that a coefficient must exceed. None keeps all that are not zero.
    direction
        Which coefficients count: "negative", "positive" or "both". By default it is that of the threshold's sign, and
        both if there is no threshold.
    alphas
        The mixtures α to try, from 0 (ridge) to 1 (lasso).
    folds
        The number of folds for cross-validation, or a fold's label for each sample.
    f_test_fdr
        The false discovery rate of the F-test, among the miRNAs of one gene.
    min_variance
        Genes and miRNAs of lower variance are left out.
    covariates
        Values for each sample, such as batch or tumour purity, that are regressed out of both tables first.
    seed
        Fixes how the samples are dealt into folds.
    executor, progress
        Where the work runs (a `concurrent.futures` executor or a Dask client; by default, a thread on each CPU), and
        whether to show a progress bar.

    Returns
    -------
    DataFrame
        A row for each `gene` and `mirna` that regulates it. `coefficient` is the gene's change per unit of the miRNA
        (absent with "prior"). `p_association` tests the pair's rank correlation, in the `direction` asked for and
        allowing for the selection. "f_test" adds `p_adj`, that test's adjusted p-value.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(100)
    >>> regulators = sponge.select_mirnas(cohort.genes, cohort.mirnas, cohort.targets)
    >>> list(regulators.columns)
    ['gene', 'mirna', 'coefficient', 'p_association']
    >>> bool((regulators.coefficient < -0.05).all())
    True
    """
    options = Selection(
        method=method,
        threshold=threshold,
        direction=direction,
        alphas=alphas,
        folds=folds,
        f_test_fdr=f_test_fdr,
        min_variance=min_variance,
        seed=seed,
    )
    data = paired(genes, mirnas, covariates)
    found = [name for table in (data.raw_genes, data.raw_mirnas) for name in outliers(table, groups=covariates).index]
    if found:
        note(f"Gross outliers can hide every edge: {examples(dict.fromkeys(found))}. Drop them, as network() does.")
    data = options.varying(data)
    prior = candidates(targets, data.genes.columns, data.mirnas.columns)
    return options.apply(data, prior, prior, executor=executor, progress=progress)


@dataclass(frozen=True)
class _Regressions:
    folds: elastic_net.Folds
    genes: np.ndarray
    starts: np.ndarray
    mirnas: np.ndarray
    alphas: np.ndarray
    method: str
    n_samples: int

    def fit(self, chunk: tuple[int, int]) -> np.ndarray:
        first = self.starts[chunk[0]]
        found = np.zeros((2, self.starts[chunk[1]] - first))
        for gene in range(*chunk):
            start, stop = self.starts[gene : gene + 2]
            if stop > start:
                mirnas = self.mirnas[start:stop]
                own = found[:, start - first : stop - first]
                own[0] = elastic_net.fit(self.folds, self.genes[gene], mirnas, self.alphas)
                if self.method == "f_test" and (chosen := own[0] != 0).any():
                    own[1, chosen] = _nested_f_test(self.folds.x[mirnas[chosen]], self.genes[gene], self.n_samples)
        return found


def _nested_f_test(x: np.ndarray, y: np.ndarray, n_samples: int) -> np.ndarray:
    """Return BH-adjusted p-values for dropping each row of x from the least-squares fit."""
    df = n_samples - len(x) - 1
    if df < 1:
        return np.ones(len(x))
    inverse = np.linalg.inv(x @ x.T + 1e-9 * np.eye(len(x)))  # a miRNA that others replace gets F = 0
    slopes = inverse @ (x @ y)
    variance = max(((y - slopes @ x) ** 2).sum() / df, 1e-300)
    return benjamini_hochberg(special.fdtrc(1, df, slopes**2 / inverse.diagonal() / variance))
