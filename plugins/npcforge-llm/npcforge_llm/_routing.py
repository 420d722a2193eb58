"""The mode "route": the model only chooses among the nearest intents, so the reply is still the author's."""

from npcforge_core import Escalation, Option, Reply
from npcforge_llm._completion import structured
from npcforge_llm._settings import Settings

_TASK = (
    "Decide which of the numbered options the user's message asks for. Reply with JSON only: "
    '{"option": NUMBER}. If it asks for none of them, or for the opposite of one, reply {"option": 0}.'
)
_EXAMPLES, _OPTION_CHARACTERS = 3, 300


def route(escalation: Escalation, settings: Settings) -> Reply | None:
    if not (options := escalation.options(settings.choices)):
        return None
    listed = "\n".join(f"{number}. {_describe(option)}" for number, option in enumerate(options, 1))
    messages = [{"role": "system", "content": f"{_TASK}\n\n{listed}"}, {"role": "user", "content": escalation.text}]
    schema = {
        "type": "object",
        "properties": {"option": {"type": "integer", "enum": list(range(len(options) + 1))}},
        "required": ["option"],
        "additionalProperties": False,
    }
    number = int(structured(settings, messages, schema)["option"])
    return options[number - 1].reply if number else None


def _describe(option: Option) -> str:
    examples = ", ".join(f'"{example}"' for example in option.examples[:_EXAMPLES])
    return " ".join(f"{option.description} For example: {examples}".split())[:_OPTION_CHARACTERS]
