"""Gene sets, for enrichment."""

from pathlib import Path

from ssnkit import shipped
from ssnkit.errors import InputError
from ssnkit.io.files import reading


def read_gmt(path: str | Path) -> dict[str, list[str]]:
    """Read gene sets by name. Each line has a name, a description and the genes, between tabs."""
    sets: dict[str, list[str]] = {}
    with reading(path) as file:
        for number, line in enumerate(file.text.split("\n"), 1):
            name, *fields = (field.strip().strip('"') for field in line.split("\t"))
            genes = list(dict.fromkeys(filter(None, fields[1:])))
            if not (name or genes) or name.startswith("#"):
                continue
            if not (name and fields):
                raise InputError(f"Line {number} should have a name, a description and genes, with tabs between them.")
            if sets.setdefault(name, genes) != genes:
                raise InputError(f"Line {number} defines the set {name!r} again, differently. Rename one of the two.")
    return sets


def go_processes() -> dict[str, list[str]]:
    """Return the Gene Ontology's human biological processes of 10 to 500 genes, as symbols by term."""
    return read_gmt(shipped.path("data", "go_processes.gmt.gz"))
