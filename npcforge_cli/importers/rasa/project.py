"""Gathering a project's sections, of which any file may hold any."""

from collections.abc import Callable, Iterable
from pathlib import Path

from npcforge_cli.importers.model import Remarks, SourceError, Spot, quoted
from npcforge_cli.importers.rasa.domain import Domain
from npcforge_cli.importers.rasa.nlu import Nlu
from npcforge_cli.importers.rasa.nodes import Node, read_yaml
from npcforge_cli.importers.rasa.stories import Story, read_stories
from npcforge_core.errors import did_you_mean

_TRAINING = "nothing is trained here"
_NOT_CARRIED = {
    "pipeline": _TRAINING,
    "policies": _TRAINING,
    "recipe": _TRAINING,
    "assistant_id": "--name names the NPC",
    "session_config": "the gateway has its own settings",
    "flows": "they need a language model",
}


class Project:
    def __init__(self, files: Iterable[Path], remarks: Remarks) -> None:
        self.nlu = Nlu(remarks)
        self.domain = Domain(remarks)
        self.stories: list[Story] = []
        self.lang = ""
        self._remarks = remarks
        self._readers: dict[str, Callable[[Node], object]] = {
            "version": self._check_version,
            "language": self._read_language,
            "nlu": self.nlu.read,
            "intents": self.domain.read_intents,
            "entities": self.domain.read_entities,
            "slots": self.domain.read_slots,
            "responses": self.domain.read_responses,
            "templates": self.domain.read_responses,
            "actions": self.domain.read_actions,
            "forms": self.domain.read_forms,
            "rules": lambda section: self.stories.extend(read_stories(section, "rule", remarks)),
            "stories": lambda section: self.stories.extend(read_stories(section, "story", remarks)),
        }
        for file in files:
            for document in read_yaml(file, remarks):
                self._read(file, document)

    def _read(self, file: Path, document: Node) -> None:
        sections = document.value if isinstance(document.value, dict) else {}
        if document.value and sections.keys().isdisjoint(self._readers.keys() - {"version"} | _NOT_CARRIED.keys()):
            hint = "".join(did_you_mean(name, self._readers) for name in sections if name != "version")
            problem = 'The file has none of Rasa\'s sections, such as "nlu", "responses" or "rules".'
            self._remarks.leave_out(Spot(file), f"{problem} {hint}".strip())
            return
        for name, section in sections.items():
            if name in self._readers:
                self._readers[name](section)
            elif name in _NOT_CARRIED and section.value:
                self._remarks.leave_out(section.spot, f"{quoted(name)}: {_NOT_CARRIED[name]}.")
            elif section.value:
                hint = did_you_mean(name, self._readers)
                self._remarks.leave_out(section.spot, f"The section {quoted(name)}. {hint}".strip())

    def _check_version(self, section: Node) -> None:
        major = section.text('"version"').partition(".")[0]
        if major.isdecimal() and major not in ("1", "2", "3"):
            raise SourceError(section.spot, f"Version {section.value} is not known. Rasa's formats 2 and 3 are read.")

    def _read_language(self, section: Node) -> None:
        self.lang = section.text('"language"')
