"""What a reader needs to repeat a study, with nothing of the machine that ran it."""

import json
import platform
import re
import sys
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.parameters import Parameters

PACKAGES = ("ssnkit", "numpy", "scipy", "pandas", "numba", "scikit-learn", "statsmodels", "igraph", "matplotlib")
_LOCAL = {"out", "threads", "scheduler"}  # they change no result
_FOLDERS = re.compile(r"(?<![^\s'\"(\[=])(?:[A-Za-z]:)?[\\/](?:[^\s\\/]+[\\/])+")


def without_folders(text: str, files: Iterable[str] = ()) -> str:
    """Cut absolute paths down to file names. Folders with spaces are found by way of the `files` in them."""
    folders = {Path.cwd(), Path.home(), Path(sys.prefix), *(Path(file).absolute().parent for file in files)}
    for folder in sorted((folder for folder in folders if len(folder.parts) > 1), key=lambda path: -len(str(path))):
        text = re.sub(r"(?<![\w/\\])" + re.escape(str(folder)) + r"[\\/]", "", text)
    return _FOLDERS.sub("", text)


def values(parameters: Parameters, own: Mapping[str, object]) -> dict[str, object]:
    """The parameters that decide the results, as plain values."""
    deciding = {name: getattr(parameters, name) for name in parameters.defaults() if name not in _LOCAL}
    return json.loads(json.dumps(deciding | dict(own), default=as_json, skipkeys=True))


def as_json(value: object) -> object:
    if isinstance(value, pd.DataFrame | pd.Series):
        return f"a table of {len(value):,} rows"  # its values are the user's data
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def shareable(values: Mapping[str, object], files: Mapping[str, str]) -> tuple[dict, dict, dict]:
    """Return the parameters, the files' hashes and the software's versions, as a page shows them."""
    settings = {name: json.dumps(_portable(value), ensure_ascii=False) for name, value in values.items()}
    hashes: dict[str, str] = {}
    for path, digest in files.items():
        name = without_folders(path, files)
        hashes[f"{name} ({len(hashes)})" if name in hashes else name] = digest
    return settings, hashes, {"Python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def _portable(value: object) -> object:
    if isinstance(value, list):
        return [_portable(item) for item in value]
    if isinstance(value, dict):
        return {key: _portable(item) for key, item in value.items()}
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
