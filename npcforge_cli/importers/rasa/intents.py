"""From a Rasa project to intents."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from npcforge_cli.importers.model import NO_ANSWER, NewIntent, NewNpc, Remarks, Spot, numbered, quoted
from npcforge_cli.importers.rasa.dialogue import Exchange, plan_dialogue
from npcforge_cli.importers.rasa.entities import Entities, tag_for
from npcforge_cli.importers.rasa.project import Project
from npcforge_cli.importers.rasa.replies import Replies, variable_for
from npcforge_cli.importers.rasa.stories import RESPONSE_PREFIX

_FALLBACK, _OUT_OF_SCOPE = "nlu_fallback", "out_of_scope"
_NO_RESPONSES = (
    'No file has a "responses" section, so every intent says that it has no answer yet. Rasa keeps responses in '
    "domain.yml, and what leads to them in data/rules.yml and data/stories.yml: name those, or the project's folder."
)


def add_rasa(npc: NewNpc, files: Sequence[Path], remarks: Remarks) -> None:
    project = Project(files, remarks)
    npc.lang = npc.lang or project.lang
    if not any(project.nlu.examples.values()):
        mend = "Rasa keeps them in data/nlu.yml: name that too, or the project's folder."
        remarks.leave_out(Spot(files[0]), f'Everything, as no file has an "nlu" section with examples. {mend}')
        return
    if not project.domain.responses:
        remarks.note(Spot(next(iter(project.nlu.spots.values())).file), _NO_RESPONSES)
    _Converter(project, npc.lang or "en", remarks).add_to(npc)


class _Converter:
    def __init__(self, project: Project, lang: str, remarks: Remarks) -> None:
        self._project = project
        self._remarks = remarks
        self._entities = Entities(project, lang, remarks)
        self._examples = {name: examples for name, examples in project.nlu.examples.items() if examples}
        self._filled = self._entities.declarations(each for examples in self._examples.values() for each in examples)
        self._replies = Replies(project.domain, self._filled, remarks)
        self._anytime = plan_dialogue(project, remarks)
        self._made: list[NewIntent] = []
        self._answered: set[str] = set()
        self._ids: set[str] = set()

    def add_to(self, npc: NewNpc) -> None:
        if unknown := self._fallback():
            npc.tags |= {"unknown": unknown, "related": unknown}
        answered = dict(self._intents(self._anytime, parent=""))
        for name in self._examples:
            if name in answered or name not in self._answered:
                npc.intents.append(answered.get(name) or self._unanswered(name))
        for name, spot in {**self._project.domain.intents, **self._nlu_spots()}.items():
            if not self._members(name) and name != _FALLBACK:
                self._remarks.leave_out(spot, f"The intent {quoted(name)}, which has no examples.")
        for intent in self._made:
            intent.assignments = dict(self._assignments(intent))
        self._replies.leave_out_unused()
        npc.types |= self._entities.types

    def _nlu_spots(self) -> dict[str, Spot]:
        return {name: spot for (kind, name), spot in self._project.nlu.spots.items() if kind == "intent"}

    def _fallback(self) -> list[str]:
        """What is said when nothing matches."""
        responses = self._project.domain.responses
        default = responses.get(name := f"{RESPONSE_PREFIX}default")
        choices = [self._anytime.get(_FALLBACK), default and Exchange([name], default.spot)]
        choices.append(self._anytime.get(_OUT_OF_SCOPE) if _OUT_OF_SCOPE in self._members(_OUT_OF_SCOPE) else None)
        exchange = next(filter(None, choices), None)
        return self._replies.of(exchange.responses, (), exchange.spot) if exchange else []

    def _members(self, name: str) -> list[str]:
        """The intent itself, or those of a retrieval intent such as "faq/hours" of "faq"."""
        return [name] if name in self._examples else [each for each in self._examples if each.startswith(f"{name}/")]

    def _intents(self, exchanges: Mapping[str, Exchange], parent: str) -> Iterator[tuple[str, NewIntent]]:
        for group, exchange in exchanges.items():
            if not self._members(group) and (group != _FALLBACK or exchange.follow_ups or parent):
                problem = f"What follows {quoted(group)}" if group == _FALLBACK else f"The turn of {quoted(group)}"
                self._remarks.leave_out(exchange.spot, f"{problem}, as that intent has no examples.")
            for name in self._members(group):
                names = [
                    RESPONSE_PREFIX + name if each == RESPONSE_PREFIX + group else each for each in exchange.responses
                ]
                slots = self._entities.declarations(self._examples[name])
                if replies := self._replies.of(names, slots, exchange.spot):
                    intent = self._intent(name, parent, replies)
                    intent.follow_ups = [each for _, each in self._intents(exchange.follow_ups, intent.id)]
                    self._answered.add(name)
                    yield name, intent

    def _unanswered(self, name: str) -> NewIntent:
        """It is kept, so that its messages do not get the answer of some other intent."""
        if name in (_OUT_OF_SCOPE, _FALLBACK):
            return self._intent(name, "", ["<||unknown||>"])
        if self._project.domain.responses:
            problem = f"No response is carried for {quoted(name)}, so it says that it has no answer yet."
            self._remarks.note(self._project.nlu.spots["intent", name], f'{problem} Write its "output".')
        return self._intent(name, "", [f"<||{NO_ANSWER}||>"])

    def _intent(self, name: str, parent: str, replies: list[str]) -> NewIntent:
        own_id = numbered("/".join(filter(None, [parent, name.replace("/", ".")])), self._ids)
        self._ids.add(own_id)
        examples = list(map(self._entities.example, self._examples[name]))
        slots = self._entities.declarations(self._examples[name])
        for rasa_name in {*self._project.domain.slots, *slots}:
            if (slot := tag_for(rasa_name)) in slots and _is_said(slot, replies):
                slots[slot] |= self._when_missing(rasa_name)
        self._made.append(intent := NewIntent(own_id, examples[0].spot, examples, replies, slots=slots))
        return intent

    def _when_missing(self, name: str) -> dict[str, str]:
        domain = self._project.domain
        if name in domain.slots and domain.slots[name].initial:
            return {"default": domain.slots[name].initial}
        response = domain.responses.get(asking := f"{RESPONSE_PREFIX}ask_{name}")
        questions = self._replies.of([asking], (), response.spot) if response else []
        if response and questions[1:]:
            self._remarks.leave_out(response.spot, f"As a slot's question, {quoted(asking)} keeps its first variation.")
        return {"ask": questions[0]} if questions else {}

    def _assignments(self, intent: NewIntent) -> Iterator[tuple[str, str]]:
        for slot in (slot for slot in intent.slots if slot in self._replies.remembered):
            variable, value = variable_for(slot), f"<||{slot}||>"
            kept = f"<||if {slot}||>{value}<||else||><||{variable}||><||/if||>"
            yield variable, value if _is_said(slot, intent.replies) else kept


def _is_said(slot: str, replies: Sequence[str]) -> bool:
    return any(f"<||{slot}||>" in reply for reply in replies)
