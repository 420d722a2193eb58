import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[4]
HELLO = {"input": ["hello"], "output": "Hi."}
CONSUMER = """
import anonymous, { Conversation, npc, type Reply, type ToolCall } from "./MODULE";

const first: Reply = anonymous.respond("another ale");
const second = npc.respond("another ale", { state: first.state, environment: { seed: 1, clock: new Date() } });
const talk = new Conversation({ state: second.state });
interface Bag { gold: number }
const bag: Bag = { gold: 3 }, stage: string | undefined = first.extras?.quest?.stage;
talk.set(bag);
const calls: ToolCall[] = talk.say("rent a bed").calls;
const outcome = await talk.run({ tools: async (call) => `${call.name} done`, confirm: (reply) => reply.sure });
const seen: (string | number)[] = [stage ?? npc.name, npc.lang, second.response, calls[0]!.name, outcome.status];
seen.push(outcome.results[0]!.output, talk.say("my purse").response, npc.rank("helo", 1)[0]!.intent);
console.log(JSON.stringify(seen));

export function mistakes() {
  // @ts-expect-error
  npc.respond(1);
  // @ts-expect-error
  return first.status === "matched";
}
"""


def files():
    return sorted(str(file) for file in Path().rglob("*") if file.is_file())


def test_one_line_tells_what_was_written_and_what_it_holds(export, inn):
    output = export(inn, "--html", "site/inn.html", "--js", "inn.mjs")
    assert re.fullmatch(r"Wrote site/inn.html \(\d+ kB\), inn.mjs .* whole dataset, secrets included\.\n", output)
    assert files() == ["inn.d.mts", "inn.mjs", "site/inn.html"]


def test_the_module_runs_in_node(export, inn, require):
    require("node")
    export(inn, "--js", "inn.mjs")
    program = 'import npc from "./inn.mjs"; console.log(npc.respond("helo").response)'
    assert subprocess.check_output(["node", "--input-type=module", "-e", program]) == b"Welcome to **the Heron**.\n"


@pytest.mark.parametrize("module", ["inn.js", "inn.mjs"])
def test_a_strict_typescript_program_compiles_and_runs(export, inn, require, write_files, module):
    require("node", tsc := str(ROOT / "node_modules/.bin/tsc"))
    export(inn, "--js", module)
    write_files(Path(), {"package.json": {"type": "module"}, "game.ts": CONSUMER.replace("MODULE", module)})
    options = ["--strict", "--exactOptionalPropertyTypes", "--module", "nodenext", "--target", "es2022"]
    compiled = subprocess.run([tsc, *options, "game.ts"], capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stdout
    seen = json.loads(subprocess.check_output(["node", "game.js"]))
    assert seen == ["Marta", "en-US", "Ale 2.", "charge", "succeeded", "charge done", "3 gold.", "hello"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], "Give --html FILE, --js FILE or both"),
        (["--html", "notes.txt"], "must end in .html or .htm"),
        (["--html", "-"], "must end in .html or .htm"),
        (["--html", "a.html", "--js", "a.cjs"], "must end in .js or .mjs"),
        (["--html", "folder.html"], "is a directory"),
        (["--html", "pipe.html"], "not an ordinary file"),
        (["--html", "notes.txt/a.html"], "a part of its path is a file"),
        (["--html", "loop.html"], "cannot be written"),
        (["--html", f"{'a' * 300}.html"], "File name too long"),
        (["--js", "a.js", "--script", "notes.txt"], "give --html FILE too"),
        (["--html", "a.html", "--script", "gone.js"], "gone.js cannot be read"),
        (["--html", "a.html", "--script", "notes.txt"], "not UTF-8"),
        (["--html", "a.html", "--js", "own.js", "--script", "own.js"], "would overwrite"),
    ],
)
def test_bad_paths_are_explained_and_nothing_is_written(export, inn, arguments, expected):
    Path("notes.txt").write_bytes(b"\xff")
    Path("folder.html").mkdir()
    Path("loop.html").symlink_to("loop.html")
    os.mkfifo("pipe.html")
    assert expected in export(inn, *arguments, status=1)
    assert files() == ["notes.txt"]


def test_a_refused_npc_leaves_the_last_export(export, install, runs):
    install("bot", {"id": "wipe", "input": ["clean up"], "tools": runs("rm x")})
    Path("bot.html").write_text("the last one")
    assert "wipe" in export("bot", "--html", "bot.html", "--js", "bot.js", status=1)
    assert (files(), Path("bot.html").read_text()) == (["bot.html"], "the last one")
    assert "There is no NPC" in export("nobody", "--html", "bot.html", status=1)


@pytest.mark.parametrize("listed", [{}, {"fallbacks": ["llm"]}])
def test_the_mend_for_an_overlays_fallback_works(export, install, home, write_files, model_server, listed):
    install("bot", HELLO)
    write_files(home, {"overlays/bot/config.json": {"llm": model_server.config} | listed})
    *_, reason, mend = export("bot", "--js", "bot.js", status=1).splitlines()
    assert "overlays/bot/config.json" in reason
    subprocess.run(mend, shell=True, check=True)
    export("bot", "--js", "bot.js", "--html", "bot.html")
    assert model_server.config["api_url"] not in Path("bot.js").read_text() + Path("bot.html").read_text()
