import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import npcforge_core

SCRIPT = [
    "hello",
    "how is the river",
    "why",
    "how is the river today",
    "take me across",
    "i pay the fare",
    "row me over",
    "island",
    "list flies",
    "copy a.txt",
    "backup/",
    "into x/ put a copy of it",
    "show",
    "2",
    "cancel",
    "find big python files",
    "delete it; what time is it",
    "what's the capital of Peru",
    "don't list files",
    "goodbye",
    "goodbye",
]
FROM_TERMY = ("slots", "dataset_shared", "dataset_files", "dataset_directories", "dataset_find")
TRANSCRIBE = """
import json, sys, npcforge_core
npc, state = npcforge_core.load(sys.argv[1]), None
for line in json.loads(sys.argv[2]):
    reply = npc.respond(line, state=state)
    state = reply.state
    print(json.dumps([reply.to_dict(), state, npc.rank(line)]))
"""


def test_a_transcript_is_the_same_whatever_the_process_hash_seed_or_file_order(tmp_path, write_files):
    termy, example = (npcforge_core.load(name).folders[0] for name in ("termy", "example"))
    files = {f"dataset/{name}.json": (termy / f"dataset/{name}.json").read_bytes() for name in FROM_TERMY}
    files["dataset/dataset_ferry.json"] = (example / "dataset/dataset_ferry.json").read_bytes()
    for name in ("dataset/types.json", "dataset/rules.json"):
        files[name] = json.loads((termy / name).read_bytes()) | json.loads((example / name).read_bytes())
    files |= {f"dataset/dataset_{name}.json": {"input": ["goodbye"], "output": name} for name in ("x", "y", "z")}
    transcripts = set()
    for seed, order in enumerate([sorted(files), sorted(files, reverse=True), sorted(files, key=len)]):
        folder = write_files(tmp_path / str(seed) / "bot", {name: files[name] for name in order})
        for hash_seed in (seed + 1, seed + 11):  # the first builds the cache, the second reads it
            command = [sys.executable, "-c", TRANSCRIBE, str(folder), json.dumps(SCRIPT)]
            transcripts.add(subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": str(hash_seed)}))
    [transcript] = transcripts
    assert len({json.loads(line)[0]["status"] for line in transcript.splitlines()}) == 5


def test_conversations_in_threads_never_affect_each_other():
    def converse(npc, number):
        conversation = npcforge_core.Conversation(npc)
        lines = [f"copy f{number}.txt", f"d{number}/", f"copy it to e{number}/", "how much memmory is left over"]
        return [(reply := conversation.say(line)).to_dict() | {"command": reply.command} for line in lines * 3]

    alone = [converse(npcforge_core.load("termy"), number) for number in range(8)]
    shared, interval = npcforge_core.load("termy"), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(converse, [shared] * 8, range(8)))
    finally:
        sys.setswitchinterval(interval)
    assert together == alone
    assert together[5][1]["command"].endswith(" f5.txt d5/")
