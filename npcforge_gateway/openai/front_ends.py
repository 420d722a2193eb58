"""What chat front ends and editors put around a user's words, or send without them."""

import json
import re

_WRAPPER = re.compile(r"<(/?)(?:userRequest|user_query)>", re.IGNORECASE)
_TASK = "### Task:"
_TITLE_REQUEST = re.compile(
    r"given the following\.{3} please reply with"
    r"|(please )?(create|generate|give|provide|write) an? [^.\n]{0,60}"
    r"title for (the|this) (following|conversation|chat)",
    re.IGNORECASE,
)
# A task names the key that it wants in its reply. An NPC has nothing to offer for any but the title.
_EMPTY_ANSWERS = {"follow_ups": [], "tags": ["General"], "queries": [], "tool_calls": [], "prompt": "", "text": ""}
_TITLE_WORDS = 6
_HEALTH_CHECKS = ("What's 1 + 1?", "Hey how's it going?")


def unwrap(message: str) -> str:
    """The user's own words."""
    if "</" not in message:
        return message
    if message.lstrip().startswith(_TASK):  # documents that were retrieved for the question that follows them
        message = message.rpartition("</context>")[2].strip()
    # The last block, and all of it if the user's own text holds such tags.
    depth = end = 0
    for tag in reversed(list(_WRAPPER.finditer(message))):
        if tag[1]:
            depth, end = depth + 1, end or tag.start()
        elif depth and not (depth := depth - 1):
            is_in_a_quoted_file = message.count("```", 0, tag.start()) % 2 and "```" in message[end:]
            return message if is_in_a_quoted_file else message[tag.end() : end].strip()
    return message


def answer_chore(message: str) -> str | None:
    """The reply to a request for a chat's title, tags or the like, or None if a person wrote the message."""
    message = message.lstrip()
    if _TITLE_REQUEST.match(message):
        return _title(message.partition("\n")[2])
    if not message.startswith(_TASK) or message.rfind("</context>") > message.rfind("</chat_history>"):
        return None
    instructions, quotes, chat = message.rpartition("<chat_history>")
    instructions = instructions if quotes else message
    if '"title"' in instructions:
        said = re.search(r"^USER: *(.*)", chat, re.MULTILINE)
        return json.dumps({"title": _title(said[1] if said else "")}, ensure_ascii=False)
    wanted = [key for key in _EMPTY_ANSWERS if f'"{key}"' in instructions][:1]
    return json.dumps({key: _EMPTY_ANSWERS[key] for key in wanted}) if wanted or quotes else None


def is_a_health_check(message: str) -> bool:
    """LiteLLM sends these every few minutes, and each would keep a language model loaded or be paid for."""
    return message in _HEALTH_CHECKS


def _title(text: str) -> str:
    return " ".join(unwrap(text).split(maxsplit=_TITLE_WORDS)[:_TITLE_WORDS])[:80] or "Chat"
