"""What programs add to a sample's name: folders, file endings, the measure, and whatever else all names share."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ssnkit.io.measures import AMBIGUOUS, split

_ENDINGS = r"bam|sam|cram|fastq|fq|cel|sf|txt|tsv|csv|tab|gz|out|sorted|results|genes|isoforms|htseq|counts?"
FILE_PARTS = re.compile(rf"(?i)^.*[/\\](?=.+\.)|(\.({_ENDINGS}))+$")


def plain(name: str) -> str:
    """Take off what never tells samples apart. "P1_norm" may be a normal tissue, and stays."""
    name = FILE_PARTS.sub("", name)
    sample, measure = split(name)
    return name if measure in AMBIGUOUS else sample


def shortened(names: Sequence[str]) -> list[list[str]]:
    """Return the names in each form that is left when whole words that they all share come off their ends."""
    if len(names) < 2:
        return []
    prefix = _shared_start(names)
    suffix = _shared_start([name[::-1] for name in names])[::-1]
    starts = [0, *(sign.end() for sign in re.finditer(r"[_./\\ :|-]+", prefix))]
    # A word also starts after a number, as in STAR's "K01Aligned.out.bam".
    ends = [0, *(len(suffix) - sign.start() for sign in re.finditer(r"[_./\\ :|(-]+(?=.)|^(?=[A-Z][a-z]{2})", suffix))]
    cuts = sorted(((start, end) for start in starts for end in ends if start or end), key=sum)
    forms = [[name[start : len(name) - end] for name in names] for start, end in cuts]
    # "Tumour_1" is not sample 1, nor the first row of a table.
    return [form for form in forms if not any(map(str.isdigit, form))]


def _shared_start(names: Sequence[str]) -> str:
    pairs = zip(min(names), max(names), strict=False)
    return "".join(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
