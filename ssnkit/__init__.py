"""Single-sample and ceRNA gene networks. Rows are samples, everywhere."""

from ssnkit.errors import InputError

__all__ = ["InputError"]
