"""Files that list genes, or pairs of genes."""

import re

from ssnkit.errors import InputError
from ssnkit.graph import ENDS
from ssnkit.io.files import reading
from ssnkit.io.tables import read_cells

ONE_PAIR = re.compile(r'"?([^\s,;"]+)"?[ \t,;]+"?([^\s,;"]+)"?')


def read_gene_list(path: str) -> list[str]:
    with reading(path) as file:
        return [name for line in file.text.splitlines() if (name := line.strip(' \t,;"'))]


def read_pairs(path: str) -> list[tuple[str, str]]:
    """Return the columns gene_a and gene_b, or else the first two. The header comes first, as there may be none."""
    with reading(path) as file:
        if file.format == "text" and (only := ONE_PAIR.fullmatch(file.text.strip())):  # it would pass for a header
            return [(ENDS[0], ENDS[1]), (only[1], only[2])]
        cells = read_cells(file)
        if cells.shape[1] < 2:
            raise InputError("A table of pairs needs two columns of genes.")
    cells = cells[ENDS] if set(ENDS) <= set(cells.columns) else cells.iloc[:, :2]
    return [tuple(cells.columns), *cells.itertuples(index=False, name=None)]
