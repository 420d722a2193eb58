"""An export in Chromium beside Python: whether they agree, how large the page is, and how fast."""

import gzip
import json
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from corpora import as_intents, intent_split, with_typo, write_npc
from tables import print_table

import npcforge_core

_COMPARED = ("status", "intent", "reason", "slots", "response", "tools", "sure", "related")
_TOLERANCE, _OPENINGS = 0.001, 5
_IMPORT = """async (source) => {
  globalThis.npc = (await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })))).npc;
}"""
_RESPOND = """(texts) => JSON.stringify(texts.map((text) => {
  const started = performance.now(), reply = npc.respond(text);
  return [performance.now() - started, reply];
}))"""
_TURNS_AT_A_TIME = 250


def report(data: Path, scratch: Path, split: str) -> None:
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not (chromium and find_spec("npcforge_browser") and find_spec("playwright")):
        print("\nThe browser is skipped, since it needs Chromium, playwright and npcforge-browser.")
        return
    from playwright.sync_api import sync_playwright

    folders = {"The example": npcforge_core.load("example").folders[0]}
    for title, is_small in (("CLINC150, ten examples", True), ("CLINC150", False)):
        examples, cases = intent_split(data, "clinc150", ten_examples=is_small, split=split)
        folders[title] = write_npc(scratch / f"browser-{len(folders)}", as_intents(examples))
    chance = random.Random(0)
    texts = [case.text for case in cases] + [with_typo(case.text, chance) for case in cases]

    page, module, rows = scratch / "npc.html", scratch / "npc.mjs", []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"])
        for title, folder in folders.items():
            export = [Path(sys.executable).with_name("npc-forge"), "export", folder, "--html", page, "--js", module]
            subprocess.run(export, check=True, capture_output=True)
            sizes = [f"{len(content) / 1000:,.0f}" for content in (page.read_bytes(), gzip.compress(page.read_bytes()))]
            opening = statistics.median(_first_reply(browser, page, texts[0]) for _ in range(_OPENINGS))
            rows.append([title, *sizes, f"{opening:,.0f}", *_compare(browser, module, folder, texts)])
    header = ["page, kB", "gzipped", "first reply, ms", "median, ms", "p99, ms", "Python's median, ms"]
    print_table(f"In Chromium, {len(texts):,} requests", ["", *header, "differ", "largest gap in confidence"], rows)


def _first_reply(browser: Any, file: Path, text: str) -> float:
    """From opening the file, through typing, to the reply on the screen."""
    with browser.new_context(reduced_motion="reduce") as context:
        (page := context.new_page()).goto(file.as_uri())
        page.get_by_role("textbox", name="Message").fill(text)
        page.keyboard.press("Enter")
        return page.wait_for_function("document.querySelector('.reply') && performance.now()").json_value()


def _compare(browser: Any, module: Path, folder: Path, texts: Sequence[str]) -> list[str]:
    npc, page = npcforge_core.load(folder), browser.new_page()
    page.evaluate(_IMPORT, module.read_text(encoding="utf-8"))
    in_chromium, in_python, gaps, differing = [], [], [], 0
    for start in range(0, len(texts), _TURNS_AT_A_TIME):
        batch = texts[start : start + _TURNS_AT_A_TIME]
        for text, (milliseconds, theirs) in zip(batch, json.loads(page.evaluate(_RESPOND, batch)), strict=True):
            started = time.perf_counter()
            reply = npc.respond(text)
            in_python.append(1000 * (time.perf_counter() - started))
            in_chromium.append(milliseconds)
            ours = reply.to_dict()
            gaps.append(abs(ours["confidence"] - theirs["confidence"]))
            differing += gaps[-1] > _TOLERANCE or any(ours[key] != theirs[key] for key in _COMPARED)
    page.close()
    times = statistics.median(in_chromium), statistics.quantiles(in_chromium, n=100)[-1], statistics.median(in_python)
    return [*(f"{each:.1f}" for each in times), str(differing), f"{max(gaps):.4f}"]
