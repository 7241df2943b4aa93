"""A folder with a file for each sample: which files these are, and what the samples are called."""

import re
from collections import defaultdict
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ssnkit.errors import InputError, counted, examples
from ssnkit.io.files import OPENERS, File, reading
from ssnkit.io.sample_files import Layout, gather, is_measure, read_column, with_names
from ssnkit.notes import note, note_dropped

STRAY = re.compile(
    r"(?i)(readme|manifest|md5|sha\d+|checksum|licen[cs]e).*"
    r"|(notes|annotations|samples|sample.?(sheet|info|table)|metadata|coldata|design|clinical)\.\w+"
    r"|.*\.(summary|log|err|json|bam|bai|h5|html|pdf|sh)|.*Log(\.\w+)?\.out|.*SJ\.out\.tab"
)
"""Files that lie among the samples' own, and may look like tables."""
PROGRAM_WORDS = re.compile(
    r"(?i)([._-]?ReadsPerGene|[._-](out|htseq|featurecounts?|rsem|salmon|kallisto|quant|genes?|raw|counts?))+$"
)
CHOOSE = "Move the others away, or choose the files by a pattern, as in folder#*{}"


class Kind(NamedTuple):
    """Files of one kind hold the same measure of the same sort of feature."""

    key: str
    measure: str
    """The column's name, or nothing where it has none or is named after the sample."""
    unit: str
    """As the file's name states it."""


def values(folder: File) -> pd.DataFrame:
    """Return features x samples. The folder's part may be a pattern of files, a column, or both with a comma."""
    words = [word.strip() for word in (folder.part or "").split(",")]
    pattern = next((word for word in words if "*" in word), "*")
    column = next((word for word in words if word and "*" not in word), None)
    present = _files(folder.path)
    chosen = [path for path in present if fnmatch(path.relative_to(folder.path).as_posix(), pattern)]
    paths, kind = _sample_files([path for path in chosen if not _is_stray(path, folder.path)], column)
    samples = _sample_names(paths, folder.path)
    table = gather(folder, paths, partial(read_column, measure=column))
    if not is_measure(kind.measure):
        _require_one_scale(table, paths)
    taken = f"the column {kind.measure}" if kind.measure else "the only column of values"
    why = "As asked." if column else "Counts are preferred. To take another column, write folder#column."
    note(f"Took {taken} from {counted(len(paths), 'file')}, one for each sample.", why if kind.measure else "")
    if len(present) > len(paths):  # their names may be those of patients
        note(f"Passed over {counted(len(present) - len(paths), 'other file')}.", "They are not of the samples' kind.")
    if _in_own_folders(paths, folder.path):
        without = {path.parent for path in present} - {path.parent for path in paths} - {folder.path}
        names = sorted(path.name for path in without if not path.name.startswith("."))
        note_dropped(names, "sample", "Their subfolders hold no such file.")
    return with_names(table, samples)


def _files(folder: Path) -> list[Path]:
    if sheets := sorted(folder.glob("gdc_sample_sheet*")):
        raise InputError(f"It is a GDC cart, whose files do not name their samples. Give {sheets[-1]} in its place.")
    return sorted(path for path in (*folder.glob("*"), *folder.glob("*/*")) if not path.is_dir())


def _is_stray(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
    about_rsem = path.parent != folder and path.parent.suffix == ".stat"
    return hidden or about_rsem or bool(STRAY.fullmatch(_unpacked_name(path)))


def _sample_files(paths: list[Path], column: str | None) -> tuple[list[Path], Kind]:
    """Return the files of the commonest kind. One that is named like them but differs is never passed over."""
    kinds: dict[Kind, list[Path]] = defaultdict(list)
    features: dict[Path, set[str]] = {}
    problems: dict[Path, str] = {}
    for path in paths:
        try:
            kind, features[path] = _look_at(path, column)
            kinds[kind].append(path)
        except InputError as error:
            problems[path] = str(error)
    if not kinds:
        example = next(iter(problems.values()), "")
        raise InputError(f"It holds no file with one sample's values, nor do its subfolders. {example}".strip())
    # RSEM and Salmon write each sample twice, by gene and by transcript.
    by_gene = {kind: [path for path in own if ".genes." in path.name] for kind, own in kinds.items()}
    if any(by_gene.values()):
        twins = {
            path.with_name(path.name.replace(".genes.", word))
            for own in by_gene.values()
            for path in own
            for word in (".isoforms.", ".")
        }
        kinds = {kind: [path for path in own if path not in twins] for kind, own in kinds.items()}
    kind = max(kinds, key=lambda kind: len(kinds[kind]))
    chosen = kinds.pop(kind)
    ending = _ending(chosen)
    for others in filter(None, kinds.values()):
        other = others[0]
        if len(others) > 1 or features[other] & features[chosen[0]] or _ends_like(other, ending):
            raise InputError(
                f"It holds tables of several kinds, such as {chosen[0].name} and {other.name}. {CHOOSE.format(ending)}"
            )
    for path, problem in problems.items():
        if _ends_like(path, ending):
            raise InputError(f"{problem} It is named like the samples' files. If it is none of them, move it away.")
    if len(chosen) == 1:
        raise InputError(f"Only {chosen[0].name} holds one sample's values. Name a table of all samples instead.")
    return chosen, kind


def _look_at(path: Path, column: str | None) -> tuple[Kind, set[str]]:
    with reading(path) as file:
        layout = Layout.of(file)
        measure = layout.names[layout.measure(column)]
        unit = re.search(r"(?<![a-z])(tpm|[fr]pkm(.uq)?|[cr]pm|norm[a-z]*ed)(?![a-z])", path.name.lower())
        kind = Kind(layout.names[layout.key], measure if column or is_measure(measure) else "", unit[0] if unit else "")
        return kind, set(layout.cells(layout.key))


def _sample_names(paths: list[Path], folder: Path) -> list[str]:
    """Name samples by their subfolders, or else by their files, less the ending and the program's words."""
    if _in_own_folders(paths, folder):
        names = [path.parent.name for path in paths]
    else:
        ending = _ending(paths)
        names = [name.removesuffix(ending) if ending else Path(name).stem for name in map(_unpacked_name, paths)]
    if (words := PROGRAM_WORDS.search(names[0])) and all(name.endswith(words[0]) for name in names):
        names = [name.removesuffix(words[0]) or name for name in names]
    if all(re.match(r"GSM\d+_", name) for name in names):  # GEO puts the accession first
        names = [name.partition("_")[0] for name in names]
    repeated = pd.Index(names).duplicated(keep=False)
    if repeated.any():
        files = [path.relative_to(folder) for path, again in zip(paths, repeated, strict=True) if again]
        raise InputError(
            f"Several files stand for one sample: {examples(files, 4)}. Keep one for each sample. "
            + CHOOSE.format(_ending(paths))
        )
    return names


def _in_own_folders(paths: list[Path], folder: Path) -> bool:
    parents = {path.parent for path in paths}
    return len(parents) == len(paths) and folder not in parents


def _ending(paths: list[Path]) -> str:
    """Return what all the names end in, from a dot on."""
    names = [_unpacked_name(path) for path in paths]
    endings = (names[0][dot.start() :] for dot in re.finditer(r"\.", names[0]))
    return next((ending for ending in endings if all(name.endswith(ending) for name in names)), "")


def _ends_like(path: Path, ending: str) -> bool:
    return _unpacked_name(path).endswith(ending)


def _unpacked_name(path: Path) -> str:
    return path.stem if path.suffix.lower() in OPENERS else path.name


def _require_one_scale(table: pd.DataFrame, paths: list[Path]) -> None:
    """Where no header names the measure, counts and FPKM could pass for two samples."""
    fractional = np.array([((values % 1 > 0).sum() / max(1, (values != 0).sum())) for _, values in table.items()])
    if fractional.min() == 0 and fractional.max() > 0.5 and table[fractional.argmin()].any():
        raise InputError(
            f"{paths[fractional.argmin()].name} holds whole numbers and {paths[fractional.argmax()].name} fractions, "
            f"so they are not the same measure. {CHOOSE.format('.counts')}"
        )
