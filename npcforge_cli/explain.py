"""`npc-forge explain`."""

from collections.abc import Iterator

import click

import npcforge_core
from npcforge_cli.completion import npc_names
from npcforge_cli.output import json_option, show, show_json, show_progress
from npcforge_core import Candidate, Environment, Reply


@click.command(short_help="Show why an NPC answers a message as it does.")
@click.argument("npc", shell_complete=npc_names)
@click.argument("message", nargs=-1, required=True)
@click.option("--after", metavar="MESSAGE", multiple=True, help="Say this first. Repeat it for a longer conversation.")
@json_option
def explain(npc: str, message: tuple[str, ...], after: tuple[str, ...], as_json: bool) -> None:
    """Show what each matcher makes of MESSAGE, and why the NPC answers as it does. Nothing is run."""
    loaded, environment, state = npcforge_core.load(npc, progress=show_progress), Environment.current(), None
    for earlier in after:
        state = loaded.respond(earlier, state=state, environment=environment).state
    reply, stages = loaded.explain(" ".join(message), state=state, environment=environment)
    if as_json:
        rows = [stage._asdict() | {"candidates": [each._asdict() for each in stage.candidates]} for stage in stages]
        show_json({"reply": reply.to_dict(), "stages": rows})
        return

    piece = None
    for stage in stages:
        if stage.piece != piece:
            show(piece := stage.piece, bold=True)
        show(f"  {stage.matcher}{' (packs)' * stage.from_packs}:{'' if stage.candidates else ' nothing'}")
        for candidate in stage.candidates:
            show(f"    {candidate.confidence:.2f}  {candidate.intent}", fg="cyan")
            for line in _details(candidate):
                show(f"          {line}")
    config, who = loaded.speaker(reply).config, f"{reply.npc}, " * bool(loaded.members)
    show(f"\n{who}{_verdict(reply)} (threshold {config.threshold}, sure from {config.sure_threshold})", bold=True)
    for line in filter(None, [reply.response, reply.command and f"$ {reply.command}"]):
        show(line)


def _details(candidate: Candidate) -> Iterator[str]:
    yield from candidate.evidence
    notes = {
        "slots": [
            f"{name} = {value}{' (a guess)' * (name in candidate.guessed)}" for name, value in candidate.slots.items()
        ],
        "typos": [f"{typo} → {word}" for typo, word in candidate.corrections.items()],
        "left over": candidate.unexplained,
        "blocked by": candidate.objections,
    }
    yield from (f"{label}: {', '.join(items)}" for label, items in notes.items() if items)
    if candidate.yields:
        yield f"a slot took words that other intents use, so it competes at {candidate.standing:.2f}"


def _verdict(reply: Reply) -> str:
    if reply.reason:
        return f"rejected: {reply.reason}"
    outcome = f"asks for {', '.join(reply.missing)}" if reply.missing else "sure" if reply.sure else "not sure"
    return f"{reply.status}: {reply.intent} at {reply.confidence:.2f}, {outcome}"
