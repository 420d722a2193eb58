"""`--keep`: making a model's answer part of what the user has taught."""

from pathlib import PurePath

from npc_termy import screen
from npc_termy.exits import TermyError
from npc_termy.reading import referents
from npc_termy.reading.reader import Reading
from npc_termy.stored.memory import Answer, Memory
from npcforge_core import Npc, Reply


def keepable(npc: Npc, phrase: str, reading: Reading) -> Answer | None:
    """None if the answer would be wrong for the same words another time."""
    reply = reading.reply
    intent = npc.intents.get(reply.intent or "")
    if reading.gateway or reading.meant or (reply.intent and npc.speaker(reply) is not npc):
        return None
    values = [
        value
        for name, value in reply.slots.items()
        if not (intent and name in intent.slots and value == intent.slots[name].default)
    ]
    if intent and reading.text and not values and not intent.parent:
        return Answer(phrase, intent=intent.id)
    if not reply.calls:  # an intent's words may depend on the moment, so only the model's own are kept
        return Answer(phrase, text=reply.response) if reading.text and not reply.intent and reply.response else None
    if not reply.command or not reading.is_plain_shell:
        return None
    earlier = [PurePath(each["value"]).name for each in referents.named_in(reply.state)]
    if not all(value in phrase for value in (*values, *(name for name in earlier if name in reply.command))):
        return None  # it has a value from a question or from an earlier turn
    return Answer(phrase, reply.response, reply.command, destroys=reply.risk == "destroy")


def keep(npc: Npc, memory: Memory) -> int:
    from npc_termy.stored import teaching

    if not (answer := memory.last_answer()):
        raise TermyError(
            "There is no answer to keep. In this conversation, a language model has to have given a text, or a command "
            "that you ran and that succeeded, for words that do not depend on an earlier turn."
        )

    def is_learnt(reply: Reply) -> bool:
        if answer.intent:
            return reply.intent == answer.intent
        return (reply.command or "") == answer.command and reply.response.split() == answer.text.split()

    if answer.intent:
        entry, result = {"adds_to": answer.intent, "input": [answer.phrase]}, f"means {answer.intent}"
    else:
        entry = teaching.new_intent(answer.phrase, answer.command, answer.text)
        entry |= {"risk": "destroy"} if answer.destroys else {}
        result = f"runs {answer.command}" if answer.command else "gets that answer"
    file = teaching.add(npc, answer.phrase, entry | {"source": "language model"}, is_learnt)
    memory.set_last_answer(None)
    screen.tell(f'Kept: "{answer.phrase}" {result}')
    screen.note(f"It is in {file}")
    return 0
