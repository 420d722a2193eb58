import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from npcforge_core import LimitError
from npcforge_core.limits import Budget
from npcforge_core.text.bounded_regex import BoundedRegex

NEVER_LEFT_TO_RE = "(?:z+)*"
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
    expected = bool(re.search(source, text, re.IGNORECASE))
    assert BoundedRegex(source).search(text, Budget()) == expected
    assert BoundedRegex(source + NEVER_LEFT_TO_RE).search(text, Budget()) == expected


@pytest.mark.parametrize("source", [r"^(/?[\w.-]+)+/?$", r"^(a|a?)+$", r"^((a*)*)*b$", r"^(?=(a+)+b)"])
def test_a_backtracking_regex_fits_the_budget(source):
    assert not BoundedRegex(source).search("a" * 5000 + "!", Budget())


@pytest.mark.parametrize("source", [r"^(a+)+$", r"^(a|aa){1,40}$", "^" + "a?" * 40 + "a{40}$", "a*" * 12 + "$"])
def test_a_short_text_is_not_left_to_re_if_it_could_backtrack_for_long(source, monkeypatch):
    monkeypatch.setattr(BoundedRegex, "_native", None)
    assert BoundedRegex("^" + source).search("a" * 40, Budget())
    assert not BoundedRegex("^" + source).search("a" * 40 + "!", Budget())


@pytest.mark.parametrize("source", [r"^(\w+/)+$", r"^\w+/$"])
def test_a_search_costs_the_same_the_second_time(source):
    regex, budgets = BoundedRegex(source), [Budget(), Budget()]
    assert [regex.search("src/", budget) for budget in budgets] == [True, True]
    assert budgets[0].spent == budgets[1].spent > 0


def test_past_the_budget_it_stops():
    with pytest.raises(LimitError, match="steps"):
        BoundedRegex("^(" + "|".join(f"a{{{n}}}" for n in range(9000, 9040)) + ")b").search("a" * 9999, Budget())


def test_a_look_behind_may_vary_in_length():
    assert [BoundedRegex("(?<=a|bb)c").search(text, Budget()) for text in ("bbc", "bc")] == [True, False]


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
