import pytest

import npcforge_core
from npcforge_core import DatasetError

GATED = {"id": "tell", "input": ["tell me"], "when": {"quest.secret": True}, "output": "So."}


def test_a_sound_quest_has_no_warning(garden):
    assert npcforge_core.validate(garden()) == []


@pytest.mark.parametrize(
    ("settings", "found"),
    [
        ({"stages": {"attic": {"final": True}}}, {"attic": "reach"}),
        ({"stages": {"done": {"final": False, "next": []}}}, {"done": "leave"}),
        ({"stages": {"done": {"final": False}}}, dict.fromkeys(["idle", "hunt", "done"], "circles")),
        (
            {"stages": {"hunt": {"next": [{"to": "done", "when": {"spade": True}}]}}},
            {"hunt": '"spade"', "done": "reach"},
        ),
        # Each of these needs a fact that only the way itself would unlock.
        ({"stages": {"hunt": {"next": [{"to": "done", "said": ["tell"]}]}}}, {"hunt": '"tell"', "done": "reach"}),
        (
            {"stages": {"idle": {"next": [{"to": "hunt", "when": {"holes": 1}}]}}},
            {"idle": '"holes"', "hunt": "reach", "done": "reach"},
        ),
    ],
)
def test_stages_that_cannot_be_reached_or_left(garden, settings, found):
    warnings = {
        each.place.path.rpartition(".")[2]: each.problem for each in npcforge_core.validate(garden(GATED, **settings))
    }
    assert warnings.keys() == found.keys()
    assert all(found[stage] in warnings[stage] for stage in found)


@pytest.mark.parametrize(
    ("intent", "problem"),
    [
        ({"when": {"quest.secrt": True}}, "is no fact"),
        ({"output": "<||quest.tsk||>"}, "is no fact"),
        ({"when": {"quest.stage": "hnt"}}, "No stage fits"),
    ],
)
def test_misspelt_names(garden, intent, problem):
    [warning] = npcforge_core.validate(garden({"input": ["zebra"], "output": "So."} | intent))
    assert problem in warning.problem


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stages": {"idle": {"next": [{"to": "hnt"}]}}}, r'idle.next\[0\].to.*Did you mean "hunt"'),
        ({"stages": {"idle": {"next": [{"to": "hunt", "said": ["jb"]}]}}}, 'no intent "jb"'),
        ({"stages": {"idle": {"unlocks": ["gossip"]}}}, 'no fact "gossip"'),
        ({"stages": {"idle": {"stear": []}}}, 'Did you mean "steer"'),
        ({"stages": {"idle": {"reward": {"tool": {"name": "run_in_terminal"}}}}}, "cannot run a command"),
        ({"external": ["quest.stage"]}, "Only the quest"),
        ({"quest": {"checks": {"invents": "absent"}}}, r"checks.invents.*absent"),
    ],
)
def test_mistakes_that_stop_it_loading(garden, settings, message):
    with pytest.raises(DatasetError, match=message):
        npcforge_core.load(garden(**settings))


@pytest.mark.parametrize(
    ("intent", "settings"),
    [
        ({"output": "The Magpie's nest."}, {}),
        ({"thinking": "Don't mention the beehive."}, {}),
        ({"description": "About magpies"}, {}),
        ({"id": "magpie"}, {}),
        ({"input": ["was it a magpie"]}, {}),
        ({"set": {"bird": "magpie"}}, {}),
        ({"output": "<||bird||>", "bird": "<||thief||>", "thief": "A magpie."}, {}),
        ({"cancelled": "Ask the magpie."}, {}),
        ({"output": "<||if quest.secret||>Yes.<||else||>A magpie.<||/if||>"}, {}),
        ({"tools": [{"name": "give_item", "arguments": {"item": "magpie"}}]}, {}),
        ({"output": "A magpie.", "when": {"quest.task": True}}, {}),
        ({"output": "A magpie.", "when": {"quest.stage": ["hunt", "done"]}}, {}),
        ({}, {"stages": {"hunt": {"steer": ["Try the beehive."]}}}),
        ({}, {"quest": {"persona": "You fear magpies."}}),
        ({}, {"quest": {"topics": ["beehive"]}}),
        ({}, {"gateway": {"starters": ["was it a magpie"]}}),
    ],
)
def test_a_text_that_could_give_a_locked_fact_away_is_refused_without_repeating_it(garden, intent, settings):
    with pytest.raises(DatasetError, match="telltale") as raised:
        npcforge_core.load(garden({"id": "x", "input": ["zebra"], "output": "So."} | intent, **settings))
    assert not {"magpie", "beehive"} & set(str(raised.value).lower().replace('"', " ").split())


@pytest.mark.parametrize("when", [{"quest.secret": True}, {"quest.stage": "done"}])
def test_once_it_is_unlocked_any_text_may_have_it(garden, when):
    follow_up = {"input": ["whose"], "output": "Edda's magpie."}
    intent = {"input": ["zebra"], "when": when, "output": "Edda's magpie.", "context": [follow_up]}
    assert npcforge_core.validate(garden(intent)) == []


def test_so_may_a_branch_that_the_fact_guards(garden):
    intent = {"input": ["zebra"], "output": "<||if quest.secret||>A magpie, <||player||>.<||else||>Dig.<||/if||>"}
    assert npcforge_core.validate(garden(intent)) == []


def test_a_plugins_tool_may_set_what_a_way_needs(garden):
    intent = {"input": ["zebra"], "tools": [{"name": "give_item", "arguments": {"item": "spade"}}]}
    stages = {"hunt": {"next": [{"to": "done", "when": {"spade": True}}]}}
    assert npcforge_core.validate(garden(intent, stages=stages)) == []


def test_a_misspelt_reward(garden):
    [warning] = npcforge_core.validate(garden(stages={"done": {"reward": {"tool": {"name": "giv_item"}}}}))
    assert warning.mend == 'Did you mean "give_item"?'
