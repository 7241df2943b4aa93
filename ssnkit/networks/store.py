"""Refitted weights on disk, in a folder from which an interrupted run resumes.

Format 1: `manifest.json` (format, hash of the inputs), `whole.npy` (the network of all samples), `weights.npy`
(samples x cells) and `done.npy` (a flag per sample, set only once its row is on disk).
Format 2 is the same, for networks fitted in single precision: its `weights.npy` is in single precision too.
"""

import hashlib
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.atomic import whole
from ssnkit.errors import InputError

FORMATS: dict[type, int] = {np.float64: 1, np.float32: 2}
MOST_MAPPED = 2**28
"""A larger file is read piece by piece: mapped pages would count as the process's memory."""


def fingerprint(*tables: pd.DataFrame) -> str:
    digest = hashlib.sha256()
    for table in tables:
        digest.update(json.dumps([list(map(str, axis)) for axis in table.axes]).encode())
        digest.update(np.ascontiguousarray(table.to_numpy(dtype="<f8")).data)
    return digest.hexdigest()


def read_manifest(folder: str | Path) -> dict:
    path = Path(folder, "manifest.json")
    return json.loads(path.read_text()) if path.is_file() else {}


def stored_precision(folder: str | Path) -> str | None:
    return {1: "double", 2: "single"}.get(read_manifest(folder).get("format", 0))


class Rows:
    """The rows of a large `weights.npy`, of which only what is asked for is read."""

    def __init__(self, mapped: np.memmap, keep: object = None) -> None:
        """`keep` lives as long as the rows do: it is their folder, if that is temporary."""
        self.path, self.offset, self.keep = str(mapped.filename), mapped.offset, keep
        self.shape, self.dtype = mapped.shape, mapped.dtype

    def __reduce__(self) -> tuple:
        return np.asarray, (np.asarray(np.load(self.path, mmap_mode="r")),)  # a worker need not see this disk

    def __getitem__(self, row: int) -> np.ndarray:
        start = self.offset + int(row) * self.shape[1] * self.dtype.itemsize
        return np.fromfile(self.path, self.dtype, self.shape[1], offset=start)

    def cells(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return rows x columns. Columns that lie near each other are read together."""
        found, order = np.empty((len(rows), len(columns))), np.argsort(columns)
        runs = np.split(order, np.flatnonzero(np.diff(columns[order]) > 4096) + 1) if len(order) else []
        with Path(self.path).open("rb") as file:
            for run in runs:
                first = int(columns[run[0]])
                within = columns[run] - first
                piece = np.empty(within[-1] + 1, self.dtype)
                for own, row in zip(found, rows.tolist(), strict=True):
                    file.seek(self.offset + (row * self.shape[1] + first) * piece.itemsize)
                    file.readinto(piece.data)
                    own[run] = piece[within]
        return found


class Store:
    def __init__(self, folder: str | Path, inputs: str, network: np.ndarray, n_samples: int, dtype: type) -> None:
        """Open the folder, or start it. A function is recognised by `network`, which it makes of all samples."""
        self.folder, self.dtype = Path(folder), dtype
        manifest = {"format": FORMATS[dtype], "inputs": inputs}
        path = self.folder / "manifest.json"
        if self.folder.is_file():
            raise InputError(f"out= names a folder for the networks, but {folder} is a file.")
        if not path.exists():
            if any(not file.name.startswith(".") for file in self.folder.glob("*")):
                raise InputError(f"The folder {folder} holds other files. Give out= a new or empty folder.")
            with whole(path) as partial:
                partial.write_text(json.dumps(manifest))
        if read_manifest(folder) != manifest:
            raise self.foreign()
        if not (self.folder / "done.npy").exists():
            self._start(network, n_samples)
        # Another processor rounds single precision differently.
        self.rounding = 1e-5 * np.abs(network).max() if dtype is np.float32 else 0.0
        self.require_same(np.load(self.folder / "whole.npy"), network)
        self.done = np.load(self.folder / "done.npy")
        self.weights = np.load(self.folder / "weights.npy", mmap_mode="r")

    def foreign(self) -> InputError:
        return InputError(
            f"The folder {self.folder} holds networks from other data, samples, precision or another function. "
            "Give out= a new folder, or delete this one."
        )

    def require_same(self, stored: np.ndarray, fresh: np.ndarray, gain: int = 1) -> None:
        """`gain` is the factor by which these values multiply the rounding of a network."""
        tolerance = 1e-8 * np.abs(fresh).max() + gain * self.rounding
        if stored.shape != fresh.shape or not np.abs(stored - fresh).max() <= tolerance:
            raise self.foreign()

    def rows(self, keep: object = None) -> np.ndarray | Rows:
        return (
            np.asarray(self.weights)
            if keep is None and self.weights.nbytes <= MOST_MAPPED
            else Rows(self.weights, keep)
        )

    def write(self, row: int, weights: np.ndarray) -> None:
        weights = weights.astype(self.dtype, copy=False)
        with (self.folder / "weights.npy").open("r+b") as file:
            file.seek(self.weights.offset + row * weights.nbytes)
            file.write(weights.data)
            file.flush()
            os.fsync(file.fileno())
        self.done[row] = True
        self._save("done.npy", self.done)

    def _start(self, network: np.ndarray, n_samples: int) -> None:
        needed, free = n_samples * len(network) * np.dtype(self.dtype).itemsize, shutil.disk_usage(self.folder).free
        if needed > free:
            raise InputError(f"These networks take {needed / 2**30:,.1f} GiB; {self.folder} has {free / 2**30:,.1f}.")
        self._save("whole.npy", network)
        np.lib.format.open_memmap(self.folder / "weights.npy", "w+", self.dtype, (n_samples, len(network))).flush()
        self._save("done.npy", np.zeros(n_samples, dtype=bool))

    def _save(self, name: str, values: np.ndarray) -> None:
        with whole(self.folder / name) as partial:
            np.save(partial, values)
