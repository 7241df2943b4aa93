"""From a parameter file to a report. Notebooks use `Study`; the command line is in `cli`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ssnkit.report.study import Study

__all__ = ["Study"]


def __getattr__(name: str) -> Any:
    # Study loads matplotlib and bokeh, which the command line and the models do without.
    if name != "Study":
        raise AttributeError(name)
    from ssnkit.report.study import Study

    return Study
