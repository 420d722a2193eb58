"""How termy ends, when it is not with a command's own status."""

FAILED, USAGE, NOT_UNDERSTOOD, NOT_RUN, INTERRUPTED, BROKEN_PIPE = 1, 2, 121, 122, 130, 141


class TermyError(Exception):
    """A problem that the user can mend. The message says how."""

    def __init__(self, message: str, status: int = FAILED) -> None:
        super().__init__(message)
        self.status = status
