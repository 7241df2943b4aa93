"""What a notebook shows, and the page that is made of it."""

from typing import TYPE_CHECKING

from ssnkit.report.phrases import listed

if TYPE_CHECKING:
    from ssnkit.report.study import Study

__all__ = ["Study", "listed"]


def __getattr__(name: str) -> "type[Study]":
    # Study loads matplotlib, which the command line does without.
    if name != "Study":
        raise AttributeError(name)
    from ssnkit.report.study import Study

    return Study
