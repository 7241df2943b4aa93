"""LIONESS over Pearson correlation, in closed form."""

import numpy as np
import pandas as pd

from ssnkit.columns import unit
from ssnkit.networks.base import Recipe
from ssnkit.networks.layout import Layout
from ssnkit.networks.rank_one import RankOneNetworks, Side

PEARSON = "LIONESS, Pearson"


def lioness_pearson(*tables: pd.DataFrame) -> RankOneNetworks:
    """Networks among the columns of one checked table, or between those of two. Leaving out is κ = −N/(N − 1)."""
    n = len(tables[0])
    kappa = np.full(n, -n / (n - 1))
    return RankOneNetworks(
        tables[0].index,
        Layout(tables[0].columns, tables[-1].columns, undirected=len(tables) == 1),
        Recipe(PEARSON, lioness_pearson, tables),
        [Side(unit(table.to_numpy()), kappa) for table in tables],
        base=1.0,
        gain=np.full(n, 1.0 - n),
        kappa=kappa,
    )
