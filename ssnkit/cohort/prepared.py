"""A cohort that is ready to analyse, and the arguments that it supplies to the analyses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypedDict, Unpack

import numpy as np
import pandas as pd

from ssnkit import io
from ssnkit.checks import positions
from ssnkit.cohort.motifs import Edges, default_genes, matched_motif, read_prior
from ssnkit.columns import most_variable
from ssnkit.datasets.cohort import Cohort
from ssnkit.differential.edges import differential_edges
from ssnkit.differential.survival import cox
from ssnkit.errors import InputError, examples
from ssnkit.io.gene_lists import read_gene_list, read_pairs
from ssnkit.io.identifiers import gene_types, is_gene
from ssnkit.io.matching import patients_of
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.lioness import lioness
from ssnkit.networks.methods import by_name
from ssnkit.notes import quietly
from ssnkit.parallel import RunOptions

USUAL_GENES, USUAL_GENES_OTHERWISE = 2000, 500
"""Modules gain power up to 2,000 genes, and none beyond. The other methods' permutations must visit every edge."""
BY_SAMPLE = ("genes", "mirnas", "samples", "groups", "covariates", "blocks", "clusters", "constant_genes")


class DesignArguments(TypedDict):
    contrast: list[str] | None
    covariates: pd.DataFrame | None
    blocks: pd.Series | None


@dataclass(frozen=True, repr=False, kw_only=True)
class PreparedCohort(Cohort):
    """What `load_cohort` returns. Its tables have the same samples, and no gaps, repeats or constant columns.

    Attributes
    ----------
    genes, mirnas
        Expression on a log scale, with samples in rows. `mirnas` is None unless `targets` was given.
    samples
        The sample table, which may have no columns.
    targets
        The summed prior (gene, mirna, score) in the cohort's own names, or None.
    symbols
        A unique name to show for each gene.
    account
        What was read, matched, transformed, left out and found: step, what, why.
    files
        The SHA-256 of each file that was read.
    groups, contrast
        Each sample's group as text, and the groups to compare. For a continuous outcome: the numbers, and None.
    covariates, blocks
        What a test must allow for, with any clusters and repeated patients that were found; else None.
    clusters
        Each sample's cluster, if the covariates adjust for clusters.
    mirna_names
        A unique name to show for each miRNA, if there are miRNAs.
    people
        The names of samples and patients that occur in the account, so that a page can leave them out.
    transforms
        How the values of each "gene" and "miRNA" were put on a log scale: "counts", "log" or "none".
    sample_counts
        How many samples were "read", then "chosen" by their annotation, and then "kept" by the screening.
    constant_genes
        The genes that were left out because they do not vary. They count towards SWEET's weights.
    """

    samples: pd.DataFrame
    symbols: pd.Series
    account: pd.DataFrame
    files: dict[str, str]
    constant_genes: pd.DataFrame
    groups: pd.Series | None = None
    contrast: list[str] | None = None
    covariates: pd.DataFrame | None = None
    blocks: pd.Series | None = None
    clusters: pd.Series | None = None
    mirna_names: pd.Series | None = None
    people: Sequence[str] = ()
    transforms: dict[str, str] = field(default_factory=dict)
    sample_counts: dict[str, int] = field(default_factory=dict)

    @property
    def design(self) -> DesignArguments:
        """The keyword arguments of a test, as in `differential_edges(nets, cohort.groups, **cohort.design)`."""
        return {"contrast": self.contrast, "covariates": self.covariates, "blocks": self.blocks}

    @property
    def labels(self) -> pd.Series:
        """The name to show for each gene and miRNA, as the figures' `labels` take it."""
        labels = pd.concat([self.symbols, self.mirna_names])
        return labels[~labels.index.duplicated()]

    @property
    def types(self) -> pd.Series:
        """Each gene's type: "protein-coding", "lncRNA", "pseudo", "unknown" and so on."""
        return gene_types(self.genes.columns)

    @property
    def lncrnas(self) -> set[str]:
        """The genes that are known as long non-coding RNAs."""
        return set(self.genes.columns[self.types == "lncRNA"])

    def select(self, samples: Iterable[str]) -> Self:
        """Return the cohort with these samples only.

        Parameters
        ----------
        samples
            Their names. The cohort's own order is kept, and nothing is filtered or transformed again.

        Returns
        -------
        PreparedCohort

        Examples
        --------
        >>> import ssnkit
        >>> cohort = ssnkit.load_cohort(cohort="simulated_rewiring", group="group")
        >>> len(cohort.select(cohort.groups.index[cohort.groups == "A"]).genes)
        60
        """
        kept = self.genes.index[positions(self.genes.index, list(samples), "samples")]
        tables = {name: table for name in BY_SAMPLE if (table := getattr(self, name)) is not None}
        return replace(self, **{name: table[table.index.isin(kept)] for name, table in tables.items()})

    def find_genes(self, names: Iterable[str] | str | None, *, required: bool = True) -> list[str]:
        """Return the cohort's identifiers of some genes.

        Parameters
        ----------
        names
            Symbols or identifiers; or the path of a file that has one on each line.
        required
            Whether a gene that the cohort lacks is an error. Otherwise it keeps its name.

        Returns
        -------
        list
            The genes as `.genes` names them.

        Examples
        --------
        >>> import ssnkit
        >>> genes = ssnkit.datasets.simulate_rewiring().genes.rename(columns={"GENE001": "ENSG00000141510"})
        >>> ssnkit.load_cohort(genes=genes).find_genes(["TP53"])
        ['ENSG00000141510']
        """
        names = read_gene_list(names) if isinstance(names, str) else [] if names is None else list(names)
        found = io.match_genes(names, self.genes.columns) if names else {}
        if required and (missing := [name for name in names if name not in found]):
            raise InputError(
                f"These genes were not measured, or were dropped as constant or barely expressed: {examples(missing)}. "
                f"The data have {examples(self.symbols)}."
            )
        return [found.get(name, name) for name in names]

    def find_pairs(self, pairs: Iterable[tuple[str, str]] | str, *, required: bool = True) -> list[tuple[str, str]]:
        """Return pairs of genes under the cohort's identifiers. A pair that is repeated is returned once.

        Parameters
        ----------
        pairs
            Pairs of symbols or identifiers; or the path of a table that has them in its columns gene_a and gene_b,
            or else in its first two. It needs no header.
        required
            Whether a gene that the cohort lacks is an error. Otherwise it keeps its name.

        Returns
        -------
        list of pairs

        Examples
        --------
        >>> import ssnkit
        >>> ssnkit.load_cohort(cohort="simulated_rewiring").find_pairs([("GENE001", "GENE002")])
        [('GENE001', 'GENE002')]
        """
        if isinstance(pairs, str):
            header, *rows = read_pairs(pairs)
            is_pair = io.match_genes(header, self.genes.columns) or all(map(is_gene, header))
            pairs = [header, *rows] if is_pair else rows
        ends = self.find_genes([gene for pair in pairs for gene in pair], required=required)
        return list(dict.fromkeys(zip(ends[::2], ends[1::2], strict=True)))

    def find_anchors(self, anchors: Iterable[str] | str | None) -> dict[str, list[str]]:
        """Return the options of `sponge.network` that test some genes against the others.

        Parameters
        ----------
        anchors
            Genes, as `find_genes` accepts them; those in a file need not all be measured. "lncrna" sets the lncRNAs
            against the protein-coding genes, and None sets no option.

        Returns
        -------
        dict
            `anchors`, and for "lncrna" also `among`.

        Examples
        --------
        >>> import ssnkit
        >>> ssnkit.load_cohort(cohort="simulated_cerna").find_anchors(["GENE001"])
        {'anchors': ['GENE001']}
        """
        if anchors is None:
            return {}
        if not isinstance(anchors, str):
            return {"anchors": self.find_genes(anchors)}
        if anchors != "lncrna":
            listed = self.find_genes(anchors, required=False)
            return {"anchors": [gene for gene in listed if gene in self.genes] or self.find_genes(listed)}
        lncrnas, mrnas = (self.genes.columns[self.types == kind].tolist() for kind in ("lncRNA", "protein-coding"))
        if not lncrnas or not mrnas:
            raise InputError(
                f"Of the genes, {len(lncrnas):,} are known as human lncRNAs and {len(mrnas):,} as protein-coding. "
                "Give both kinds under genes, or name your lncRNAs in a file and give that as anchors."
            )
        if self.targets is not None and not self.targets.gene.isin(lncrnas).any():
            raise InputError(f"The prior covers none of the {len(lncrnas):,} lncRNAs. Add mircode to targets.")
        return {"anchors": lncrnas, "among": mrnas}

    def choose_genes(
        self,
        n_genes: int | Literal["auto"] | None,
        *,
        gene_list: Iterable[str] | str | None = None,
        also: Iterable[str] = (),
        method: str = "pearson",
        motif: Edges | None = None,
        out: str | None = None,
    ) -> pd.DataFrame:
        """Return the expression of the genes that a network is to be built from.

        Parameters
        ----------
        n_genes
            The number of most variable genes to take, or None for all. "auto" means 2,000 for Pearson networks, the
            genes of the `motif` for PANDA, and otherwise 500.
        gene_list
            Genes to take instead, as `find_genes` accepts them.
        also
            Genes to take in any case.
        method
            The method that will build the networks.
        motif
            PANDA's motif prior, as a table or a file.
        out
            The folder of PANDA's networks. If it holds those of the 500 most variable genes, "auto" keeps to them.

        Returns
        -------
        DataFrame
            Samples x genes.

        Examples
        --------
        >>> import ssnkit
        >>> ssnkit.load_cohort(cohort="simulated_rewiring").choose_genes(20).shape
        (100, 20)
        """
        listed = self.find_genes(gene_list)
        if n_genes == "auto" and motif is not None and not listed:
            return default_genes(self.genes, motif, self.find_genes(also), out)
        usual = USUAL_GENES if method == "pearson" else USUAL_GENES_OTHERWISE
        chosen = listed or most_variable(self.genes, usual if n_genes == "auto" else n_genes or self.genes.size).columns
        return self.genes[list(dict.fromkeys([*chosen, *self.find_genes(also)]))]

    def panda_priors(
        self, genes: pd.DataFrame, motif: Edges | None, ppi: Edges | None = None
    ) -> dict[str, pd.DataFrame]:
        """Read PANDA's priors, and give the motifs' targets the cohort's identifiers.

        Parameters
        ----------
        genes
            The network's genes, as from `choose_genes`.
        motif, ppi
            The regulators' targets and their interactions, as tables or files.

        Returns
        -------
        dict
            Whichever of `motif` and `ppi` were given, for `ssnkit.panda` or `ssnkit.differential_targeting`.

        Examples
        --------
        >>> import ssnkit
        >>> simulated, motif = ssnkit.datasets.simulate_targeting()
        >>> cohort = ssnkit.load_cohort(genes=simulated.genes)
        >>> ssnkit.panda(cohort.genes, **cohort.panda_priors(cohort.genes, motif)).shape
        (10, 100)
        """
        tables = {} if motif is None else {"motif": matched_motif(motif, genes.columns)}
        return tables if ppi is None else tables | {"ppi": read_prior(ppi, "interaction")}

    def networks(
        self,
        genes: pd.DataFrame,
        *,
        method: str = "pearson",
        reference: object = None,
        motif: Edges | None = None,
        ppi: Edges | None = None,
        out: str | None = None,
        **run: Unpack[RunOptions],
    ) -> SampleNetworks:
        """Build each sample's network by a method's name. By default, this is `ssnkit.lioness(genes)`.

        Parameters
        ----------
        genes
            Some of the cohort's genes, as from `choose_genes`.
        method
            LIONESS over "pearson", "spearman", "partial" or "panda"; or "ssn", "sweet" or "bonobo".
        reference
            For SSN, the group whose samples are the reference.
        motif, ppi
            For PANDA, the regulators' targets and their interactions, as tables or files.
        out
            A folder in which refitted networks are kept, so that an interrupted run resumes.
        executor, progress
            Where the work runs, and whether a bar shows its progress.

        Returns
        -------
        SampleNetworks

        Examples
        --------
        >>> import ssnkit
        >>> cohort = ssnkit.load_cohort(cohort="simulated_rewiring", group="group")
        >>> len(cohort.networks(cohort.choose_genes(20), method="ssn", reference="A"))
        100
        """
        tables = self.panda_priors(genes, motif, ppi)
        if method == "ssn":
            if self.groups is None or reference is None:
                raise InputError("SSN needs a cohort with a group, and the label of the reference group.")
            tables["reference"] = genes[self.groups.isin(io.match_labels([reference], self.groups))]
        if method == "sweet":
            tables["all_genes"] = pd.concat([self.genes, self.constant_genes], axis=1)
        return by_name(method, genes, out=out, **tables, **run)

    def survival(self, time: str | None = None, event: str | None = None) -> pd.DataFrame:
        """Return the samples' survival, as `io.survival` does. A patient with two samples is refused.

        Parameters
        ----------
        time, event
            The sample table's columns, if they do not have the usual names.

        Returns
        -------
        DataFrame
            Each sample's `time`, and its `event`: 1, or 0 if it is censored.

        Examples
        --------
        >>> import ssnkit
        >>> list(ssnkit.load_cohort(cohort="simulated_rewiring").survival())
        ['time', 'event']
        """
        table = io.survival(self.samples, time, event)
        in_blocks = self.blocks is not None and not self.blocks[self.blocks.index.isin(table.index)].is_unique
        if in_blocks or not patients_of(self.samples.loc[table.index]).is_unique:
            raise InputError(
                "Survival needs one sample for each patient, so no blocks, and no patient twice. "
                "Run it as a study of its own, with keep: {sample_type: tumour} or the like."
            )
        return table

    def check_design(self, survival: pd.DataFrame | None = None) -> None:
        """Raise now the errors that the tests would raise of the groups and covariates, or of too few events.

        Networks can take hours to build, so the tests are tried on a few random genes first.

        Parameters
        ----------
        survival
            The table from `survival`, if it is to be tested too.

        Examples
        --------
        >>> import ssnkit
        >>> cohort = ssnkit.load_cohort(cohort="simulated_rewiring", group="group")
        >>> cohort.check_design(cohort.survival())
        """
        noise = pd.DataFrame(np.random.default_rng(0).normal(size=(len(self.genes), 3)), self.genes.index)
        if self.groups is not None:
            design = self.design if self.mirnas is None else self.design | {"covariates": None}
            quietly(differential_edges, lioness(noise), self.groups, **design)
        if survival is not None:
            named = self.samples.filter([] if self.covariates is None else self.covariates.columns)
            quietly(cox, noise, survival, covariates=named, top=1)

    def gene_sets(self, source: str = "go", *, among: Iterable[str] | None = None) -> dict[str, list[str]]:
        """Read gene sets, and return them in the cohort's identifiers.

        Parameters
        ----------
        source
            The path of a GMT file, or "go" for the Gene Ontology's human biological processes.
        among
            The genes to keep, such as those of a network. By default, all of the cohort's.

        Returns
        -------
        dict
            The cohort's genes in each set that has any.

        Examples
        --------
        >>> import ssnkit
        >>> genes = ssnkit.datasets.simulate_rewiring().genes.rename(columns={"GENE001": "SOST"})
        >>> ssnkit.load_cohort(genes=genes).gene_sets()["ossification"]
        ['SOST']
        """
        sets = io.go_processes() if source == "go" else io.read_gmt(source)
        members = sorted(set().union(*sets.values()))
        known = list(self.genes.columns if among is None else among)
        own = io.match_genes(members, known)
        if not own and source != "go":
            raise InputError(f"No gene of {source} ({examples(members, 3)}) is among these: {examples(known, 3)}.")
        return {name: found for name, genes in sets.items() if (found := [own[gene] for gene in genes if gene in own])}
