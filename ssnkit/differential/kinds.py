"""Say what happened to an edge: its correlation in each group, and whether it was gained, lost or reversed."""

import numpy as np
import pandas as pd

from ssnkit.columns import pair_correlations
from ssnkit.differential.fisher_z import FisherNetworks
from ssnkit.differential.rewiring import Rewiring
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import Pairs
from ssnkit.networks.rank_one import RankOneNetworks

REVERSED_SHARE = 1 / 3
"""A correlation of the other sign counts as none, unless it has this share of the stronger one's size."""


def described(nets: SampleNetworks, rewiring: Rewiring, pairs: Pairs, sums: np.ndarray) -> pd.DataFrame:
    """Return the columns `r_<group>` and `kind`, as far as they mean anything for these networks and this design."""
    design = rewiring.design
    if isinstance(nets, FisherNetworks):
        # Read off the fitted model, they cannot contradict its effect, and they cost nothing.
        r = nets.correlations(design.fitted_levels(sums))
    elif design.levels and _follows_correlation(nets):
        values = rewiring.tables[0].to_numpy()
        r = np.array([pair_correlations(values[rows], *pairs) for rows in rewiring.members])
    else:
        return pd.DataFrame(index=range(len(pairs[0])))
    table = pd.DataFrame(r.T, columns=[f"r_{level}" for level in design.levels or ("high", "low")])
    if len(r) == 2:
        agrees = (r[0] - r[1]) * design.effects(sums[-1:]) >= 0
        table["kind"] = pd.Series(kinds(*r), dtype="str").where(agrees)
    return table


def kinds(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    weaker, stronger = np.sort(np.abs([first, second]), axis=0)
    is_reversed = (first * second < 0) & (weaker >= REVERSED_SHARE * stronger)
    return np.select([is_reversed, np.abs(first) > np.abs(second)], ["reversed", "gained"], "lost")


def _follows_correlation(nets: SampleNetworks) -> bool:
    """The weights of PANDA, partial correlation and mscor also depend on other genes."""
    of_samples = getattr(nets, "nets", nets)  # the means of patients wrap their samples' networks
    is_plain = isinstance(of_samples, RankOneNetworks) or nets.recipe.method == "LIONESS, spearman"
    return is_plain and nets.layout.undirected
