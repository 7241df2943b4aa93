"""Gene sets, for enrichment."""

from pathlib import Path

from ssnkit import shipped
from ssnkit.errors import InputError
from ssnkit.io.files import reading


def read_gmt(path: str | Path) -> dict[str, list[str]]:
    r"""Read gene sets from a GMT file, such as those of MSigDB.

    Parameters
    ----------
    path
        The file. Each line has a name, a description and the genes, between tabs.

    Returns
    -------
    dict
        The list of genes of each set, by its name.

    Examples
    --------
    >>> from pathlib import Path
    >>> from ssnkit import io
    >>> _ = Path("sets.gmt").write_text("p53 pathway\tmy own\tTP53\tMDM2\n")
    >>> io.read_gmt("sets.gmt")
    {'p53 pathway': ['TP53', 'MDM2']}
    """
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
    """Return the Gene Ontology's human biological processes of 10 to 500 genes. They come with the kit.

    Returns
    -------
    dict
        The list of gene symbols of each process, by its term.

    Examples
    --------
    >>> from ssnkit import io
    >>> "TP53" in io.go_processes()["cellular senescence"]
    True
    """
    return read_gmt(shipped.path("data", "go_processes.gmt.gz"))
