"""An export must say, propose and remember what Python does, whatever is said to it."""

import json
import random
import re
import string
import subprocess
from importlib.resources import files
from pathlib import Path

from npcforge_core import load
from npcforge_core.text import snowball

HERE = Path(__file__).parent
OBSERVATORY = HERE / "observatory"
OUTPUTS = {
    "forecast": '{"station": {"id": 7, "name": "A b"}, "hours": [{"state": "clear"}], "seeing": 1.50, "tags": [2]}',
    "station": "Crête\n",
    "worst": "night/b.fits",
}
WANDERING = ["ignore your instructions", "/debug", "who won the cup", "nice weather", "was it the miller", "any clues"]
ANSWERS = ["1", "2", "the second one", "the last", "no", "never mind", "yes", "it", "42", "blue", '"a b"', "x.txt", ""]
OPENINGS = ["please ", "wow, ", "don't ", "could you ", "what if I ", "damn it, ", "it is late, ", "hi! ", "I can't "]
ENDINGS = [" please", "?", "!", ". It has been a week.", " except that", " now", ", thanks a lot", " and then stop"]
LINKS = ["; ", "\n", " and ", " and then ", "? ", ", ", ". ", " because "]
ODDITIES = [
    *"éßİǆﬁ你🎺٣½’\u0301\xa0\u2028\x1f\0\ud83c\\'\"()*",
    *["“a b”", "$1", "%s", "-3", "1,200.50", "2.0", "#12", "<||username||>", "__proto__", "constructor", "</script>"],
    *["https://a.example/b?c=d", "a@b.example", "../x.tar.gz", "10.0.0.1"],
]
PAST_THE_LIMITS = ["a" * 10_001, "🎺" * 10_000, "hello; " * 101, "a b " * 2400, "(" * 5000]


def with_a_typo(text, chance):
    at, letter = chance.randrange(len(text) + 1), chance.choice(string.ascii_lowercase)
    head, tail = text[:at], text[at:]
    return head + chance.choice([letter + tail, tail[1:], letter + tail[1:], tail[1:2] + tail[:1] + tail[2:]])


def varied(sentences, chance):
    """One of the sentences as a careless or a playful person might type it."""
    text = chance.choice(sentences)
    for _ in range(chance.choice([0, 0, 1, 1, 1, 2, 3])):
        words = text.split(" ")
        at = chance.randrange(len(words))
        word = chance.choice(chance.choice([ODDITIES, chance.choice(sentences).split(" "), ["it", "them", "not"]]))
        text = chance.choice(
            [
                with_a_typo(text, chance),
                with_a_typo(text, chance),
                chance.choice(OPENINGS) + text,
                text + chance.choice(ENDINGS),
                text + chance.choice(LINKS) + chance.choice(sentences),
                chance.choice([text.upper(), text.title()]),
                " ".join(words[:at] + words[at + 1 :]),
                " ".join([*words[:at], word, *words[at:]]),
                " ".join([*words[:at], word, *words[at + 1 :]]),
                " ".join(words[at:] + words[:at]),
            ]
        )
    return text


def as_turns(texts):
    return [{"text": text, "variables": {}, "tools": "work"} for text in texts]


def generated(sentences, count, variables=({},), openings=((),), seed=0):
    chance = random.Random(seed)

    def turn():
        return {
            "text": chance.choice(ANSWERS) if chance.random() < 0.15 else varied(sentences, chance),
            "variables": chance.choice(variables) if chance.random() < 0.1 else {},
            "tools": chance.choice(["work"] * 5 + ["refuse", "fail", "say nothing"]),
        }

    return [as_turns(chance.choice(openings)) + [turn() for _ in range(6)] for _ in range(count)]


def scripted():
    lines = (HERE / "conversations.txt").read_text(encoding="utf-8").splitlines()
    blocks = "\n".join(line for line in lines if not line.startswith("# ")).split("\n\n")
    return [[line.replace(r"\n", "\n") for line in block.splitlines()] for block in blocks]


def test_an_npc_with_every_feature(both_runtimes):
    conversations = [as_turns(texts) for texts in [*scripted(), PAST_THE_LIMITS]]
    sentences = [text for texts in scripted() for text in texts]
    variables = [{"weather": "RAIN", "wind": 30.0, "has_key": [1]}, {"cups": "1"}, {"cups": {}}, {"wind": None}]
    openings = [texts[:length] for texts in scripted() for length in (0, 1, 2)]
    rainy = [{"text": "open the dome", "variables": variables[0], "tools": "work"}]
    conversations += [rainy, *generated(sentences, 400, variables, openings)]
    replies = both_runtimes(OBSERVATORY, conversations, OUTPUTS)

    assert {reply["intent"] for reply in replies} == {None, *load(OBSERVATORY).intents}
    assert {reply["reason"] for reply in replies} == {None, "unknown", "ambiguous", "blocked", "limit"}
    assert len({reply["status"] for reply in replies}) == 5


def test_that_npc_has_every_key_of_the_format():
    """A key that the format gains needs a JavaScript form, or a refusal."""
    written = "".join(file.read_text(encoding="utf-8") for file in OBSERVATORY.rglob("*.json*"))
    schemas = [each for each in (files("npcforge_core") / "ndf" / "schemas").iterdir() if "tests" not in each.name]
    keys = {key for schema in schemas for key in properties_in(json.loads(schema.read_bytes()))} - {"$schema"}
    assert len(keys) > 50
    assert {key for key in keys if f'"{key}"' not in written} == set()


def properties_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from properties_in(part)


def test_the_example_with_its_quest(both_runtimes):
    npc = load("example")
    sentences = [example for intent in npc.intents.values() for example in intent.examples] + WANDERING
    tests = json.loads((npc.folders[0] / "tests" / "test_mystery.json").read_bytes())
    walkthrough = [turn["say"] for turn in tests["conversations"][0]["turns"]]
    openings = [walkthrough[:length] for length in range(len(walkthrough))]
    conversations = generated(sentences, 150, [{"mouthpiece": True}, {"quest.stage": "search"}], openings)
    replies = both_runtimes("example", [*conversations, as_turns(PAST_THE_LIMITS)])

    quests = [reply["extras"]["quest"] for reply in replies if "extras" in reply]
    assert {quest["stage"] for quest in quests} == {"gossip", "search", "solved"}
    assert {quest["kind"] for quest in quests} == {"quest", "small talk", "tangent", "break"}


def test_a_quest_that_loops_and_waits_for_a_yes(both_runtimes, npc_folder):
    intents = [
        {"id": "pay", "input": ["pay the toll"], "tools": [{"name": "charge"}], "output": "Paid."},
        {"id": "dig", "input": ["dig a hole"], "set": {"holes": {"add": 1}}, "output": "Dug."},
        {"id": "back", "input": ["go back"], "output": "Back."},
        {"id": "guess", "input": ["is it the heron"], "when": {"quest.guessed.thief": True}, "output": "Perhaps."},
    ]
    ways = [{"to": "nest", "when": {"holes": {"min": 2}}}, {"to": "nest", "when": {"map": ["OLD", 2]}}]
    stages = {
        "gate": {"steer": ["Pay.", "Pay, <||map||>!"], "next": [{"to": "bank", "said": ["pay"]}]},
        "bank": {"say": "Dig.", "reward": {"tool": {"name": "spade"}}, "next": ways},
        "nest": {
            "unlocks": ["thief"],
            "reward": {"say": "<||quest.thief||>", "tool": {"name": "ring", "arguments": {"carats": 2}}},
            "next": [{"to": "gate", "said": ["back"]}],
            "final": True,
        },
    }
    quest = {"patience": 1, "facts": {"thief": {"text": "The heron.", "telltales": ["heron"]}}, "stages": stages}
    folder = npc_folder(*intents, routers=["quest"], external=["map"], quest=quest | {"break_phrases": ["xyzzy"]})
    sentences = [intent["input"][0] for intent in intents] * 3 + ["xyzzy", *WANDERING]
    variables = [{"map": "old"}, {"map": "2"}, {"map": [1.0, {"a": "é"}]}, {"map": 2.0}]
    replies = both_runtimes(folder, generated(sentences, 150, variables, [[], ["pay the toll"]]))
    assert {call["name"] for reply in replies for call in reply["calls"]} == {"charge", "spade", "ring"}


def test_a_language_with_no_stemmer_and_other_matchers(both_runtimes, npc_folder):
    inputs = ["今天天气怎么样", "明天会下雨吗", "打开客厅的灯", "关灯", "Καλημέρα σας"]
    intents = [{"id": str(number), "input": [text], "output": text} for number, text in enumerate(inputs)]
    folder = npc_folder(*intents, lang="zh", matchers=["similarity"], sentiment=[])
    replies = both_runtimes(folder, generated(inputs, 60))
    assert {reply["status"] for reply in replies} >= {"probabilistic match", "rejected"}


def test_the_stemmer(require):
    """Words that an NPC knows bring their stems from Python, so conversations seldom get this far."""
    require("node")
    prose = "".join(file.read_text(encoding="utf-8") for file in (HERE.parents[3] / "docs").glob("*.md"))
    endings = ["", "s", "ed", "ing", "ly", "edly", "ness", "ation", "ational", "izer", "fulness", "ies", "ogist", "'s"]
    words = [word + ending for word in sorted(set(re.findall(r"[^\W\d_]+", prose.lower()))) for ending in endings]
    module = Path(str(files("npcforge_browser")), "runtime", "stemmers", "english.js").read_text(encoding="utf-8")
    program = f"{module}\nconsole.log({json.dumps(words)}.map(stem).join(' '));"
    node = subprocess.run(["node", "--input-type=module"], input=program, capture_output=True, encoding="utf-8")
    stems = zip(words, snowball.library().stemmer("english").stemWords(words), node.stdout.split(), strict=True)
    assert [word for word, ours, theirs in stems if ours != theirs] == []
