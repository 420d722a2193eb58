import json
import subprocess
import sys
from importlib.resources import files

from npcforge_core.text import snowball

WORDS = ["international", "intervals", "skis", "added", "evening", "häuser", "canciones", "книгами", "maisons", ""]
ALGORITHMS = sorted(set(json.loads((files("npcforge_core.text") / "data/stemmers.json").read_bytes()).values()))


def test_english_is_that_of_snowball_3_1_as_in_javascript():
    assert snowball.library().stemmer("english").stemWords(WORDS[:3]) == ["internat", "interval", "ski"]


def test_every_language_is_stemmed_alike_without_pystemmer():
    program = f"""
import json, sys
sys.modules["Stemmer"] = None
from npcforge_core.text.snowball import library
assert "snowballstemmer" in library().file
print(json.dumps([library().stemmer(name).stemWords({WORDS!a}) for name in {ALGORITHMS}]))
"""
    stems = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    assert stems == [snowball.library().stemmer(name).stemWords(WORDS) for name in ALGORITHMS]
