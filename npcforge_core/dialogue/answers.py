"""Writing the reply to one piece of a message, and joining the replies to several."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.rendering import Renderer
from npcforge_core.dialogue.reply import Reply
from npcforge_core.dialogue.state import MOST_REFERENTS, Pick, State
from npcforge_core.dialogue.understanding import Mind, Verdict, is_sure
from npcforge_core.dialogue.workflow import Step
from npcforge_core.index.dataset import Dataset
from npcforge_core.index.wording import opening_prohibition
from npcforge_core.matching.referents import is_a_set_of_files
from npcforge_core.matching.request import Candidate, Referent, Status
from npcforge_core.ndf.calls import is_a_workflow
from npcforge_core.ndf.model import RISKS, Intent, plain_description
from npcforge_core.text.formats import SEPARATOR
from npcforge_core.text.utterance import Utterance

_WEAKEST_FIRST: Sequence[Status] = (
    "escalated",
    "probabilistic match",
    "template match",
    "context match",
    "exact match",
)


def answer(mind: Mind, pick: Pick, state: State, environment: Environment) -> tuple[Reply, State]:
    """Answer with an intent, or ask for the first value that it lacks."""
    dataset, intent, candidate = mind.layers[pick.layer], mind.intent(pick), pick.candidate
    missing = [
        name
        for name, slot in intent.slots.items()
        if name not in candidate.slots and (slot.required or name in candidate.guessed)
    ]
    if not intent.can_do_with([*candidate.slots, *missing]):
        missing.append(intent.requires_one_of[0])
    slots = _with_defaults(intent, candidate.slots, missing)
    reply = Reply(
        "",
        candidate.status,
        round(candidate.confidence, 4),
        intent=intent.id,
        slots={
            name: value.replace(SEPARATOR, ", ") if _takes_many(intent, name) else value
            for name, value in slots.items()
        },
        missing=missing,
        unexplained=candidate.unexplained,
        risk=intent.risk,
    )
    renderer = Renderer(dataset, intent, slots, state, environment)
    if missing:
        own = renderer.prose(intent.slots[missing[0]].ask)
        return reply._replace(response=own or phrase(mind, "ask_value", state, environment, slot=missing[0])), state

    state = _after(dataset, intent, candidate, renderer, state)
    if intent.assignments:  # a reply sees the variables as it leaves them
        renderer = Renderer(dataset, intent, slots, state, environment)
    response = renderer.prose(renderer.pick("", intent.replies))
    thinking = renderer.prose(renderer.pick("", intent.thinking)) or None
    description = renderer.prose(intent.description)
    tools = [renderer.tool(tool) for tool in intent.tools or ()]
    sure = is_sure(candidate, intent, pick.layer, mind.config) and not renderer.has_hazard
    calls = [call for _, call in tools]
    if is_a_workflow(intent):  # its reply waits until its tools have run
        calls = [
            call._replace(step=Step(n, dataset, intent, slots, state, environment)) for n, call in enumerate(calls)
        ]
        response, sure = "", sure and not (renderer.risk == "destroy" and any(call.waits_for for call in calls))
    return reply._replace(
        response=response,
        thinking=thinking,
        description=description,
        tools=[] if intent.tools is None else [[shown for shown, _ in tools]],
        calls=calls,
        sure=sure,
        risk=renderer.risk,
        permission=intent.permission if sure else "ask",
    ), state


def refuse(mind: Mind, verdict: Verdict, offered: Sequence[Pick], state: State, environment: Environment) -> Reply:
    reason, picks = verdict
    related = [_related(mind, pick) for pick in offered]
    objections = picks[0].candidate.objections if reason == "blocked" else ()
    if reason == "ambiguous":
        choices = " ".join(f"{number}) {each['input'][0]}" for number, each in enumerate(related, 1))
        response = phrase(mind, "which_one", state, environment, choices=choices)
    elif objections:
        response = phrase(mind, "not_understood", state, environment, words=", ".join(objections))
    else:
        response = phrase(mind, "related" if related else "unknown", state, environment)
    return Reply(response, "rejected", reason=reason, related=related, unexplained=objections)


def offers(mind: Mind, verdict: Verdict, utterance: Utterance) -> Sequence[Pick]:
    """What a rejection lets the user choose from. A suggestion keeps no value of a piece that was not understood."""
    if verdict.reason == "ambiguous":
        return verdict.picks
    picks = () if opening_prohibition(utterance) else verdict.picks
    return [Pick(pick.layer, Candidate(pick.candidate.intent, 1.0)) for pick in picks[: mind.config.suggestions]]


def phrase(mind: Mind, name: str, state: State, environment: Environment, **values: str) -> str:
    """One of the engine's own lines, in the NPC's words."""
    return Renderer(mind.layers[0], Intent(name), values, state, environment).prose(f"<||{name}||>")


def combine(replies: Sequence[Reply]) -> Reply:
    """A composite message is as weak as its weakest piece and as strict as its strictest."""
    if len(replies) == 1:
        return replies[0]
    return replies[-1]._replace(
        response=" ".join(reply.response for reply in replies if reply.response),
        description=" ".join(reply.description for reply in replies if reply.description),
        status=min((reply.status for reply in replies), key=_WEAKEST_FIRST.index),
        confidence=min(reply.confidence for reply in replies),
        unexplained=[words for reply in replies for words in reply.unexplained],
        sure=all(reply.sure for reply in replies),
        risk=max((reply.risk for reply in replies), key=RISKS.index),
        permission="yolo" if all(reply.permission == "yolo" for reply in replies) else "ask",
        tools=[tools for reply in replies for tools in reply.tools],
        calls=[call for reply in replies for call in reply.calls],
    )


def _takes_many(intent: Intent, name: str) -> bool:
    return name in intent.slots and intent.slots[name].many


def _with_defaults(intent: Intent, given: Mapping[str, str], missing: Sequence[str]) -> dict[str, str]:
    defaults = {name: slot.default for name, slot in intent.slots.items() if name not in missing}
    slots = {name: value for name, value in (defaults | dict(given)).items() if value is not None}
    if (behind := intent.slot_behind("content")) in slots:
        slots["content"] = slots[behind]
    return slots


def _related(mind: Mind, pick: Pick) -> dict[str, Any]:
    intent = mind.intent(pick)
    return {
        "id": intent.id,
        "category": intent.category,
        "description": plain_description(intent),
        "input": [mind.layers[pick.layer].wording(intent.id).phrase],
    }


def _after(dataset: Dataset, intent: Intent, candidate: Candidate, renderer: Renderer, state: State) -> State:
    # A workflow's `set` waits for its steps, since they may be the very check that allows it.
    state = state.with_variables({} if is_a_workflow(intent) else renderer.assigned())
    named = list(_referents(dataset, intent, candidate))
    referents = [*reversed(named), *state.referents]
    if candidate.slots:
        # After "find *.log older than a week", "them" is neither every *.log nor some earlier wildcard.
        alone = named if len(named) == len(candidate.slots) == 1 else []
        referents = [each for each in referents if each in alone or not is_a_set_of_files(each)]
    return state._replace(
        context={"keep": state.context, "open": intent.id, "close": ""}[intent.context],
        referents=list(dict.fromkeys(referents))[:MOST_REFERENTS],
    )


def _referents(dataset: Dataset, intent: Intent, candidate: Candidate) -> Iterator[Referent]:
    for name, slot in intent.slots.items():
        if name in candidate.slots and not (kind := dataset.slot_type(intent.id, name)).free:
            values = candidate.slots[name].split(SEPARATOR) if slot.many else [candidate.slots[name]]
            if slot.types or slot.values:  # a flag is nothing to refer to
                yield from (Referent(name, slot.usual_type, kind.family, value) for value in values)
