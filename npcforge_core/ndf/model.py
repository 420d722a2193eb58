"""An NPC's config and intents, once they are read and checked."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple

Permission = Literal["ask", "yolo"]
Risk = Literal["read", "change", "destroy"]
RISKS: tuple[Risk, ...] = ("read", "change", "destroy")


class Config(NamedTuple):
    """config.json with the user's overlay merged over it. docs/ndf.md describes each setting."""

    name: str = ""
    creator: str = "Unknown"
    creation_date: str = "2026-07-12"
    lang: str = "en-US"
    threshold: float = 0.7
    sure_threshold: float = 0.9
    synonym_contribution: float = 0.9
    suggestions: int = 5
    matchers: Sequence[str] = ("exact", "template", "similarity")
    sentiment: Sequence[str] = ("counters",)
    tools: Sequence[str] = ("run_in_terminal", "write_file")
    fallbacks: Sequence[str] = ()
    routers: Sequence[str] = ()
    external: Sequence[str] = ()
    options: Mapping[str, Any] = {}
    """Every other key. A plugin keeps its settings under its own name."""

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> "Config":
        own = {key: value for key, value in settings.items() if key in cls._fields and key != "options"}
        return cls(**own, options={key: value for key, value in settings.items() if key not in own})

    def settings(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if key != "options"} | dict(self.options)


class Slot(NamedTuple):
    types: Sequence[str]
    """Usually one. Patterns may give one slot several; a slot with only `values` has none."""
    values: Mapping[str, str] = {}
    default: str | None = None
    ask: str = ""
    required: bool = False
    phrases: Sequence[str] = ()
    """Patterns that give the slot from anywhere in a request. One that does not name the slot makes it "yes"."""
    many: bool = False

    @property
    def usual_type(self) -> str:
        return self.types[0] if self.types else ""


class Intent(NamedTuple):
    id: str
    description: str = ""
    category: str = ""
    examples: Sequence[str] = ()
    patterns: Sequence[str] = ()
    """With `structure` templates, written as patterns."""
    counter_examples: Sequence[str] = ()
    slots: Mapping[str, Slot] = {}
    replies: Sequence[str] = ()
    thinking: Sequence[str] = ()
    tools: Sequence[Mapping[str, Any]] | None = None
    """As authored. None when the key is absent, which a reply shows differently from an empty list."""
    permission: Permission = "ask"
    risk: Risk = "read"
    when: Mapping[str, Any] = {}
    assignments: Mapping[str, Any] = {}
    """The `set` key."""
    parent: str = ""
    """For a follow-up, the id of the intent that opens it."""
    context: Literal["keep", "open", "close"] = "keep"
    """What answering does to the open follow-ups."""
    overlay: bool = False
    """Whether it comes from the user's overlay, which wins ties."""
    requires_one_of: Sequence[str] = ()
    """Optional slots of which a request must give at least one."""
    wins_ties: bool = False

    @property
    def acts(self) -> bool:
        """Whether it does more than talk."""
        return bool(self.tools or self.assignments or self.slots)

    @property
    def slot_tags(self) -> list[str]:
        return [tag for tag in (*self.slots, "content") if self.slot_behind(tag) in self.slots]

    def can_do_with(self, slots: Collection[str]) -> bool:
        return not self.requires_one_of or any(name in slots for name in self.requires_one_of)

    def lacks_a_value(self, slots: Collection[str]) -> bool:
        return any(slot.required and name not in slots for name, slot in self.slots.items())

    def slot_behind(self, tag: str) -> str:
        """In NDF 0.0, `content` is another name for the slot `string`."""
        return "string" if tag == "content" and tag not in self.slots and "string" in self.slots else tag

    def to_json(self) -> dict[str, Any]:
        defaults = self._field_defaults
        return {key: value for key, value in self._asdict().items() if key == "id" or value != defaults[key]}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Intent":
        if "slots" in fields:
            fields["slots"] = {name: Slot(*slot) for name, slot in fields["slots"].items()}
        return cls(**fields)


def plain_description(intent: Intent) -> str:
    """The description, unless it has tags, which only a turn can fill in."""
    return "" if "<||" in intent.description else intent.description


def effect_of(intent: Intent) -> str:
    """Two tied intents need no question if they have this and their values in common."""
    does = intent.replies, intent.tools, intent.assignments
    return repr([does, intent.id if intent.context == "open" or not any(does) else intent.context])


class Definitions(NamedTuple):
    """What all of an NPC's intents share. It is plain JSON, and knowledge packs inherit it."""

    language: Mapping[str, Any]
    synonyms: Sequence[Sequence[str]]
    has_own_synonyms: bool
    rules: Mapping[str, str]
    types: Mapping[str, Any]
    tags: Mapping[str, Sequence[str]]
    prose_tags: Sequence[str]
    """The tags that hold wording, which is quoted in a command. Other tags may hold parts of the command itself."""
    slots: Mapping[str, Any] = {}
    """slots.json: declarations, and lists of their names. Only reading needs them, so a cache has none."""
