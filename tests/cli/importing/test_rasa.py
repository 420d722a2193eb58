"""Importing Rasa's YAML."""

from pathlib import Path
from textwrap import dedent

import pytest

NLU = """\
version: "3.1"
nlu:
- intent: greet
  examples: |
    - hello
    - good morning
- intent: introduce
  examples:
  - text: |
      my name is [Ann](name)
    metadata: {mood: warm}
  - text: I am [Bo](name)
- intent: who_am_i
  examples: |
    - who am I
- intent: book
  examples: |
    - book a trip from [Oslo]{"entity": "city", "role": "from"} to [NYC]{"entity": "city", "role": "to"}
    - I want to travel to [the capital]{"entity": "city", "role": "to", "value": "Paris"}
    - book a trip
- intent: track
  examples: |
    - where is parcel [AB123](code)?
- intent: seats
  examples: |
    - a table for [two](count:2) people
    - a table for [4](count) people
- intent: leave
  examples: |
    - cancel my account
- intent: affirm
  examples: |
    - yes
- intent: deny
  examples: |
    - no
- intent: balance
  examples: |
    - top up my balance
- intent: faq/hours
  examples: |
    - when are you open
- intent: faq/pets
  examples: |
    - are dogs allowed
- intent: out_of_scope
  examples: |
    - order a pizza
- synonym: New York
  examples: |
    - NYC
    - big apple
- lookup: city
  examples: |
    - Lisbon
    - Buenos Aires
- regex: code
  examples: |
    - \\b(?P<depot>[A-Z]{2})\\d{3}\\b
    - (?i)(?P<depot>x)-\\d+
- regex: greeting
  examples: |
    - hey+
"""
DOMAIN = """\
version: "3.1"
intents: [greet, introduce, book, faq, restart]
entities: [name, city, time]
slots:
  name:
    type: text
    initial_value: stranger
    mappings: [{type: from_entity, entity: name}]
  destination:
    type: text
    mappings: [{type: from_entity, entity: city, role: to}]
  credit:
    type: float
    mappings: [{type: custom}]
responses:
  utter_greet:
  - text: Hello!
  - text: Hi!
  - text: Hi, Slack!
    channel: slack
  utter_introduce: [text: "Welcome, {name}."]
  utter_who_am_i: [text: "You are {name}."]
  utter_booking: [text: "Off to {destination}."]
  utter_ask_destination: [text: "Where to?"]
  utter_track: [text: "{code} is near. {{ok}} <||username||> {credit}"]
  utter_seats: [{text: "{count} seats.", image: "https://example.org/table.png"}]
  utter_sure:
  - text: Are you sure?
    buttons: [{title: "Yes", payload: /affirm}]
  utter_gone: [text: It is gone.]
  utter_bye: [text: Bye.]
  utter_kept: [text: It stays.]
  utter_balance: [text: Topped up!]
  utter_faq/hours: [text: From nine.]
  utter_faq/pets: [text: On a lead.]
  utter_pardon: [text: "Pardon?"]
actions: [action_top_up]
forms:
  trip_form: {required_slots: [destination]}
session_config: {session_expiration_time: 60}
"""
RULES = """\
rules:
- rule: booking
  steps: [intent: book, action: utter_booking]
- rule: questions
  steps: [intent: faq, action: utter_faq]
- rule: lost
  steps: [intent: nlu_fallback, action: utter_pardon]
- rule: top up
  steps: [intent: balance, action: action_top_up, action: utter_balance]
- rule: in a form
  condition: [active_loop: trip_form]
  steps: [intent: greet, action: utter_bye]
stories:
- story: leaving
  steps: [intent: leave, action: utter_sure, intent: affirm, action: utter_gone, action: utter_bye]
- story: staying
  steps: [intent: leave, action: utter_sure, or: [intent: deny, intent: greet], action: utter_kept]
- story: overruled
  steps: [intent: book, action: utter_bye]
"""
PROJECT = {
    "trips/config.yml": "language: en\npipeline: [name: WhitespaceTokenizer]\npolicies:\n",
    "trips/credentials.yml": "not: [read",
    "trips/actions/actions.py": "",
    "trips/domain.yml": DOMAIN,
    "trips/data/nlu.yml": NLU,
    "trips/data/old.md": "## intent:greet",
    "trips/data/core/rules.yaml": RULES,
}
HELLO = "nlu: [{intent: greet, examples: [hello]}]\nresponses: {utter_greet: [text: Hi.]}\n"


@pytest.fixture
def trips(imported):
    return imported(PROJECT, paths=["trips"])


def test_intents_are_answered_by_rules_stories_and_names(trips):
    assert {entry["id"]: entry["output"] for entry in trips.entries}["greet"] == ["Hello!", "Hi!"]
    assert trips.says("are dogs allowed here") == "On a lead."
    assert trips.npc.intents["faq.hours"].category == "faq"
    assert trips.says("xylophone") == trips.says("order a pizza") == "Pardon?"


def test_a_later_turn_of_a_story_is_a_follow_up(trips):
    assert trips.says("cancel my account", "yes") == "It is gone.\nBye."
    assert trips.says("cancel my account", "no") == trips.says("cancel my account", "hello") == "It stays."
    assert trips.says("yes") == trips.says("cancel my account", "who am I", "yes") == "Pardon?"


def test_what_a_custom_action_would_have_done_is_not_claimed(trips):
    assert "no answer" in trips.says("top up my balance")
    assert 'No response is carried for "balance"' in trips.notes[0]


def test_entities_are_slots(trips):
    assert trips.npc.respond("book a trip from Lisbon to big apple").slots == {
        "city_from": "Lisbon",
        "destination": "New York",
    }
    assert trips.says("I want to travel to the capital") == "Off to Paris."
    assert trips.says("book a trip") == "Where to?"
    assert trips.says("book a trip", "buenos aires") == "Off to Buenos Aires."
    assert trips.says("where is parcel ZZ987") == "ZZ987 is near. {ok} <||username||> {credit}"
    assert trips.says("a table for twelve people") == "12 seats.\nhttps://example.org/table.png"


def test_a_new_value_is_taken_only_beside_words_of_substance(trips):
    assert trips.says("my name is Zed") == "Welcome, Zed."
    assert trips.npc.respond("I am hungry").slots.get("name") != "hungry"


def test_a_slot_is_remembered_for_other_intents(trips):
    assert trips.says("who am I") == "You are stranger."
    assert trips.says("my name is Zed", "hello", "who am I") == "You are Zed."


def test_all_that_is_left_out_is_listed(trips):
    assert trips.lists(
        "trips/actions Custom actions",
        'trips/config.yml 2 "pipeline"',
        "trips/credentials.yml Settings",
        'trips/data/core/rules.yaml 9 The rule "top up" from this step on, as it runs "action_top_up".',
        'trips/data/core/rules.yaml 10 The rule "in a form", which has a condition.',
        'trips/data/core/rules.yaml 19 This answer to "book", and what follows it: line 3 gives another.',
        'trips/data/nlu.yml 11 The "metadata" of an example.',
        'trips/data/nlu.yml 61 The regex "greeting"',
        "trips/data/old.md Only YAML",
        'trips/domain.yml 2 The intent "restart", which has no examples.',
        'trips/domain.yml 3 The entity "time"',
        'trips/domain.yml 12 The slot "credit"',
        'trips/domain.yml 14 The "custom" mapping',
        'trips/domain.yml 19 A variation of "utter_greet" that has a channel.',
        "trips/domain.yml 25 The value of {credit}",
        'trips/domain.yml 29 The "buttons" of "utter_sure".',
        'trips/domain.yml 33 The response "utter_balance"',
        'trips/domain.yml 37 The custom action "action_top_up"',
        'trips/domain.yml 39 The form "trip_form"',
        'trips/domain.yml 40 "session_config"',
    )


def test_one_file_several_and_a_folder_give_the_same_npc(imported, trips):
    several = imported({"nlu.yml": NLU, "domain.yml": DOMAIN, "rules.yml": RULES})
    assert several.entries == imported({"all.yml": "---\n".join([DOMAIN, RULES, NLU])}).entries == trips.entries


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(imported, encoding):
    text = "nlu:\r\n- intent: greet\r\n\xa0\xa0examples: |\r\n    - olé\r\nresponses: {utter_greet: [text: Hi.]}"
    assert imported({"bot.yml": text.encode(encoding)}).entries == [{"id": "greet", "input": ["olé"], "output": "Hi."}]


def test_examples_alone_say_where_responses_come_from(imported, refused):
    bot = imported({"nlu.yml": NLU})
    assert "Rasa keeps responses in domain.yml" in bot.notes[0]
    assert bot.npc.respond("good morning").intent == "greet"
    assert "Rasa keeps them in data/nlu.yml" in refused({"domain.yml": DOMAIN})


def test_rasa_2(imported):
    text = """
        version: "2.0"
        language: de
        intents: [ort: {triggers: utter_da, use_entities: []}]
        slots: {stadt: {type: categorical, values: [Köln]}}
        nlu: [{intent: ort, examples: ["ich wohne in [Bonn](stadt)"]}]
        responses: {utter_da: [text: "{stadt}!"], utter_default: [text: "Wie bitte?"]}
    """
    bot = imported({"bot.yml": dedent(text)})
    assert (bot.npc.config.lang, bot.says("ich wohne in koln"), bot.says("xylophon")) == ("de", "Köln!", "Wie bitte?")
    assert bot.lists('bot.yml 4 The "use_entities" of "ort".')


def test_yaml_does_not_turn_names_into_other_things(imported):
    text = """
        nlu:
        - {intent: yes, examples: [yes]}
        - {intent: on, examples: [on, 007]}
        - {intent: no, examples: [no, null]}
        responses:
          utter_yes: [&shared {text: 1.10}]
          utter_on: [{<<: *shared}]
          utter_no: [text: first]
          utter_no: [text: off]
    """
    bot = imported({"bot.yml": dedent(text)})
    assert [tuple(entry.values()) for entry in bot.entries] == [
        ("yes", ["yes"], "1.10"),
        ("on", ["on", "007"], "1.10"),
        ("no", ["no", "null"], "off"),
    ]
    assert bot.lists('bot.yml 9 "utter_no" is given again in line 10.')


def test_examples_that_cannot_work_are_listed(imported):
    text = """\
        nlu:
        - intent: order
          examples: |
            - I'd like [tea](drink) (hot) & more
            - [tea](drink) and [milk](drink)
            - some [juice]{entity: drink}
            just water
            - pour [tea]{"entity": "drink", "group": "1"}
            - a [tea](drink)pot
        - intent: spill
          examples: |
            - Some juice!
            - pour [milk](drink)
        - {regex: drink, examples: ["(oops", "iced \\\\w+"]}
        respones: {a: b}
    """
    bot = imported({"nlu.yml": dedent(text)})
    assert bot.npc.respond("I'd like milk (hot) & more").slots == {"drink": "milk"}
    assert bot.lists(
        'nlu.yml 5 The entities of "tea and milk"',
        'nlu.yml 6 The annotation of "juice" cannot be read.',
        'nlu.yml 7 "just water" does not begin with "- "',
        'nlu.yml 8 The "group" of the entity "tea".',
        'nlu.yml 9 The "drink" in "a teapot", which is not picked up.',
        'nlu.yml 12 "Some juice!" is already an example of "order", in line 6.',
        'nlu.yml 13 The pattern "pour {drink}", which also fits "order".',
        'nlu.yml 14 The regex "(oops", which cannot be read',
        'nlu.yml 14 What "iced \\w+" matches across a space',
        'nlu.yml 15 The section "respones". Did you mean "responses"?',
    )


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nlu:\n\t- intent: a", "line 2: This is not YAML: found character '\\t' that cannot start any token. Indent"),
        ('a: b\nc: "open\nd: e\n', "line 2: This is not YAML: found unexpected end of stream. Close the quote."),
        ("nlu:\n- intent: a\n  examples:\n  - [Oslo](city)\n", "line 4: This is not YAML"),
        ("nlu:\n- intent: a\n  examples: >\n    - b\n", 'line 3: After ">"'),
        ("nlu:\n  intent: a", 'line 1: "nlu" must be a list'),
        ("nlu:\n- intent:\n", "line 2: This intent has no name"),
        ("responses:\n  utter_a:\n  - text: {name}", 'line 3: The text of "utter_a" must be text'),
        (HELLO + "a: !!python/object/apply:os.mkdir [made]", 'line 3: The tag "!!python/object/apply:os.mkdir"'),
        (HELLO + "a: \x07", "line 3: YAML allows no control character"),
        (HELLO + 'version: "4.0"', "line 3: Version 4.0 is not known"),
        ("a: &a [*a]", "an alias contains itself"),
        ("[" * 900, "nested too deeply"),
        (LAUGHS, "Aliases repeat too much"),
        ("services: {web: {image: x}}", "none of Rasa's sections"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_read_is_explained(refused, text, expected):
    assert expected in refused({"bot.yml": text})
    assert not Path("made").exists()


def test_a_folder_with_no_yaml_is_refused(refused):
    assert "name the sheets themselves" in refused({"faq/a.csv": "Q,A\nhi,Hi."}, paths=["faq"])


def test_a_project_and_a_sheet_can_be_one_npc(imported):
    bot = imported({"bot.yml": HELLO, "faq.csv": "Intent,Q,A\ngreet,hello,Yo.\ngreet,good evening,Yo.\n"})
    assert (bot.says("hello"), bot.says("good evening"), list(bot.npc.intents)) == ("Hi.", "Yo.", ["greet", "greet-2"])
