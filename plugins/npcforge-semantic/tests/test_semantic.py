"""These are in one file so that one worker runs them, and downloads the model once."""

import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import npcforge_core
from npcforge_core import DatasetError, PluginError

pytest.importorskip("npcforge_semantic", reason="needs onnxruntime, which has no wheels for this Python")

from npcforge_semantic._encoder import Encoder
from npcforge_semantic._model import DEFAULT

MATCHERS = ["exact", "template", "similarity", "semantic"]
HOURS = {"id": "hours", "input": ["when are you open", "what are your opening hours"], "output": "Nine to five."}
SHIPPING = {"id": "shipping", "input": ["how much is shipping", "what does delivery cost"], "output": "Five."}
REFUND = {"id": "refund", "input": ["I want a refund", "how do I return an item"], "output": "Post it back."}
TRACK = {
    "id": "track",
    "input": ["where is my order"],
    "patterns": ["(where is|track) order {number:integer}"],
    "output": "Order <||number||> is near.",
}
LIGHTS = {
    "id": "lights",
    "input": ["turn on the lights", "switch the lamp on"],
    "tools": [{"name": "run_in_terminal", "arguments": {"command": "echo on"}}],
    "permission": "yolo",
}
FAQ = HOURS, SHIPPING, REFUND, TRACK, LIGHTS


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The model's folder, inside a cache of the hub's client."""
    code = "import sys, huggingface_hub as hub; print(*[hub.hf_hub_download(sys.argv[1], f) for f in sys.argv[2:]][:1])"
    variables = os.environ | {"HF_HOME": str(tmp_path_factory.mktemp("hub"))}
    variables.pop("HF_HUB_CACHE", None)
    command = [sys.executable, "-c", code, DEFAULT, "tokenizer.json", "onnx/model.onnx"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    if done.returncode and not os.environ.get("CI"):
        pytest.skip(f"needs {DEFAULT}, which could not be downloaded")
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.strip()).parent


@pytest.fixture
def semantic(make_npc, model):
    return lambda *intents, **config: make_npc(
        *intents, **{"matchers": MATCHERS, "semantic": {"folder": str(model)}} | config
    )


@pytest.fixture
def embedded(monkeypatch):
    """The examples that are given to the model."""
    texts, encode_all = [], Encoder.encode_all
    monkeypatch.setattr(Encoder, "encode_all", lambda own, new, tell: texts.extend(new) or encode_all(own, new, tell))
    return texts


@pytest.fixture
def empty_hub(monkeypatch, tmp_path):
    """The paths that programs ask of a hub that has no model."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield asked
        server.shutdown()


def forge(*arguments):
    return subprocess.run(["npc-forge", *arguments], capture_output=True, text=True, check=False)


def cache_of(npc, home):
    """Tests share a cache folder, so it is the newest."""
    return max((home / "cache").glob(f"{npc.name}-*.semantic"), key=lambda file: file.stat().st_ctime_ns)


@pytest.mark.parametrize(
    ("text", "intent"),
    [("are you around on sundays", "hours"), ("postage fees", "shipping"), ("I'd like to be reimbursed", "refund")],
)
def test_it_answers_words_that_no_example_has(make_npc, semantic, text, intent):
    assert make_npc(*FAQ).respond(text).reason == "unknown"
    npc = semantic(*FAQ)
    reply, [best] = npc.respond(text), npc.rank(text, limit=1)
    assert (reply.intent, reply.status) == (intent, "probabilistic match")
    assert (best.intent, best.confidence) == (intent, reply.confidence)


@pytest.mark.parametrize(
    "text", ["what is the capital of peru", "tell me a joke", "???", "你好", "\ud800", "a " * 4000]
)
def test_it_rejects_what_is_out_of_scope(semantic, text):
    assert semantic(*FAQ).respond(text).status == "rejected"


def test_what_the_model_cannot_read_does_not_all_mean_the_same(semantic):
    assert semantic({"id": "good", "input": ["👍"], "output": "Thanks."}, HOURS).respond("👎").intent is None


def test_the_model_is_given_typos_mended_and_real_words_as_they_are(semantic, monkeypatch):
    npc, texts, encode = semantic(*FAQ), [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda own, text: texts.append(text) or encode(own, text))
    assert npc.respond("delviery fees").intent == "shipping"
    npc.respond("shopping fees")
    assert texts == ["delivery fees", "shopping fees"]


def test_a_slot_is_filled_or_asked_for(semantic, talk):
    npc = semantic(*FAQ)
    assert npc.respond("status of my purchase 1234").slots == {"number": "1234"}
    assert list(npc.respond("track my package").missing) == ["number"]
    assert talk(npc, "track my package", "77").response == "Order 77 is near."


@pytest.mark.parametrize(
    "text",
    [
        "don't illuminate the room",
        "turn off the lights",
        "light up only the kitchen",
        "postage fees except to france",
        "never reimburse me",
        "I should not be reimbursed",
    ],
)
def test_a_negation_or_a_qualifier_blocks(semantic, text):
    assert semantic(*FAQ).respond(text).reason == "blocked"


def test_a_counter_example_counts_by_its_meaning(semantic):
    without = semantic(HOURS, SHIPPING)
    assert without.respond("price for a pizza").intent == "shipping"
    assert without.respond("price of sending a pizza").sure
    npc = semantic(HOURS, SHIPPING | {"counter_examples": ["what does pepperoni takeaway cost"]})
    assert npc.respond("price for a pizza").intent is None
    assert not npc.respond("price of sending a pizza").sure
    assert npc.respond("postage fees").intent == "shipping"


def test_small_words_shared_with_a_counter_example_rule_nothing_out(semantic):
    npc = semantic(HOURS, REFUND | {"counter_examples": ["how do I file my tax return"]})
    assert npc.respond("can I get my money back").intent == "refund"


def test_when_is_honoured(semantic, talk):
    join = {"input": ["join the club"], "output": "Welcome.", "set": {"member": True}}
    npc = semantic(join, SHIPPING, SHIPPING | {"id": "free", "when": {"member": True}, "output": "Free."})
    assert [each.intent for each in npc.rank("postage fees") if each.confidence > 0.5] == ["shipping"]
    assert talk(npc, "join the club", "postage fees").intent == "free"


def test_a_follow_up_answers_only_while_it_is_open_and_then_comes_first(semantic, talk):
    cost = {"id": "cost", "input": ["what does mailing it cost", "how much is shipping it"], "output": "Nothing."}
    npc = semantic(HOURS, SHIPPING, REFUND | {"context": [cost]})
    assert npc.respond("postage fees").intent == "shipping"
    assert talk(npc, "I want a refund", "postage fees").intent == "cost"
    assert talk(npc, "I want a refund", "are you around on sundays").intent == "hours"


def test_meaning_alone_is_never_sure_of_a_tool(semantic):
    assert semantic(HOURS, SHIPPING).respond("postage fees").sure
    acting = SHIPPING | {"tools": LIGHTS["tools"], "permission": "yolo"}
    for sure_threshold in (0.9, 0.75):
        npc = semantic(HOURS, acting, sure_threshold=sure_threshold)
        reply = npc.respond("postage fees")
        assert (reply.intent, reply.sure, reply.permission) == ("shipping", False, "ask")
    assert semantic(*FAQ).respond("could you switch the lighting on").permission == "yolo"


def test_a_long_value_does_not_drown_the_request(make_npc, semantic):
    note = {"id": "note", "patterns": ["(make|write) a note saying {text}"], "output": "Noted."}
    text = 'a note, write one saying "what does delivery cost, how much is shipping and postage"'
    assert make_npc(note, SHIPPING).respond(text).intent == semantic(note, SHIPPING).respond(text).intent == "note"


def test_a_knowledge_pack_is_still_matched_by_its_words(install, model, tmp_path):
    install("shop", *FAQ, matchers=MATCHERS, semantic={"folder": str(model)})
    (pack := tmp_path / "facts.json").write_text(json.dumps([{"input": ["how tall is a giraffe"], "output": "Very."}]))
    assert forge("dataset", "shop", "add", str(pack)).returncode == 0
    reply = npcforge_core.load("shop").respond("a giraffe is how tall")
    assert (reply.response, reply.status) == ("Very.", "probabilistic match")


def test_an_npc_with_nothing_to_embed(semantic):
    assert semantic().respond("hello there").reason == "unknown"


def test_only_new_examples_are_embedded(semantic, embedded, home):
    semantic(HOURS, SHIPPING)
    assert embedded == HOURS["input"] + SHIPPING["input"]
    embedded.clear()
    edited = HOURS | {"input": ["when are you open", "do you work at weekends"]}
    patched = semantic(edited, SHIPPING).rank("are you around on sundays")
    undone = semantic(HOURS, SHIPPING)
    assert embedded == ["do you work at weekends"]

    cache_of(undone, home).unlink()
    assert semantic(edited, SHIPPING).rank("are you around on sundays") == patched


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-900],
        lambda content: content[:-900] + bytes(900),
        lambda content: content.replace(b"semantic 1", b"semantic 2", 1),
    ],
)
def test_a_damaged_cache_is_rebuilt(semantic, embedded, home, damage):
    file = cache_of(npc := semantic(HOURS, SHIPPING), home)
    before, content = npc.rank("postage fees"), file.read_bytes()
    file.write_bytes(damage(content))
    assert npcforge_core.load(npc.folders[0]).rank("postage fees") == before
    assert (len(embedded), file.read_bytes()) == (8, content)


def test_the_cache_can_be_deleted_under_a_loaded_npc(semantic, home):
    npc = npcforge_core.load(semantic(*FAQ).folders[0])
    cache_of(npc, home).unlink()
    assert npc.respond("postage fees").intent == "shipping"


def test_a_folder_is_relative_to_the_npc_and_a_changed_model_embeds_again(npc_folder, model, embedded):
    folder = npc_folder(HOURS, matchers=MATCHERS, semantic={"folder": "model"})
    (folder / "model").mkdir()
    (folder / "model" / "model.onnx").symlink_to(model / "onnx" / "model.onnx")
    tokenizer = Path(shutil.copy(model / "tokenizer.json", folder / "model"))
    npcforge_core.load(folder)
    npcforge_core.load(folder)
    assert len(embedded) == 2
    tokenizer.write_bytes(tokenizer.read_bytes() + b"\n")
    npcforge_core.load(folder)
    assert len(embedded) == 4


def test_onnxruntimes_telemetry_is_off_before_it_starts(npc_folder, model, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    code = """if True:
        import os, sys, npcforge_core
        seen = []
        sys.addaudithook(lambda event, about: event == "import" and about[0] == "onnxruntime" and seen.append(
            os.environ.get("ORT_DISABLE_TELEMETRY")))
        npcforge_core.load(sys.argv[1])
        print(seen)
    """
    folder = npc_folder(HOURS, matchers=MATCHERS, semantic={"folder": str(model)})
    assert subprocess.check_output([sys.executable, "-c", code, folder], text=True) == "['1']\n"


def test_an_exact_match_imports_nothing_heavy(semantic):
    code = (
        "import sys, npcforge_core as c; print(c.load(sys.argv[1]).respond('when are you open').intent, *sys.modules)"
    )
    intent, *modules = subprocess.check_output([sys.executable, "-c", code, semantic(*FAQ).folders[0]]).decode().split()
    assert intent == "hours"
    assert {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"}.isdisjoint(modules)


def test_a_downloaded_model_is_used_without_asking_the_hub(install, model, empty_hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(model.parents[2]))
    install("shop", *FAQ)
    assert forge("config", "shop", "matchers", "--add", "semantic").returncode == 0
    for _ in ("building", "from the cache"):
        assert json.loads(forge("chat", "shop", "--json", "postage fees").stdout)["intent"] == "shipping"
    assert empty_hub == []


def test_the_session_survives_the_gateways_fork(install, model, start_gateway):
    install("shop", *FAQ, matchers=MATCHERS, semantic={"folder": str(model)})
    gateway = start_gateway(workers=2)

    def ask(number):
        return gateway.send("/api/chat/shop", {"message": "postage fees" + " please" * (number % 4)})[1]["intent"]

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(ask, range(24))) == {"shipping"}


def test_a_model_that_cannot_be_had_is_reported_with_the_mend(install, empty_hub):
    install("shop", HOURS, matchers=MATCHERS)
    done = forge("chat", "shop", "hello")
    assert done.returncode
    assert f"The model {DEFAULT} could not be downloaded" in done.stderr
    assert '"semantic.folder"' in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("config", "problem"),
    [
        ({"semantic": {"folder": "nowhere"}}, r"config\.json.*semantic\.folder.*There is no model in"),
        ({"semantic": {"modle": "x"}}, r"config\.json.*modle"),
        ({"lang": "de"}, r"config\.json.*lang.*knows only English"),
    ],
)
def test_bad_settings_name_their_place(make_npc, config, problem):
    with pytest.raises(DatasetError, match=problem):
        make_npc(HOURS, matchers=MATCHERS, **config)


def test_a_damaged_model_is_reported(make_npc):
    files = {"model/tokenizer.json": "{", "model/model.onnx": "junk"}
    with pytest.raises(PluginError, match=r"cannot use .*model\.onnx.*Replace the files"):
        make_npc(HOURS, files=files, matchers=MATCHERS, semantic={"folder": "model"})
