import itertools

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text
from scipy.spatial.distance import pdist

from ssnkit import plot
from ssnkit.plot.canvas import BLUE, RED
from ssnkit.plot.placement import positions

BAD = r"_a$\nosuch{$b"  # as a formula it cannot be drawn, and legends drop names that start with _
rng = np.random.default_rng(0)
TABLE = pd.DataFrame(rng.normal(size=(24, 3)), [f"s{i}" for i in range(24)], [BAD, "B", "C"])
GROUPS = pd.Series([BAD, "other"] * 12, TABLE.index, name=BAD)
X, Y = TABLE[BAD], TABLE["B"]
LONG = TABLE.assign(group=GROUPS, n_mirnas=[1, 2] * 12, cor=[0.2] * 12 + [0.3] * 12, mscor=Y)
CENTRAL = pd.DataFrame({"degree": [40, 2, 1], "pagerank": [0.6, 0.3, 0.1]}, [BAD, "B", "C"])
FOREST = pd.DataFrame({"estimate": [1, 2], "low": 0, "high": 3, "hue": [BAD, "x"]}, [BAD, BAD])
PAIRS = [(0, i) for i in range(1, 20)] + [(20 + 2 * i, 21 + 2 * i) for i in range(31)]
HUB = pd.DataFrame([(f"GENE{a}", f"GENE{b}") for a, b in PAIRS], columns=["gene_a", "gene_b"])
HUB["effect"] = np.arange(1, 51) * np.tile([1, -1], 25)

FIGURES = {
    "network": lambda n, ax: plot.network(HUB[: n // 4], weight="effect", labels={"GENE0": BAD}, ax=ax),
    "samples": lambda n, ax: plot.samples(TABLE[:n], GROUPS, ax=ax),
    "edge_scatter": lambda n, ax: plot.edge_scatter(X[:n], Y, GROUPS, ax=ax),
    "scatter": lambda n, ax: plot.scatter(X[:n], Y, diagonal=True, highlight=X > 0, ax=ax),
    "by_group": lambda n, ax: plot.by_group(X[:n], GROUPS, ax=ax),
    "degree_distribution": lambda n, ax: plot.degree_distribution(CENTRAL[:n], ax=ax),
    "centrality": lambda n, ax: plot.centrality(CENTRAL[:n], "pagerank", top=2, ax=ax),
    "bars": lambda n, ax: plot.bars(CENTRAL.degree[:n], xlabel=BAD, ax=ax),
    "against_null": lambda n, ax: plot.against_null(X[:n], 3, xlabel=BAD, ax=ax),
    "distributions": lambda n, ax: plot.distributions(LONG[:n], x=BAD, hue="group", ax=ax),
    "null_grid": lambda n, ax: plot.null_grid(LONG[:n], ax=ax),
    "quantiles": lambda n, ax: plot.quantiles(X[:n], Y, xlabel=BAD, ylabel=BAD, ax=ax),
    "lines": lambda n, ax: plot.lines(LONG[:n], x="cor", y=BAD, hue="group", log="x", ax=ax),
    "heatmap": lambda n, ax: plot.heatmap(TABLE.corr()[:n], center=0, annotate=True, label=BAD, ax=ax),
    "clustered": lambda n, ax: plot.clustered(TABLE[:n], GROUPS, ax=ax),
    "intervals": lambda n, ax: plot.intervals(FOREST[:n], reference=1, xlabel=BAD, ax=ax),
    "volcano": lambda n, ax: plot.volcano(CENTRAL[:n].assign(effect=-1, p_value=0.0, p_adj=0.0), negative=BAD, ax=ax),
    "kaplan_meier": lambda n, ax: plot.kaplan_meier(X.abs()[:n], Y > 0, GROUPS, ax=ax),
}


@pytest.fixture
def ax():
    return Figure((7.5, 6), layout="constrained").subplots()


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("rows", [24, 0])
@pytest.mark.parametrize("name", plot.__all__)
def test_draws_any_name_and_no_rows_and_leaves_settings_alone(name, rows, ax):
    mpl.get_backend()  # matplotlib settles this setting on first use
    before = mpl.rcParams.copy()
    assert FIGURES[name](rows, ax) is ax
    ax.figure.draw_without_rendering()
    assert mpl.rcParams.copy() == before
    if rows and name not in ("degree_distribution", "null_grid"):
        assert BAD.replace("$", r"\$") in [text.get_text() for text in ax.figure.findobj(Text)]


@pytest.mark.parametrize("draw", [plot.samples, plot.clustered, lambda t, g, ax: plot.edge_scatter(X, Y, g, ax=ax)])
def test_continuous_groups_get_a_colour_bar(draw, ax):
    draw(TABLE, TABLE["C"].rename("age"), ax=ax)
    assert ax.get_legend() is None
    assert "age" in [child.get_ylabel() for child in ax.child_axes]


def test_network_names_every_gene_without_overlap(ax):
    plot.network(HUB, weight="effect", ax=ax).figure.draw_without_rendering()
    boxes = [Text.get_window_extent(tag) for tag in ax.findobj(Annotation) if tag.get_visible()]
    assert len(boxes) == 82
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_network_shows_sign_size_and_threshold(ax):
    edges = pd.DataFrame({"gene_a": ["a", "a"], "gene_b": ["b", "c"], "effect": [1.0, -3.0]})
    plot.network(edges, weight="effect", node_values=pd.Series({"c": -4, "b": 1.49, "a": 1.51}), ax=ax)
    lines = ax.findobj(LineCollection)[1]
    assert [to_hex(colour) for colour in lines.get_colors()] == [RED, BLUE]
    assert lines.get_linewidths()[0] < lines.get_linewidths()[1]
    assert [to_hex(fill) == "#ffffff" for fill in ax.collections[-1].get_facecolors()] == [False, True, False]


def test_network_adds_only_shared_mirnas_and_says_what_it_cut(ax):
    mirnas = pd.DataFrame({"gene": ["GENE0", "GENE1", "GENE1"], "mirna": ["both", "both", "one"]})
    plot.network(HUB, weight="effect", mirnas=mirnas, max_edges=1, ax=ax)
    assert {tag.get_text() for tag in ax.findobj(Annotation)} == {"GENE0", "GENE1", "both"}
    assert "first 1 of 50" in ax.get_legend().get_title().get_text()


def test_layout_is_repeatable_apart_and_compact():
    place = positions(HUB, aspect=1.4)
    pd.testing.assert_frame_equal(place, positions(HUB, aspect=1.4))
    assert pdist(place[["x", "y"]]).min() > 0.9
    assert 1 < np.ptp(place.x) / np.ptp(place.y) < 2


def test_fits_match_samples_by_label(ax):
    y = X * GROUPS.map({BAD: 2, "other": -1})
    plot.edge_scatter(X, y[::-1], GROUPS.sample(frac=1, random_state=0), ax=ax)
    assert [np.polyfit(*line.get_data(), 1)[0] for line in ax.lines] == pytest.approx([2, -1])


def test_kaplan_meier_by_hand(ax):
    plot.kaplan_meier(pd.Series([1, 2, 3, 4]), pd.Series([1, 0, 1, 0]), pd.Series(["a"] * 4), ax=ax)
    assert ax.lines[0].get_ydata() == pytest.approx([1, 3 / 4, 3 / 8, 3 / 8])
    assert ax.lines[1].get_xydata() == pytest.approx(np.array([[2, 3 / 4], [4, 3 / 8]]))


def test_clustered_brings_like_samples_together(ax):
    plot.clustered(TABLE.add(20 * (GROUPS == BAD), axis=0), GROUPS[::-1], ax=ax)
    strip = ax.child_axes[-1].images[0].get_array()[0, :, 0]
    assert np.count_nonzero(np.diff(strip)) == 1


def test_a_directed_network_marks_regulators_and_edges_outside_the_prior(ax):
    plot.network(HUB[:4].assign(in_prior=[True, False, True, True]), weight="effect", directed=True, ax=ax)
    assert {"regulator", "not in the prior"} <= {text.get_text() for text in ax.get_legend().get_texts()}
    assert [patch.get_linestyle() for patch in ax.patches].count("--") == 1


def test_a_gene_that_only_ties_for_a_place_is_not_named_as_a_leader():
    table = pd.DataFrame({"degree": [5, 4, 3, 2], "betweenness": [9, 8, 8 + 1e-13, 8]}, [*"ABCD"])
    for top, named in ((3, {"A"}), (4, set("ABCD"))):
        ax = plot.centrality(table, "betweenness", top=top, ax=Figure().subplots())
        ax.figure.draw_without_rendering()
        assert {text.get_text() for text in ax.findobj(Annotation)} == named
