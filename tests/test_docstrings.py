"""Every public call explains its parameters and its result, and has an example that runs."""

import doctest
import inspect
import re

import matplotlib.pyplot as plt
import pytest

import ssnkit
from ssnkit import datasets, io, plot, sponge
from ssnkit.differential.scores import PermutationResult


def is_public_method(name):
    return not name.startswith("_") and inspect.isfunction(getattr(ssnkit.PreparedCohort, name))


def public_calls():
    methods = {
        ssnkit.SampleNetworks: ["sample", "items", "edges", "random_edges", "strength", "select", "scores"],
        ssnkit.PreparedCohort: [name for name in vars(ssnkit.PreparedCohort) if is_public_method(name)],
        PermutationResult: ["gene_sets"],
        ssnkit.RewiredModules: ["gene_sets", "map_edges"],
        sponge.Network: ["best", "count"],
        sponge.NullModel: ["to_frame"],
    }
    calls = {f"{kind.__name__}.{name}": getattr(kind, name) for kind, names in methods.items() for name in names}
    for module in (ssnkit, datasets, io, plot, sponge):
        found = {name: getattr(module, name) for name in module.__all__}
        calls |= {f"{module.__name__}.{name}": call for name, call in found.items() if inspect.isfunction(call)}
    return [pytest.param(call, id=name) for name, call in calls.items()]


def section(call, title):
    found = re.search(rf"^{title}\n-+\n(.*?)(?=^\w+\n-{{3,}}\n|\Z)", inspect.getdoc(call), re.DOTALL | re.MULTILINE)
    return found[1] if found else ""


@pytest.mark.parametrize("call", public_calls())
def test_parameters_and_result_are_explained(call):
    signature = inspect.signature(call)
    listed = re.findall(r"\w+", " ".join(re.findall(r"^\S.*", section(call, "Parameters"), re.MULTILINE)))
    expected = [name for name in signature.parameters if name != "self"]
    if "run" in expected:
        expected = [*expected[:-1], "executor", "progress"]
    assert listed == expected
    assert section(call, "Returns") or section(call, "Yields") or signature.return_annotation is None


@pytest.mark.parametrize("call", public_calls())
def test_the_example_runs(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(section(call, "Examples"), {}, call.__name__, None, None)
    assert call.__name__ in "".join(line.source for line in example.examples)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example).failed == 0
    plt.close("all")
