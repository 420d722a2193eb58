"""Bash commands with holes: fill them safely, and say what they would do.

A command is a sequence of parts, in which a `str` is the author's bash source and a `Value` is data.
Everything here is pure, and depends on the standard library alone.
"""

from .filling import fill
from .hazard import Hazard, hazards
from .joining import join_commands
from .risk import Risk, infer_risk
from .syntax import Value

__all__ = ["Hazard", "Risk", "Value", "fill", "hazards", "infer_risk", "join_commands"]
