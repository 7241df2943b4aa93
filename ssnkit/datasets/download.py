"""Fetch the published files on first use, and check them against their hashes."""

import os
from pathlib import Path

from ssnkit import shipped
from ssnkit.checks import require_choice
from ssnkit.errors import InputError

LIONESS = "https://raw.githubusercontent.com/mararie/lionessR/c6031fbed1219595a15b5fb2789afc01c5164c55/data"
SPONGE = "https://raw.githubusercontent.com/daisybio/SPONGE/d2592800cd2b72b92fe59aba2183f1dffcac3465/data"
ENRICHMIR = (
    "https://raw.githubusercontent.com/ETHZ-INS/enrichMiR_benchmark/a55dbce64815a8ae53ab0cab095b8f6d8ada8ed0/data"
)
SOURCES = {"osteosarcoma": LIONESS, "mirna_families": ENRICHMIR}
"""Where the files are that do not come from SPONGE."""
TIMEOUT = (3, 10)
"""Seconds to wait for a connection, and then for each piece of the file."""

FILES = {
    "osteosarcoma": {"OSdata.RData": "1ad2a6e9add179b4e91a2bea0ebaa5fa06dada4b2a3a13b398c0440402ab14db"},
    "liver": {
        "gene_expr.RData": "650afae24c42f712a1bfdb4acdfd897c4f53005775c790e1a2d47b13badebf3c",
        "mir_expr.RData": "fb8f0d20b763fdd5e6241d8759132f1542cd6324ee64db68e30affd0064290da",
    },
    "breast_train": {
        "train_cancer_gene_expr.RData": "ac386ed6d03e4e5f838567e633f1475417b322a9a3ed12fec7df448f8636153d",
        "train_cancer_mir_expr.RData": "b81c2d59db278e19ef040cc52895ba3726ffbdc0d7690b14935f6511c47c6ba5",
        "train_cancer_metadata.RData": "2b074e4469bcabcfa0fe7c5e741e67f3d23170927776d6b150bec4d97508708b",
    },
    "breast_test": {
        "test_cancer_gene_expr.RData": "c257797baab063e0bd92b41753bcbe1fdc81de57f21fe2c8944159c932762a74",
        "test_cancer_mir_expr.RData": "129ebb745a08747f7ce18ac29902327e354da7666dfe7151fce539d6b0243ea8",
        "test_cancer_metadata.RData": "93cb827472d39cf09af264ceffd6614929c3beeead3ce3b7529e5f1b0fa20c9a",
    },
    "targetscan": {"targetscan.RData": "2cfc586c0caab95a1ca8202f20115d1524f648d3866f831bd459b063d3cf27af"},
    "mircode": {"mircode.RData": "0c17e415a738cbcaf37b676fc4b5743c8f056f0e06add6a977694afe1221044c"},
    "mirna_families": {"miR_Family_Info.txt": "d671d0d330f310b6dfc42e3de654b17c6e7f2c61d8b06b094b872d480f6d8b47"},
    "sponge_covariances": {
        "scor_simulation_cov_matrices.RData": "ea18653ee62951339c32698f300386d6b2d0aa6be4a2b661b4b98bc94a62c921"
    },
}


class DataUnavailable(InputError):
    """A published file is not in the cache, and could not be downloaded."""


def hashes(name: str) -> dict[str, str]:
    """Return the SHA-256 of each file behind a published data set."""
    require_choice(name, tuple(FILES), "The name of published data")
    return dict(FILES[name])


def ensure(name: str) -> list[Path]:
    """Return the checked files behind a published data set, downloading those that the cache lacks."""
    import pooch

    pooch.get_logger().setLevel("WARNING")  # its notes would put local paths into reports
    folder = cache()
    source = (os.environ.get("SSNKIT_DATA_URL") or SOURCES.get(name, SPONGE)).rstrip("/")
    files = hashes(name)
    store = pooch.Pooch(folder, f"{source}/", registry=files)
    for file in files:
        try:
            store.fetch(file, downloader=pooch.HTTPDownloader(timeout=TIMEOUT))
        except (OSError, ValueError) as error:  # requests raises OSErrors; a wrong hash is a ValueError
            state = "does not match its hash" if (folder / file).exists() else "is not in the cache"
            cause = type(error).__name__ if isinstance(error, OSError) else "the download has the wrong hash"
            raise DataUnavailable(
                f"{file} ({name}) {state}, and fetching it failed ({cause}). Save {source}/{file} in {folder}, "
                "or set SSNKIT_DATA to a folder that holds it, or SSNKIT_DATA_URL to a mirror."
            ) from error
    return [folder / file for file in files]


def cache() -> Path:
    """Return $SSNKIT_DATA; else data/published in a checkout; else the user's cache directory."""
    import pooch

    if chosen := os.environ.get("SSNKIT_DATA"):
        return Path(chosen).expanduser().absolute()
    root = shipped.checkout()
    return root / "data" / "published" if root else Path(pooch.os_cache("ssnkit"))
