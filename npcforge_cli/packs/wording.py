"""What every generated pack needs of its text."""

from npcforge_core.text.tokens import input_key

_TAG_OPENING = "<||"


def has_tag(text: str) -> bool:
    return _TAG_OPENING in text


def without_tags(text: str) -> str:
    """NDF has no escape for a tag's opening, so a space takes it apart."""
    return text.replace(_TAG_OPENING, "< ||")


class Inputs:
    """Hands out each input once, since of two equal inputs the engine keeps only one."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def claim(self, *texts: str) -> list[str]:
        """Return those of `texts` that no intent has yet."""
        free = []
        for text in texts:
            if (key := input_key(text)) and key not in self._taken:
                self._taken.add(key)
                free.append(text)
        return free
