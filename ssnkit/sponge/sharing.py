"""Which miRNAs two genes share."""

import numpy as np
import pandas as pd

from ssnkit.checks import require_columns
from ssnkit.networks.layout import LabelledPairs, pair_labels
from ssnkit.sponge.mscor import list_shared


def shared_mirnas(pairs: LabelledPairs, regulators: pd.DataFrame) -> pd.Series:
    """Name the miRNAs that regulate both genes of each pair.

    Parameters
    ----------
    pairs
        A list of gene pairs, or a table with gene_a and gene_b.
    regulators
        Each gene's miRNAs (gene, mirna), as from `select_mirnas`.

    Returns
    -------
    Series
        Each pair's shared miRNAs, joined by ", "; empty text if there are none. It aligns with a table of pairs.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import sponge
    >>> regulators = pd.DataFrame({"gene": ["PTEN", "PTEN", "PTENP1"], "mirna": ["miR-19b", "miR-21", "miR-21"]})
    >>> sponge.shared_mirnas([("PTEN", "PTENP1"), ("PTEN", "MYC")], regulators).tolist()
    ['miR-21', '']
    """
    index = pairs.index if isinstance(pairs, pd.DataFrame) else None
    return pd.Series(joined_names(*pair_bits(pairs, regulators)), index=index, name="mirnas")


def pair_bits(pairs: LabelledPairs, regulators: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray, pd.Index]:
    """Return the regulators as rows of bits, the rows of each pair's two genes, and the miRNA of each bit."""
    require_columns(regulators, ["gene", "mirna"], "The table of regulators")
    rows, genes = pd.factorize(regulators.gene.to_numpy())
    columns, mirnas = pd.factorize(regulators.mirna.to_numpy())
    bits = as_bits(rows, columns, len(genes) + 1, len(mirnas))  # unknown genes, at -1, find the empty last row
    a, b = (pd.Index(genes).get_indexer(end).astype(np.int32) for end in pair_labels(pairs))
    return bits, a, b, pd.Index(mirnas)


def joined_names(bits: np.ndarray, a: np.ndarray, b: np.ndarray, mirnas: pd.Index) -> pd.arrays.ArrowStringArray:
    import pyarrow as pa
    import pyarrow.compute as pc

    starts, places = list_shared(bits, a, b)
    names = pa.array(list(map(str, mirnas)), pa.large_string()).take(places)
    joined = pc.binary_join(pa.LargeListArray.from_arrays(starts, names), pa.scalar(", ", pa.large_string()))
    return pd.arrays.ArrowStringArray(joined)


def as_bits(genes: np.ndarray, mirnas: np.ndarray, n_genes: int, n_mirnas: int) -> np.ndarray:
    """Return genes x words, with a bit set for each (gene, miRNA) pair."""
    bits = np.zeros((n_genes, n_mirnas // 64 + 1), dtype=np.uint64)
    np.bitwise_or.at(bits, (genes, mirnas // 64), np.uint64(1) << (mirnas % 64).astype(np.uint64))
    return bits
