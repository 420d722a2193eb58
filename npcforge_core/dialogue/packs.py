"""Weighing what a knowledge pack proposes. Among tens of thousands of intents, rare tools would drown common ones."""

import re

from npcforge_core.matching.request import Candidate, Request
from npcforge_core.ndf.calls import first_command
from npcforge_core.ndf.model import Config, Intent

_UNNAMED, _UNNAMED_AND_MISSING = 0.92, 0.8
_PARTLY_EXPLAINED = 0.9  # of talk; a command has already paid for the words that it leaves
_PER_TYPO = 0.85  # so large a vocabulary has a word one letter away from anything
_PROGRAM = re.compile(r"(?:sudo |\w+=\S* )*([\w.+-]+)")


def weighed(candidate: Candidate, request: Request) -> Candidate:
    """Prefer a program that the request names, then one that is installed."""
    if candidate.status != "probabilistic match":
        return candidate
    intent, installed = request.dataset[candidate.intent], request.situation.programs
    factor = _PER_TYPO ** len(candidate.corrections)
    program = _program(intent, request.config)
    if not program and candidate.unexplained:
        factor *= _PARTLY_EXPLAINED
    if program and {program, intent.category}.isdisjoint(token.key for token in request.tokens):
        factor *= _UNNAMED if installed is None or program in installed else _UNNAMED_AND_MISSING
    return candidate._replace(confidence=round(candidate.confidence * factor, 4))


def _program(intent: Intent, config: Config) -> str:
    found = _PROGRAM.match(first_command(intent, config))
    return found[1] if found else ""
