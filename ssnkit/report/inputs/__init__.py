"""What a study does with its input: read, match, choose, transform, and account for it all."""

from ssnkit.io.labels import match_labels
from ssnkit.report.inputs.loading import Inputs, load
from ssnkit.report.inputs.models import CernaInputs, ExpressionInputs

__all__ = ["CernaInputs", "ExpressionInputs", "Inputs", "load", "match_labels"]
