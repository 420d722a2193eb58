"""What a message comes to without its articles, politeness, endings and synonyms."""

from npcforge_core.ndf.model import Definitions
from npcforge_core.text.language import Language
from npcforge_core.text.shapes import WORD
from npcforge_core.text.tokens import input_key, phrase_key
from npcforge_core.text.utterance import GRAMMAR, SKIPPABLE, Utterance

Gist = tuple[str, ...]


class Gists:
    def __init__(self, definitions: Definitions) -> None:
        self._language = Language(definitions.language)
        self._synonyms: dict[str, str] = {}
        for group in definitions.synonyms:
            stems = self._language.stems([key for key in map(phrase_key, group) if key.isalnum()])
            for stem in stems:
                self._synonyms.setdefault(stem, self._synonyms.get(stems[0], stems[0]))

    def of(self, text: str, *, any_value: bool = False) -> Gist:
        """With `any_value`, one path or number is as good as another."""
        utterance, language = Utterance(text, self._language), self._language
        positions, keys = utterance.without(SKIPPABLE), [token.key for token in utterance.tokens]
        # In "who are you" and "who am I", the little words are all that there is.
        if sum(keys[at] not in language.question_words for at in utterance.without(GRAMMAR)) > 1:
            positions = [
                at for at in positions if keys[at] not in language.light_words or keys[at] in language.directions
            ]
        words = [
            f"{{{utterance.shapes[at]}}}"
            if any_value and utterance.shapes[at] != WORD
            else self._synonyms.get(utterance.stems[at], utterance.stems[at])
            for at in positions
        ]
        symbols = input_key(text, "-").split()[1:]  # "ls -R" is not "ls -r"
        return *(words or [phrase_key(text)]), *symbols
