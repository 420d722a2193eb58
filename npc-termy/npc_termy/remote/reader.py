"""Reading requests on a gateway, and in-process from the moment that it fails."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from npc_termy import screen
from npc_termy.exits import TermyError
from npc_termy.options import Options
from npc_termy.reading import referents
from npc_termy.reading.reader import GATEWAY_KEY, MAY_REFER, Reader, Reading
from npc_termy.remote.gateway import Gateway, GatewayError
from npc_termy.remote.replies import read_reply
from npcforge_core import Conversation, Reply

_VERSION = 1


class RemoteReader(Reader):
    """The name of the gateway's session is random, and travels in the local state.

    A turn that is taken in-process drops it, so the gateway never continues a conversation that has moved on.
    """

    def __init__(self, here: Reader, gateway: Gateway) -> None:
        super().__init__(npc := here.npc)
        self._uses_a_session = True
        self._keeps_questions = False
        """Whether a later run may answer a question that this one leaves open."""
        self._here = here
        self._gateway = gateway
        self._is_installed = npc.name == gateway.npc  # if not, `npc` only lends its tools
        self._has_failed = False

    def choose_what_is_kept(self, options: Options, texts: Sequence[str]) -> None:
        """A gateway cannot read a session without adding to it, so `--print` uses one only for a word such as "it"."""
        if len(texts) > 1:
            return
        is_named = "--session" in options or ("--json" not in options and bool(os.environ.get("TERMY_SESSION")))
        self._keeps_questions = is_named and "--print" not in options
        if "--json" in options:
            self._uses_a_session = is_named
        elif "--print" in options:
            self._uses_a_session = bool(re.search(MAY_REFER, texts[0]))

    def read(self, text: str, before: Reading) -> Reading:
        here = self._here
        here.clarify, here.on_text = self.clarify, self.on_text
        if self._has_failed:
            return here.read(text, before)
        if self._is_installed and (reading := here.read_flow(text, before)):
            screen.note("Answered in-process: a gateway knows no repeats, waits or conditions.")
            return reading
        link = _link(before.reply.state)
        # The gateway remembers a path as it was typed, which names another file in another folder.
        if not link or link.get("folder", before.folder) != before.folder:
            if self._is_installed and self._refers_back(text, before):
                screen.note('Answered in-process: the gateway does not know what "it" is.')
                return here.read(text, before)
            link = {"version": _VERSION, "session": f"termy-{os.urandom(16).hex()}"}
        # Giving up on a gateway whose model is still writing would put the same question to the model again.
        self._gateway.is_patient = (
            self._is_installed and here.escalates and self.attempt(text, before).reason == "unknown"
        )
        try:
            return self._ask(text, before, link)
        except GatewayError as error:
            problem = f"The gateway at {self._gateway.url} {error}"
        if not self._is_installed:
            raise TermyError(f'{problem}, and the NPC "{self._gateway.npc}" is not installed here.')
        screen.warn(f"{problem}, so this is answered in-process.")
        self._has_failed = True
        return here.read(text, before)

    def forget(self, state: Mapping[str, Any]) -> None:
        if session := _link(state).get("session"):
            with suppress(GatewayError):  # without its name nobody can continue it, and it expires
                self._gateway.forget(session)

    def _refers_back(self, text: str, before: Reading) -> bool:
        may_refer = before.reply.state.get("referents") and re.search(MAY_REFER, text)
        return bool(may_refer and referents.meant(self.attempt(text, before), before.reply.state, text))

    def _ask(self, text: str, before: Reading, link: dict[str, Any]) -> Reading:
        reply, typed = self._converse(text, link["session"] if self._uses_a_session else None)

        folder = referents.folder_after(reply, before.folder)
        if reply.slots:
            link["folder"] = before.folder if folder == before.folder else "elsewhere"
        state = self._in_step(reply, typed, before, folder) | {GATEWAY_KEY: link}
        meant = referents.meant(reply, {"referents": _as_typed(before)}, "\n".join(typed))
        return Reading(reply._replace(state=state), folder, meant, gateway=self._gateway.url)

    def _converse(self, text: str, session: str | None) -> tuple[Reply, list[str]]:
        """The reply once its questions are answered, and all that was typed."""
        typed = [text]
        while True:
            sent = self._gateway.say(typed[-1], session, self.environment.platform)
            reply, answer = read_reply(sent, self.npc.config.tools), None
            try:
                answer = self.clarify(reply) if reply.reason or reply.missing else None
            finally:  # after Ctrl-C too, or the next request, whatever it was, could be taken for the value
                if session and reply.missing and not answer and not self._keeps_questions:
                    with suppress(GatewayError):
                        self._gateway.forget(session)
            if not answer:
                return reply, typed
            typed.append(answer)

    def _in_step(self, reply: Reply, typed: list[str], before: Reading, next_folder: str) -> dict[str, Any]:
        """The local state after this turn, so that "it" means the same, or nothing, if the gateway fails later."""
        state = dict(Conversation(self.npc, state=before.reply.state).state)
        state.update(context="", question=None)
        state.pop("speaker", None)  # or that member's tools would run the gateway's calls
        if not reply.slots or reply.missing or not self._uses_a_session:
            return state
        if self._is_installed:
            local = before
            for text in typed:
                local = local._replace(reply=self.attempt(text, local))
            if local.reply.intent == reply.intent and _names(local.reply) == _names(reply):
                return referents.placed(local.reply, before.reply.state, before.folder, next_folder)
        if "_context" not in (reply.command or ""):  # the original's datasets look after it themselves
            state["variables"].pop(referents.ACTIVE_FILE, None)
        return state | {"referents": []}


def _link(state: Mapping[str, Any]) -> dict[str, Any]:
    link = state.get(GATEWAY_KEY)
    is_usable = isinstance(link, dict) and link.get("version") == _VERSION and isinstance(link.get("session"), str)
    return dict(state[GATEWAY_KEY]) if is_usable else {}


def _names(reply: Reply) -> dict[str, str]:
    """Here "it" is an absolute path, and on the gateway it is not."""
    return {slot: PurePath(value).name for slot, value in reply.slots.items()}


def _as_typed(before: Reading) -> list[dict[str, str]]:
    values = [each["value"] for each in before.reply.state.get("referents", ())]
    nearby = [value.removeprefix(f"{before.folder}/") for value in values]
    return [{"value": form} for value in (*values, *nearby) for form in (value, value.rstrip("/")) if form]
