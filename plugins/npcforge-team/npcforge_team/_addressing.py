"""Finding the member that a message is addressed to."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_GREETING = r"(?:(?:hey|hi|hello|dear),?\s+)?"
_HANDOVER = r"(?:(?:ask|tell|(?:talk|speak)\s+(?:to|with))\s+)?"
_PLAIN = (rf"{_GREETING}@?NAME\s*[,:]\s*(?P<rest>\S.*)", r"@NAME\s+(?P<rest>\S.*)")
# A member may be called "billing", so these may just as well be ordinary words.
_POSSIBLE = (
    rf"{_GREETING}{_HANDOVER}@?NAME[,:.!?]*(?P<rest>)",
    rf"{_GREETING}{_HANDOVER}NAME\s+(?P<rest>\S.*)",
    r"(?P<rest>.+),\s?NAME[.!?]*",
)


class Address(NamedTuple):
    member: str
    rest: str
    """The message without the name."""
    is_plain: bool


class AddressBook:
    def __init__(self, members_by_name: Mapping[str, str]) -> None:
        self._members = {name.casefold(): member for name, member in members_by_name.items() if name}
        names = "|".join(map(re.escape, sorted(filter(None, members_by_name), key=len, reverse=True)))
        self._forms = [
            (re.compile(form.replace("NAME", f"(?P<name>{names})"), re.IGNORECASE | re.DOTALL), form in _PLAIN)
            for form in (*_PLAIN, *_POSSIBLE)
        ]

    def find(self, text: str) -> Address | None:
        for form, is_plain in self._forms:
            if (found := form.fullmatch(text.strip())) and (name := found["name"].casefold()) in self._members:
                return Address(self._members[name], found["rest"], is_plain)
        return None
