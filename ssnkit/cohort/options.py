"""What `load_cohort` reads, and how. Studies take these options as parameters, so each default stands here alone."""

import os
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, model_validator

from ssnkit.errors import InputError
from ssnkit.io.transform import MIN_COUNT, MIN_SHARE, MIN_VALUE
from ssnkit.validated import Validated


def _path_or_table(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, pd.Series | np.ndarray):
        return pd.DataFrame(value)
    return value.to_df() if hasattr(value, "to_df") else value


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value


Given = Annotated[str | pd.DataFrame, BeforeValidator(_path_or_table)]
CohortName = Literal[
    "osteosarcoma",
    "liver",
    "breast_train",
    "breast_test",
    "simulated_rewiring",
    "simulated_cerna",
    "simulated_subtypes",
]
Label = Annotated[bool | int | float | str, BeforeValidator(_plain)]
Orientation = Literal["auto", "samples_in_columns", "samples_in_rows"]
Transform = Literal["auto", "counts", "log", "none"]
SHIPPED_PRIORS = ("targetscan", "mircode")
NAMED_PRIORS = (*SHIPPED_PRIORS, "simulated", "none")
WITH_OWN_PRIOR = ("simulated_cerna", "simulated_subtypes")


class GeneOptions(Validated):
    """Gene expression, and what is known of the samples."""

    genes: Given | list[Given] | None = Field(
        None,
        description="Your gene expression: a file, a folder of samples' files, or a GDC sample sheet. "
        "A list of these is joined by sample, and `file#part` names a sheet or an object.",
    )
    samples: Given | list[Given] | None = Field(None, description="Your sample table, or a list of several to join.")
    cohort: CohortName | None = Field(None, description="The name of a shipped cohort, in place of your own files.")
    keep: dict[str, Label | list[Label]] = Field(
        {}, description="Use only the samples with these values. An example is `{sample_type: tumour}`."
    )
    orientation: Orientation = Field("auto", description="Whether the samples are the columns or the rows of `genes`.")
    transform: Transform = Field(
        "auto",
        description="How the values are put on a log scale. `counts` takes log-CPM, `log` takes log2(value + 1), "
        "and `auto` judges by the values.",
    )
    min_count: float = Field(MIN_COUNT, ge=0, description="The count at which a gene or miRNA is expressed.")
    min_value: float = Field(MIN_VALUE, ge=0, description="The TPM, FPKM or intensity at which it is expressed.")
    min_share: float = Field(
        MIN_SHARE, ge=0, le=1, description="A transform keeps what is expressed in this share of the samples."
    )
    impute: float | None = Field(
        None,
        ge=0,
        le=0.5,
        description="The largest share of a gene's values that may be missing. "
        "Its median fills the gaps, and genes that lack more are left out.",
    )
    collapse: Literal["mean", "sum", "highest"] | None = Field(
        None, description="How to merge repeated genes or samples. `highest` keeps the one with the highest mean."
    )
    gene_map: Given | None = Field(None, description="A table of two columns: each probe or transcript, and its gene.")
    id_column: str | None = Field(None, description="The column of row names in `genes`, if it is not the first.")
    sample_column: str | None = Field(
        None, description="The sample table's column of names. By default it is the one that fits best."
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark, where 1,234 could mean two things.")
    drop_dates: bool = Field(False, description="Leave out genes whose symbols a spreadsheet has turned into dates.")
    keep_outliers: bool = Field(False, description="Keep gross outliers, such as failed libraries.")

    @model_validator(mode="before")
    @classmethod
    def _samples_of_anndata(cls, values: dict) -> dict:
        holder = values.get("genes") if values.get("samples") is None else values["samples"]
        return values | {"samples": holder.obs} if holder is not None and hasattr(holder, "to_df") else values


class AdjustmentOptions(Validated):
    """What the analysis must allow for."""

    covariates: list[str] = Field([], description="The sample table's columns to adjust for, such as batch or age.")
    adjust_clusters: bool = Field(True, description="Adjust for clear clusters of samples that no covariate explains.")


class GroupOptions(Validated):
    """What is compared."""

    group: str | None = Field(
        None,
        description="The sample table's column of groups, or of a continuous outcome. "
        "`auto` takes a column called `group`, if there is one.",
    )
    contrast: list[Label] | None = Field(
        None,
        description="The groups to compare, as in `[yes, no]`. By default all groups are compared, "
        "and a number with more than five values is tested as a trend.",
    )
    blocks: str | None = Field(
        None,
        description="The column that names patients, pairs or matched sets. Repeated patients are found without it.",
    )


class MirnaOptions(Validated):
    """The miRNAs of the same samples, and which may bind which gene."""

    mirnas: Given | None = Field(None, description="Your miRNA expression: a file, a GDC sample sheet or a folder.")
    targets: Given | list[Given] | None = Field(
        None,
        description="The prior: `targetscan`, `mircode`, a file, or a list of these. "
        "`none` tries every miRNA for every gene, and `simulated` is a simulated cohort's own prior.",
    )
    mirna_orientation: Orientation = Field("auto", description="The same as `orientation`, for `mirnas`.")
    mirna_transform: Transform = Field("auto", description="The same as `transform`, for `mirnas`.")
    species: str = Field("human", description="The species whose rows of the prior are used, or `any`.")
    families: Annotated[str, BeforeValidator(_path_or_table)] | None = Field(
        None, description="Your own copy of TargetScan's table of families. By default it is downloaded if needed."
    )
    mirna_map: Given | None = Field(None, description="A table of two columns, with two names of each miRNA.")
    gene_column: str | None = Field(None, description="The prior's column of genes, if it has an unusual name.")
    mirna_column: str | None = Field(None, description="The prior's column of miRNAs, if it has an unusual name.")
    score_column: str | None = Field(None, description="The prior's column of scores, if it has an unusual name.")


class CohortOptions(MirnaOptions, AdjustmentOptions, GroupOptions, GeneOptions):
    """All that `load_cohort` takes."""

    essentials: ClassVar[tuple[str, ...]] = ("genes", "samples", "group", "contrast", "covariates", "mirnas", "targets")

    @property
    def priors(self) -> list[str | pd.DataFrame]:
        """The sources of the prior. A cohort has miRNAs if, and only if, there are some."""
        if self.targets is None and self.group is None and self.cohort in WITH_OWN_PRIOR:
            return ["simulated"]
        return [
            source.lower() if isinstance(source, str) and source.lower() in NAMED_PRIORS else source
            for source in as_list(self.targets)
        ]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not as_list(self.genes) and self.cohort is None:
            raise InputError("Give genes (the path of your expression file) or cohort (the name of a shipped one).")
        if self.genes is not None and self.cohort is not None:
            raise InputError("Give either cohort (a shipped one) or genes (your file), not both.")
        if self.mirnas is not None and not self.priors:
            raise InputError(NO_PRIOR)
        if self.priors and (self.genes is None) != (self.mirnas is None):
            raise InputError(NO_MIRNAS)
        if len(self.priors) > 1 and any(isinstance(source, str) and source == "none" for source in self.priors):
            raise InputError("targets cannot be both none and a prior.")
        if self.priors and self.blocks:
            raise InputError("A ceRNA network has no blocks. It keeps one sample of each patient instead.")
        return self


NO_PRIOR = "Give targets: targetscan, mircode, the path of your own prior, or none to try every miRNA."
NO_MIRNAS = "Give both genes and mirnas (your two expression files), or a shipped cohort alone."


def as_list(given: object) -> list:
    """One source or several as a list, in which no file stands twice."""
    sources = given if isinstance(given, list) else [] if given is None else [given]
    return list({source if isinstance(source, str) else id(source): source for source in sources}.values())
