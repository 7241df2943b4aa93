"""Replace the miRNA families that a prior lists with their members."""

import re

import pandas as pd

from ssnkit.errors import counted, examples
from ssnkit.io.mirnas import merged_names
from ssnkit.notes import note, note_dropped

NAME = re.compile(r"(?i)(?:mir|let|lin)-(\d+)([a-z]*)(?:-\d+)??(-[35]p)?$")
"""The number, letters and arm of a miRNA. The number of its locus, as in miR-16-1-3p, is passed over."""


def expanded(pairs: pd.DataFrame, members: pd.DataFrame, *, only_families: bool) -> pd.DataFrame:
    """Expand the families, which may be named or given by their seed. Single miRNAs may stand among them."""
    lookup = members.melt("mirna", ["family", "seed"], value_name="key")[["key", "mirna"]].drop_duplicates()
    known, single = set(lookup["key"]), {name.partition("-")[2] for name in members["mirna"]}
    unknown = [name for name in pairs["mirna"].unique() if name not in known]
    if not only_families:
        unknown = [name for name in unknown if "/" in name or (NAME.match(name) and name not in single)]
    # TargetScan's own lists also have families that the species lacks, whose names may resemble those that it has.
    older = {} if only_families else _by_members(unknown, members)
    if older:
        shown = examples((f"{family} = {' + '.join(names)}" for family, names in older.items()), 2)
        why = "Where arms are not given, the seed is the one that most members share, and then the most conserved."
        note(f"Looked up {counted(len(older), 'family name')} by the members: {shown}.", why)
    lost = [name for name in unknown if name not in older]
    note_dropped(lost, "family name", "The family table does not list them, or does not tell which arm is meant.")
    found = [(family, name) for family, names in older.items() for name in names]
    lookup = pd.DataFrame([*lookup.to_numpy().tolist(), *found], columns=["key", "mirna"])
    grown = pairs.rename(columns={"mirna": "key"}).merge(lookup, on="key")[list(pairs.columns)]
    return pd.concat([pairs[~pairs["mirna"].isin([*known, *unknown])], grown], ignore_index=True)


def _by_members(families: list[str], members: pd.DataFrame) -> dict[str, list[str]]:
    """Resolve names such as miRcode's miR-15abc/16/195, which omit arms and mix species, to the seed that fits best."""
    parts = members["mirna"].str.extract(NAME).fillna("").set_axis(["number", "letter", "arm"], axis=1)
    short = members["mirna"].str.partition("-")[2]
    found = {}
    for family in families:
        spelt = members["mirna"][short.isin(merged_names(family))]
        if short[spelt.index].nunique() == len(merged_names(family)):  # mature names in full mean no others
            found[family] = sorted(set(spelt))
            continue
        votes = pd.Series(0, index=members.index)
        for name in filter(None, map(NAME.search, merged_names(family))):
            number, letters, arm = name.groups()
            same_letter = parts["letter"].isin(list(letters)) if letters else True
            votes += (parts["number"] == number) & same_letter & (parts["arm"].isin([arm, ""]) if arm else True)
        seeds = members.assign(votes=votes)[votes > 0].groupby("seed").agg({"votes": "sum", "conservation": "max"})
        best = seeds.nlargest(1, ["votes", "conservation"], keep="all").index
        # Seeds that tie are either isoforms of one miRNA, or arms that cannot be told apart.
        tied = [set(members["mirna"][members["seed"] == seed]) for seed in best]
        if tied and (common := set.intersection(*tied)):
            found[family] = sorted(common)
    return found
