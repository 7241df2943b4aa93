"""LIONESS over Pearson correlation, in closed form."""

import numpy as np
import pandas as pd

from ssnkit.columns import unit
from ssnkit.networks.base import Recipe
from ssnkit.networks.rank_one import RankOneNetworks, Side

PEARSON = "LIONESS, Pearson"


def lioness_pearson(*tables: pd.DataFrame) -> RankOneNetworks:
    """Networks among the columns of one checked table, or between those of two. Leaving out is κ = −N/(N − 1)."""
    n = len(tables[0])
    sides = [Side(unit(table.to_numpy()), np.full(n, -n / (n - 1))) for table in tables]
    return RankOneNetworks(Recipe(PEARSON, lioness_pearson, tables), sides, base=1.0, gain=np.full(n, 1.0 - n))
