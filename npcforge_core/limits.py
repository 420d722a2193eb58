"""How much the engine accepts before it refuses."""

from npcforge_core.errors import LimitError

MESSAGE_CHARACTERS = 10_000
MESSAGE_PIECES = 100
FILE_BYTES = 256 * 1024 * 1024
NESTING = 32
EXPANDED_CHARACTERS = 1_000_000
MATCHING_STEPS = 300_000


class Budget:
    """The work that one turn may spend on authors' patterns and regexes.

    It counts steps and not seconds, so a slow machine gives the same answer as a fast one.
    """

    def __init__(self) -> None:
        self._left = MATCHING_STEPS

    @property
    def spent(self) -> int:
        return MATCHING_STEPS - self._left

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise LimitError(f"Matching this message takes more than the limit of {MATCHING_STEPS:,} steps.")
