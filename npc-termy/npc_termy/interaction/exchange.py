"""One request, from its first reading to the command's exit status, with the person in between."""

import os
import shlex
from collections.abc import Sequence

from npc_termy import screen
from npc_termy.exits import NOT_RUN, NOT_UNDERSTOOD
from npc_termy.interaction.keyboard import Keyboard
from npc_termy.reading import referents
from npc_termy.reading.composing import with_command
from npc_termy.reading.reader import Reader, Reading, is_cancellation
from npc_termy.shell.running import Runner
from npcforge_core import Reply, read_command


class Exchange:
    def __init__(self, reader: Reader, runner: Runner, place: Sequence[str]) -> None:
        """`place` is the options that chose the NPC and the conversation."""
        self._place = place
        self._reader = reader
        self._runner = runner
        self._keyboard = Keyboard.find()
        self._before = Reading.start(runner.memory.recall())
        self._shown: Reply | None = None
        self._streamed = ""
        self._wants_to_teach = False
        reader.clarify = self._clarify
        reader.on_text = self._stream if os.isatty(1) else None

    def handle(self, text: str) -> int:
        reading = self._reader.read(text, self._before)
        if self._wants_to_teach:
            return self._teach(text)
        self._show(reading)
        if reading.is_understood:
            if reading.gateway and reading.reply.calls:  # its conversation has moved on, whether or not this runs
                self._runner.memory.link(reading.reply.state)
            return self._carry_out(text, reading)
        self._runner.memory.record(self._before.reply.state, reading.reply._replace(slots={}))
        if reading.reply.reason == "unknown" and not reading.reply.related and self._keyboard:
            from npc_termy.stored.teaching import hint

            screen.note(hint(text))
        return NOT_RUN if is_cancellation(reading.reply) else NOT_UNDERSTOOD

    def _carry_out(self, text: str, reading: Reading) -> int:
        if isinstance(agreed := self._agree(reading), int):
            self._runner.memory.record_the_talk(reading.reply.state)
            return agreed
        status = self._runner.run(agreed, self._before.reply.state)
        if status == 0 and agreed.reply.status == "escalated":
            from npc_termy.stored.keeping import keepable

            self._runner.memory.set_last_answer(answer := keepable(self._reader.npc, text.strip(), agreed))
            if answer and self._keyboard:
                screen.note(f"To get this without the model next time: {shlex.join(['termy', *self._place, '--keep'])}")
        return status

    def _agree(self, reading: Reading) -> Reading | int:
        """Offer the command, and each that the person puts in its place. Return the one to run, or an exit status."""
        is_own = False
        while True:
            reply = reading.reply
            if refusal := self._runner.refusal(reading):
                screen.note(f"Not run: {refusal}")
                return NOT_RUN
            if obstacle := self._runner.obstacle(reply):
                return self._runner.hand_over(reading, obstacle)
            lacks_a_program = self._runner.name_missing_programs(reply)
            # Enter on an edited line runs it, as at any prompt.
            if not self._runner.needs_a_yes(reading) or (is_own and reply.risk != "destroy"):
                return reading
            if not self._keyboard:
                screen.note(f"Not run: {why_not_run(reading)}")
                return NOT_RUN
            enter_runs = reply.sure and not reading.gateway and not lacks_a_program
            decided = self._decide(self._keyboard, reading, enter_runs=enter_runs)
            if decided is None or not decided.is_understood:
                screen.note("Not run.")
                return NOT_RUN
            if decided is reading:
                return reading
            is_still_the_models = reply.status == "escalated" and decided.reply.command == reply.command
            reading, is_own = decided, decided.reply.intent is None and not is_still_the_models

    def _decide(self, keyboard: Keyboard, reading: Reading, *, enter_runs: bool) -> Reading | None:
        """Return `reading` itself to run it, another to consider, or None."""
        extras = ["edit"] * reading.is_plain_shell + ["other"] * bool(reading.text)
        while True:
            choice = keyboard.choose("Run it?", enter_runs and reading.reply.risk != "destroy", extras)
            if choice in ("yes", "no"):
                return reading if choice == "yes" else None
            if changed := self._edit(keyboard, reading) if choice == "edit" else self._pick(keyboard, reading):
                return changed

    def _edit(self, keyboard: Keyboard, reading: Reading) -> Reading | None:
        if not (command := keyboard.edit(reading.reply.command or "")):
            return None
        reply = reading.reply if command == reading.reply.command else _edited(reading.reply, command, self._before)
        if reply.risk == "destroy":
            screen.show_calls(reply)
        meant = [value for value in reading.meant if value in command]
        return Reading(reply._replace(intent=None), reading.folder, meant, gateway=reading.gateway)

    def _pick(self, keyboard: Keyboard, reading: Reading) -> Reading | None:
        if not (others := self._reader.alternatives(reading, self._before)):
            screen.note("Nothing else comes near.")
            return None
        for number, other in enumerate(others, 1):
            intent = self._reader.npc.intents.get(other.intent or "")
            described = other.description or (intent.description if intent and "<||" not in intent.description else "")
            screen.tell(f"  {number}) {described or other.intent}")
            if other.calls:
                screen.show_calls(other, indent="     ")
        answer = keyboard.ask("Which one? (Enter to go back) ")
        if answer not in [str(number) for number in range(1, len(others) + 1)]:
            return None
        self._show(picked := self._reader.complete(others[int(answer) - 1], reading.text, self._before))
        return picked._replace(reply=picked.reply._replace(sure=False, permission="ask"))

    def _clarify(self, reply: Reply) -> str | None:
        if not self._keyboard or not (reply.missing or reply.related):
            return None
        self._show(Reading(reply, ""))
        if reply.missing:
            return self._keyboard.ask("(Enter to cancel) > ")
        answer = self._keyboard.ask("Which one? (t to teach me, Enter for none) ")
        self._wants_to_teach = (answer or "").lower() in ("t", "teach")
        return None if self._wants_to_teach else answer

    def _teach(self, phrase: str) -> int:
        from npc_termy.stored.teaching import teach

        if self._keyboard and (command := self._keyboard.ask("The command for that: ")):
            teach(self._reader.npc, phrase, command)
            return NOT_RUN
        return NOT_UNDERSTOOD

    def _stream(self, part: str) -> None:
        self._streamed += part
        screen.stream(part)

    def _show(self, reading: Reading) -> None:
        reply = reading.reply
        if self._shown and reply._replace(state={}) == self._shown:
            return  # it was shown when it was put as a question
        self._shown = reply._replace(state={})
        if self._streamed:
            reply = reply._replace(response="") if reply.response == self._streamed else reply
            self._streamed = ""
        screen.show_reply(reply, reading.meant, self._reader.speaker(reading))
        screen.show_origin(reply, reading.gateway)
        self._runner.voice.speak(reading.reply.response)


def why_not_run(reading: Reading) -> str:
    if reading.gateway:
        return "what a gateway sends needs a yes on a terminal, even with -y."
    if reading.reply.status == "escalated":
        return "what a language model proposes needs a yes on a terminal, even with -y."
    if reading.reply.sure:
        return "there is no terminal to ask on. With -y it runs unasked."
    return "the match is not sure, so it needs a yes on a terminal, even with -y."


def _edited(reply: Reply, command: str, before: Reading) -> Reply:
    """The risk is judged afresh, and "it" can only be something that the new command still names."""
    facts, original = read_command(command), read_command(reply.command or "")
    # An author may know better than the inference does, and that still counts while the same programs run.
    is_declared = reply.risk == "destroy" != original.risk
    shares_a_program = {call[0] for call in facts.calls} & {call[0] for call in original.calls}
    state = {**reply.state, "variables": before.reply.state.get("variables", {})}
    state = referents.only_those_in(command, state, before.folder)
    if recent := state.get("recent"):
        state["recent"] = [*recent[:-1], {**recent[-1], "command": command}]
    if reply.status == "escalated":  # the model's words were about another command
        reply = reply._replace(response="")
    risk = "destroy" if is_declared and shares_a_program else facts.risk
    return with_command(reply, command)._replace(risk=risk, sure=False, permission="ask", slots={}, state=state)
