"""Find the notebooks, parameter files and small data files that come with the kit."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_IN_WHEEL = _PACKAGE / "_shipped"  # filled by the build; see pyproject.toml


def checkout() -> Path | None:
    """The root of the repository when ssnkit runs from one, else None."""
    return None if _IN_WHEEL.is_dir() else _PACKAGE.parent


def path(*parts: str) -> Path:
    """Locate a shipped file or folder, such as ``path("notebooks", "lioness.ipynb")``."""
    return (checkout() or _IN_WHEEL).joinpath(*parts)
