import npcforge_core

CROSSING = [
    ("hello", "Well met. I'm Maren, and this is my ferry."),
    ("call me Wren", "Wren. I'll remember."),
    ("hi", "Back again, Wren?"),
    ("is it safe to cross today?", "Just don't whistle."),
    ("why not?", "The herons take it personally."),
    ("what is the toll", "Two coppers, paid before we push off."),
    ("trade my old boots", "I've no room aboard for my old boots. Try the market."),
    ("take me to the old mill", "Coppers first, then the mill."),
    ("here are two coppers", "Now, where shall I take you?"),
    ("row me across", "Where to: the mill, the island or the market?"),
    ("the island", "Next stop, Heron Island."),
    ("take me over", "Coppers first."),
]


def test_a_crossing():
    conversation = npcforge_core.Conversation(npcforge_core.load("example"))
    for line, ending in CROSSING:
        assert conversation.say(line).response.endswith(ending), line
    assert conversation.state["variables"] == {"traveller": "Wren", "crossings": 1}


def test_it_is_a_clean_model_for_authors():
    assert npcforge_core.validate("example") == []
