"""Working out how risky an intent's tools are, and warning of what quoting cannot make safe."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from npcforge_core import shell
from npcforge_core.ndf.calls import TERMINAL, arguments_of, command_of, name_of, result_names
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.intents import Draft
from npcforge_core.ndf.model import RISKS, Config, Definitions, Intent, Risk
from npcforge_core.ndf.tags import LATE_TAGS, SYSTEM_TAGS, Datum, Expansion
from npcforge_core.ndf.typed_slots import SlotTypes
from npcforge_core.ndf.workflow_checks import result_tags
from npcforge_core.text.language import Language
from npcforge_core.text.markup import Condition

_MOST_VARIANTS = 64
_AGAINST_CODE = 'Pass it as an argument, give it a number type or a list of values, or if it is code, type "command".'


class ToolChecker:
    def __init__(self, config: Config, definitions: Definitions, variables: Collection[str], report: Report) -> None:
        self._enabled = config.tools
        self._definitions = definitions
        self._types = SlotTypes(definitions.types, Language(definitions.language))
        self._variables = variables
        self._report = report

    def risk(self, draft: Draft) -> Risk:
        """Check the intent's tools, and return its declared risk or else the inferred one."""
        intent = draft.intent
        if draft.declares_risk and not self._report.wants_warnings:
            return intent.risk
        risks = [self._check(intent, tool, draft.place.at("tools", n)) for n, tool in enumerate(intent.tools or ())]
        inferred = max(risks, key=RISKS.index, default=RISKS[0])
        risk = intent.risk if draft.declares_risk else inferred
        if inferred == "destroy" and risk != "destroy":
            problem = f'The risk is "{risk}", but the command can destroy something.'
            self._report.warn(draft.place.at("risk"), problem, 'Write "destroy".')
        if risk == "destroy" and intent.permission == "yolo":
            problem = "This intent can destroy something, and a sure match runs it unasked."
            self._report.warn(draft.place.at("permission"), problem, 'Write "ask".')
        return risk

    def _check(self, intent: Intent, tool: Mapping[str, Any], place: Place) -> Risk:
        name, arguments = name_of(tool), arguments_of(tool)
        command = command_of(name, arguments, self._enabled)
        if arguments is None:
            self._report.warn(place, "The arguments are not a JSON object.", "Write them as an object.")
        elif command is None and name == TERMINAL:
            self._report.warn(place, "This tool has no command to run.", 'Add "arguments": {"command": "..."}.')
        if command is None:
            return "change"

        risks = []
        for parts in self._variants(intent, command):
            source = [shell.Value("value") if isinstance(part, Datum) else part for part in parts]
            risks.append(shell.infer_risk(source))
            if self._report.wants_warnings and any(isinstance(part, Datum) for part in parts):
                for hazard in shell.hazards(source):
                    self._warn_of_code(intent, parts[hazard.position], hazard.reader, place)
        return max(risks, key=RISKS.index)

    def _warn_of_code(self, intent: Intent, part: str | Datum, reader: str, place: Place) -> None:
        assert isinstance(part, Datum)
        name = intent.slot_behind(part.name)
        slot = intent.slots.get(name)
        if name.partition(".")[0] in result_names(intent) and not part.is_escaped_for(reader):
            problem = f"<||{name}||> would be read as code ({reader}), so the step fails unless it is a whole number."
            self._report.warn(place, problem, "Pass it as an argument.")
        is_code = not self._types.is_inert(slot) if slot else name in self._variables
        is_meant_as_code = slot is not None and "command" in slot.types
        if is_code and not is_meant_as_code and not part.is_escaped_for(reader):
            problem = f"<||{part.name}||> would be read as code ({reader}), so a match is never sure."
            self._report.warn(place, problem, _AGAINST_CODE)

    def _variants(self, intent: Intent, command: str) -> Iterator[list[str | Datum]]:
        """Yield the command as its conditions can leave it: all true, all false, then each on its own."""
        if "<||" not in command:
            yield [command]
            return
        late = [name for name in LATE_TAGS if name not in self._definitions.tags]
        values = dict.fromkeys([*intent.slot_tags, *self._variables, *SYSTEM_TAGS, *late], "")
        values |= dict.fromkeys(result_tags(intent, command), "")
        met: dict[Condition, None] = {}

        def variant(usual: bool, exception: Condition | None = None) -> list[str | Datum]:
            def holds(condition: Condition) -> bool:
                met[condition] = None
                return usual != (condition == exception)

            return list(Expansion(self._definitions, values, holds, lambda _, options: options[0]).parts(command))

        yield variant(True)
        if met:
            yield variant(False)
            for condition in list(met)[:_MOST_VARIANTS]:
                yield from (variant(True, condition), variant(False, condition))
