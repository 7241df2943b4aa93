"""miRNA names: species, accessions and TargetScan's families."""

import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ssnkit.errors import InputError
from ssnkit.io.files import reading, require_column
from ssnkit.io.tables import plain_name, read_cells


class Species(NamedTuple):
    name: str
    prefix: str
    taxon: str
    latin: str

    def named_in(self, cells: pd.Series) -> pd.Series:
        return cells.str.lower().isin([*map(str.lower, self), f"{self.taxon}.0"])


ACCESSION = re.compile(r"MIMAT\d{7}")
DEFAULT_SPECIES = "human"
SPECIES = [
    Species("human", "hsa", "9606", "Homo sapiens"),
    Species("mouse", "mmu", "10090", "Mus musculus"),
    Species("rat", "rno", "10116", "Rattus norvegicus"),
    Species("rhesus", "mml", "9544", "Macaca mulatta"),
    Species("cow", "bta", "9913", "Bos taurus"),
    Species("pig", "ssc", "9823", "Sus scrofa"),
    Species("dog", "cfa", "9615", "Canis familiaris"),
    Species("chicken", "gga", "9031", "Gallus gallus"),
    Species("frog", "xtr", "8364", "Xenopus tropicalis"),
    Species("zebrafish", "dre", "7955", "Danio rerio"),
    Species("fly", "dme", "7227", "Drosophila melanogaster"),
    Species("worm", "cel", "6239", "Caenorhabditis elegans"),
    Species("arabidopsis", "ath", "3702", "Arabidopsis thaliana"),
]


def find_species(name: str) -> Species:
    for species in SPECIES:
        if str(name).lower() in map(str.lower, species):
            return species
    known = ", ".join(species.name for species in SPECIES)
    raise InputError(f'Unknown species {name!r}. Give one of {known}, or "any" for a file that holds only yours.')


def mirna_key(name: str, species: str) -> str:
    """Return what all spellings of a miRNA share. Case counts without an arm: mir-21 is the precursor of miR-21."""
    name = re.sub(r"[._]", "-", re.sub(r"(?<=[35]p)\.\d$", "", name))
    name = name if species == "any" else re.sub(rf"(?i)^{find_species(species).prefix}-", "", name)
    return name.lower() if re.search(r"(?i)-[35]p$", name) else name


def merged_names(name: str) -> list[str]:
    """Spell out the miRNAs in a name such as hsa-let-7a-5p/7c-5p, whose later ones leave out how they start."""
    first, *others = re.split(r" *[/+|,;] *", name)
    start = re.match(r"(?i)(.*?)(mir|let|lin)[-._]", first)
    if not start:
        return [first, *others]
    species, word = start.groups()
    names = [first]
    for other in others:
        if re.match(r"\d", other):
            stem = word if word.lower() == "mir" or re.match(r"7(?!\d)", other) else "miR"
            other = f"{stem}-{other}"
        names.append(species + other if re.match(r"(?i)(mir|let|lin)[-._]", other) else other)
    return names


def read_families(path: str | Path, *, species: str = DEFAULT_SPECIES) -> pd.DataFrame:
    r"""Read which miRNAs belong to each of TargetScan's families, in one species.

    Parameters
    ----------
    path
        TargetScan's file miR_Family_Info.txt.
    species
        A name such as "human" or "mouse", a prefix such as "hsa", or a taxon's number. "any" keeps every row.

    Returns
    -------
    DataFrame
        A row for each member: its `family`, its `seed`, its name `mirna`, and its miRBase `accession` ("" if it has
        none).

    Examples
    --------
    >>> from pathlib import Path
    >>> from ssnkit import io
    >>> _ = Path("families.txt").write_text(
    ...     "miR family\tSeed+m8\tSpecies ID\tMiRBase ID\tMiRBase Accession\n"
    ...     "miR-21-5p/590-5p\tAGCUUAU\t9606\thsa-miR-21-5p\tMIMAT0000076\n"
    ... )
    >>> io.read_families("families.txt").iloc[0].tolist()
    ['miR-21-5p/590-5p', 'AGCUUAU', 'hsa-miR-21-5p', 'MIMAT0000076']
    """
    return family_table(path, species).drop(columns="conservation")


def family_table(path: str | Path, species: str) -> pd.DataFrame:
    """Return what `read_families` does, and each family's `conservation`, which is higher the more it is conserved."""
    columns = {"miR family": "family", "Seed+m8": "seed", "MiRBase ID": "mirna", "MiRBase Accession": "accession"}
    with reading(path) as file:
        usual = {plain_name(name): name for name in [*columns, "Species ID"]}
        table = read_cells(file).rename(columns=lambda name: usual.get(plain_name(name), name))
        for name in usual.values():
            require_column(name, list(table.columns), "As TargetScan's family file, it")
        if species != "any":
            table = table[find_species(species).named_in(table["Species ID"])]
        if table.empty:
            raise InputError(f"It lists no miRNA of the species {species}.")
    stated = table.rename(columns=plain_name).get("familyconservation", pd.Series(0, index=table.index))
    table = table[list(columns)].rename(columns=columns)
    table["conservation"] = pd.to_numeric(stated, errors="coerce").fillna(0)
    # TargetScan numbers the isoforms of a miRNA, which have different seeds.
    return table.assign(mirna=table["mirna"].str.replace(r"\.\d$", "", regex=True)).reset_index(drop=True)
