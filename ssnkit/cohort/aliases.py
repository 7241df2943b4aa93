"""The other names of a cohort's miRNAs: from the user's map, and from TargetScan's family table."""

from dataclasses import dataclass
from functools import cached_property

from ssnkit.cohort.account import Account
from ssnkit.cohort.features import read_map
from ssnkit.cohort.options import CohortOptions
from ssnkit.datasets import download
from ssnkit.io.mirnas import mirna_key, read_families

UNLISTED = [
    ["hsa-miR-203a-3p", "MIMAT0000264"],
    ["hsa-miR-506-3p", "MIMAT0002878"],
    ["hsa-miR-500b-5p", "MIMAT0016925"],
]
"""The shipped priors have these miRNAs, but TargetScan's table leaves their accessions empty."""


@dataclass
class Aliases:
    """Each table is read, and if need be downloaded, only when it is asked for."""

    options: CohortOptions
    account: Account

    def family_file(self) -> str:
        if self.options.families:
            return self.options.families
        path = download.ensure("mirna_families")[0]
        self.account.add_published("mirna_families")
        return str(path)

    @cached_property
    def mapped(self) -> dict[str, list[str]]:
        """The names that `mirna_map` gives for each `mirna_key`."""
        if self.options.mirna_map is None:
            return {}
        pairs = read_map(self.options.mirna_map).to_numpy().tolist()
        self.account.add_file(self.options.mirna_map)
        return self._both_ways(pairs)

    @cached_property
    def listed(self) -> dict[str, list[str]]:
        """The family table's accession for the key of each name, and its name for each accession."""
        members = read_families(self.family_file(), species=self.options.species)
        if self.options.families:
            self.account.add_file(self.options.families)
        pairs = members.loc[members["accession"] != "", ["mirna", "accession"]].to_numpy().tolist()
        names = set(members["mirna"])
        return self._both_ways(pairs + [pair for pair in UNLISTED if pair[0] in names])

    def key(self, name: str) -> str:
        return mirna_key(name, self.options.species)

    def _both_ways(self, pairs: list[list[str]]) -> dict[str, list[str]]:
        others: dict[str, list[str]] = {}
        for name, other in [*pairs, *(pair[::-1] for pair in pairs)]:
            others.setdefault(self.key(name), []).append(other)
        return others
