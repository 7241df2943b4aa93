"""What a reader needs to repeat a study, with nothing of the machine that ran it."""

import json
import platform
import re
import sys
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ssnkit.report.parameters import Parameters

PACKAGES = ("ssnkit", "numpy", "scipy", "pandas", "numba", "scikit-learn", "statsmodels", "igraph", "matplotlib")
_LOCAL = {"out", "threads", "scheduler"}  # they change no result
_FOLDERS = re.compile(r"(?<![^\s'\"(\[=])(?:[A-Za-z]:)?[\\/](?:[^\s\\/]+[\\/])+")


def without_folders(text: str, files: Iterable[str] = ()) -> str:
    """Cut absolute paths down to file names. Folders with spaces are found by way of the `files` in them."""
    folders = {Path.cwd(), Path.home(), Path(sys.prefix), *(Path(file).absolute().parent for file in files)}
    for folder in sorted((folder for folder in folders if len(folder.parts) > 1), key=lambda path: -len(str(path))):
        text = re.sub(r"(?<![\w/\\])" + re.escape(str(folder)) + r"[\\/]", "", text)
    return _FOLDERS.sub("", text)


def settings(parameters: Parameters, own: Mapping[str, Any]) -> dict[str, str]:
    """Each parameter's value, as a parameter file would give it."""
    values = parameters.model_dump(exclude=_LOCAL) | dict(own)
    return {name: json.dumps(_portable(value), ensure_ascii=False, default=str) for name, value in values.items()}


def versions() -> dict[str, str]:
    """The versions of the software that computes results."""
    return {"Python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def _portable(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_portable(item) for item in value]
    if isinstance(value, dict):
        return {key: _portable(item) for key, item in value.items()}
    return Path(value).name if isinstance(value, str | Path) and Path(value).is_absolute() else value
