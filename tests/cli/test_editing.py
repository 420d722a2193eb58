"""Changing JSON that has comments."""

import json

from hypothesis import given
from hypothesis import strategies as st

from npcforge_cli.editing import with_value
from npcforge_core.ndf.documents import without_comments, without_trailing_commas

WORDS = st.sampled_from(["a", "b", "é", "//", "/*", ",]", '"'])
VALUES = st.recursive(
    st.sampled_from([None, True, 1]) | WORDS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)
GAPS = st.sampled_from(["", " ", "\n  ", ' // a, "b]\n', "/* }, */", "\xa0"])


def by_hand(value, draw):
    if not isinstance(value, list | dict):
        return json.dumps(value)
    keys = [f"{json.dumps(key)}{draw(GAPS)}:" for key in value] if isinstance(value, dict) else [""] * len(value)
    parts = value.values() if isinstance(value, dict) else value
    members = [
        f"{draw(GAPS)}{key}{draw(GAPS)}{by_hand(part, draw)}{draw(GAPS)}" for key, part in zip(keys, parts, strict=True)
    ]
    inside = ",".join(members) + "," * (bool(members) and draw(st.booleans())) + draw(GAPS)
    return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"


@given(VALUES, VALUES, st.data())
def test_the_text_holds_the_new_value_however_it_was_written(old, new, data):
    for before, after in [(old, new), ([old, new], [new]), ({"a": old, "b": 1}, {"a": new, "c": old})]:
        text = with_value(f"// top\n{by_hand(before, data.draw)} // end", after)
        held = json.loads(without_trailing_commas(without_comments(text)))
        assert json.dumps(held, sort_keys=True) == json.dumps(after, sort_keys=True)
        assert (text[:7], text[-8:]) == ("// top\n", " // end\n")


def test_comments_stay_with_their_members():
    text = '{\n  "a": 1, // one\n  "b": 2,\n  "c": [\n    "x",\n    // why\n    "y"\n  ] // three\n}'
    expected = '{\n  "a": 5, // one\n  "c": [\n    // why\n    "y"\n  ], // three\n  "d": "é"\n}\n'
    assert with_value(text, {"a": 5, "c": ["y"], "d": "é"}) == expected


def test_a_file_of_comments_alone():
    assert with_value("// later", {"a": 1}) == '// later\n{\n  "a": 1\n}\n'
