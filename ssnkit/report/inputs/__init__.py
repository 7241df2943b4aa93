"""What a study does with its input: read, match, choose, transform, and account for it all."""

from ssnkit.io.labels import match_labels
from ssnkit.report.inputs.loading import Inputs, load, load_second
from ssnkit.report.inputs.models import CernaInputs, ExpressionInputs

__all__ = ["CernaInputs", "ExpressionInputs", "Inputs", "load", "load_second", "match_labels"]
