import pytest
from hypothesis import given
from hypothesis import strategies as st

from npcforge_core import printable, quote_value
from npcforge_core.text.splitting import split_requests, split_sentences
from npcforge_core.text.tokens import phrase_key, tokenize


@pytest.mark.parametrize(
    ("message", "texts"),
    [
        ("Open Notes.TXT, now?", ["Open", "Notes.TXT", "now"]),
        ("cd .. and ../.. or .", ["cd", "..", "and", "../..", "or", "."]),
        ("Tom's and the dogs' bowls", ["Tom's", "and", "the", "dogs'", "bowls"]),
        ("say 'it's fine' now", ["say", "it's fine", "now"]),
        ('say "a ""b"" c".', ["say", 'a "b" c']),
        ("say “two words” ok", ["say", "two words", "ok"]),
        ('an "unclosed quote', ["an", '"unclosed', "quote"]),
        ("sqrt(16) (roughly)", ["sqrt(16)", "roughly"]),
        ("get https://a.io/?q=1&r=2?", ["get", "https://a.io/?q=1&r=2"]),
        ("打开a.txt。", ["打", "开", "a.txt"]),
        ("... !", []),
    ],
)
def test_tokens_keep_what_was_typed(message, texts):
    assert [token.text for token in tokenize(message)] == texts


def test_keys_fold_case_accents_and_apostrophes():
    assert phrase_key("  Where’s the CAFÉ, Straße?") == "wheres the cafe strasse"
    assert phrase_key("c++") != phrase_key("c#")
    assert phrase_key("が") != phrase_key("か")


@given(st.text())
def test_spans_are_ordered_and_point_at_the_source(message):
    position = 0
    for token in tokenize(message):
        assert position <= token.start < token.end
        assert token.quoted or message[token.start : token.end] == token.text
        position = token.end


@given(st.text(alphabet=st.sampled_from("\"' ;!?\n\\a)1`“”") | st.characters()))
def test_a_quoted_value_is_one_token_of_one_request(value):
    message = f"say {quote_value(value)} now"
    assert [token.text for token in tokenize(message)] == ["say", value, "now"]
    assert split_requests(message) == split_sentences(message) == [message]


@pytest.mark.parametrize(
    ("message", "pieces"),
    [
        ("a; b\nc\r\n\nd", ["a", "b", "c", "d"]),
        ("1) one 2) two", ["one", "two"]),
        ("sqrt(16) of (a; 2) b", ["sqrt(16) of (a; 2) b"]),
        ("a, b. c and then d", ["a, b. c and then d"]),
    ],
)
def test_requests(message, pieces):
    assert split_requests(message) == pieces


def test_sentences_do_not_cut_urls_or_globs():
    assert split_sentences("hi! get http://a.io/?a;b and f?.c now? ok") == [
        "hi",
        "get http://a.io/?a;b and f?.c now",
        "ok",
    ]


def test_printable_shows_what_a_terminal_would_obey():
    assert printable("a\x1b[2J\u202e\udc80\r b\n\té") == "a\\x1b[2J\\u202e\\udc80\\r b\n\té"
