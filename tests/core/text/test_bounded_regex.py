import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from npcforge_core import LimitError
from npcforge_core.limits import Budget
from npcforge_core.text.bounded_regex import BoundedRegex

ATOMS = st.sampled_from(["a", "b", "A", ".", "[ab]", "[^a]", r"\d", r"\w", r"\.", "(?-i:A)"])
ASSERTIONS = st.sampled_from(["^", "$", r"\b", r"\Z", "(?<=a)", "(?<!b)"])
REGEXES = st.recursive(
    ATOMS | ASSERTIONS,
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["{}{}", "(?:{}|{})", "({})*{}", "({})+?{}", "({})?{}", "({}){{2,3}}{}", "(?={}){}", "(?!{}){}"]
        ),
        inner,
        inner,
    ),
    max_leaves=8,
)


@settings(max_examples=400)
@given(REGEXES, st.text("abA1. ", max_size=7))
def test_agrees_with_re(source, text):
    assert BoundedRegex(source).search(text, Budget()) == bool(re.search(source, text, re.IGNORECASE))


@pytest.mark.parametrize("source", [r"^(/?[\w.-]+)+/?$", r"^(a|a?)+$", r"^((a*)*)*b$", r"^(?=(a+)+b)"])
def test_a_backtracking_regex_fits_the_budget(source):
    assert not BoundedRegex(source).search("a" * 5000 + "!", Budget())


def test_past_the_budget_it_stops():
    with pytest.raises(LimitError, match="steps"):
        BoundedRegex("^(" + "|".join(f"a{{{n}}}" for n in range(9000, 9040)) + ")b").search("a" * 9999, Budget())


def test_a_back_reference_is_read_loosely():
    regex = BoundedRegex(r"^(a|b)-\1$")
    assert regex.approximate
    assert [regex.search(text, Budget()) for text in ("a-a", "a-c")] == [True, False]


@pytest.mark.parametrize(
    ("source", "numeric"),
    [
        (r"^\d+$", True),
        (r"^-?[0-9.]+\Z", True),
        (r"\d+", False),
        (r"^\d+$|x", False),
        (r"^\w+$", False),
        (r"(?m)^\d+$", False),
    ],
)
def test_only_an_anchored_numeric_regex_rules_out_code(source, numeric):
    assert BoundedRegex(source).admits_only_numbers() == numeric
