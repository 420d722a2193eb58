"""Making text safe to show on a terminal."""

import re

# Control characters can redraw the screen, and direction marks can reorder a command that is up for approval.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return `text` with the characters that a terminal would obey written as escapes, such as `\\x1b`."""
    return _UNSAFE.sub(lambda found: ascii(found.group())[1:-1], text.replace("\r\n", "\n"))
