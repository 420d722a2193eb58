"""Reading secrets from the environment, and keeping them out of what an API sends back."""

import json
import os
import re
from urllib.parse import quote, quote_plus

from npcforge_core import NpcForgeError

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")

_HIDDEN = "[secret]"
_SHORTEST = 4  # hiding a version such as "2" would spoil every date and price
_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]++|\\.)*+"|-?[0-9][0-9.eE+-]*+')


class Secrets:
    """Those of one call."""

    def __init__(self, api: str) -> None:
        self._api = api
        self._spellings: set[str] = set()

    def filled_in(self, text: str) -> str:
        return VARIABLE.sub(lambda found: self._read(found[1]), text)

    def hidden_in(self, json_text: str) -> str:
        """Some APIs repeat the request, as in a link to the next page. All else in the text stays as it was sent."""
        if not self._spellings:
            return json_text
        spellings = sorted(self._spellings, key=len, reverse=True)
        secret = re.compile("|".join(map(re.escape, spellings)), re.IGNORECASE)  # %2f is %2F

        def hidden(token: re.Match[str]) -> str:
            text, count = secret.subn(_HIDDEN, json.loads(token[0]) if token[0].startswith('"') else token[0])
            return json.dumps(text) if count else token[0]

        return _STRING_OR_NUMBER.sub(hidden, json_text)

    def _read(self, name: str) -> str:
        value = os.environ.get(name, "").strip()
        if not value or not value.isprintable():
            problem = "holds a character that cannot be sent" if value else "is not set"
            raise NpcForgeError(f'The API "{self._api}" needs the environment variable {name}, which {problem}.')
        if len(value) >= _SHORTEST:
            self._spellings |= {value, quote(value), quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1]}
        return value
