"""Refitted weights on disk, in a folder from which an interrupted run resumes.

Format 1: `manifest.json` (format, hash of the inputs), `whole.npy` (the network of all samples), `weights.npy`
(samples x cells) and `done.npy` (a flag per sample, set only once its row is on disk).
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

FORMAT = 1


def fingerprint(*tables: pd.DataFrame) -> str:
    digest = hashlib.sha256()
    for table in tables:
        digest.update(json.dumps([list(map(str, axis)) for axis in table.axes]).encode())
        digest.update(np.ascontiguousarray(table.to_numpy(dtype="<f8")).data)
    return digest.hexdigest()


class Store:
    def __init__(self, folder: str | Path, inputs: str, network: np.ndarray, n_samples: int) -> None:
        """Open the folder, or start it. A function is recognised by `network`, which it makes of all samples."""
        self.folder = Path(folder)
        manifest = {"format": FORMAT, "inputs": inputs}
        path = self.folder / "manifest.json"
        if self.folder.is_file():
            raise InputError(f"out= names a folder for the networks, but {folder} is a file.")
        if not path.exists():
            if any(not file.name.startswith(".") for file in self.folder.glob("*")):
                raise InputError(f"The folder {folder} holds other files. Give out= a new or empty folder.")
            with whole(path) as partial:
                partial.write_text(json.dumps(manifest))
        if json.loads(path.read_text()) != manifest:
            raise self.foreign()
        if not (self.folder / "done.npy").exists():
            self._start(network, n_samples)
        self.require_same(np.load(self.folder / "whole.npy"), network)
        self.done = np.load(self.folder / "done.npy")
        self.weights = np.load(self.folder / "weights.npy", mmap_mode="r")

    def foreign(self) -> InputError:
        return InputError(
            f"The folder {self.folder} holds networks from other data, samples or another function. "
            "Give out= a new folder, or delete this one."
        )

    def require_same(self, stored: np.ndarray, fresh: np.ndarray) -> None:
        if stored.shape != fresh.shape or not np.allclose(stored, fresh, rtol=0, atol=1e-8 * np.abs(fresh).max()):
            raise self.foreign()

    def write(self, row: int, weights: np.ndarray) -> None:
        with (self.folder / "weights.npy").open("r+b") as file:
            file.seek(self.weights.offset + row * weights.nbytes)
            file.write(weights.data)
            file.flush()
            os.fsync(file.fileno())
        self.done[row] = True
        self._save("done.npy", self.done)

    def _start(self, network: np.ndarray, n_samples: int) -> None:
        needed, free = n_samples * network.nbytes, shutil.disk_usage(self.folder).free
        if needed > free:
            raise InputError(f"These networks take {needed / 2**30:,.1f} GiB; {self.folder} has {free / 2**30:,.1f}.")
        self._save("whole.npy", network)
        np.lib.format.open_memmap(self.folder / "weights.npy", "w+", np.float64, (n_samples, len(network))).flush()
        self._save("done.npy", np.zeros(n_samples, dtype=bool))

    def _save(self, name: str, values: np.ndarray) -> None:
        with whole(self.folder / name) as partial:
            np.save(partial, values)
