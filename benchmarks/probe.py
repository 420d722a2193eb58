"""Open an NPC in a process of its own, answer the requests on standard input, and print what that cost."""

import json
import resource
import sys
import time
from pathlib import Path

import npcforge_core


def peak_megabytes() -> float:
    # On Linux, getrusage starts from the peak of the parent process.
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2


def main() -> None:
    requests = json.load(sys.stdin)
    started = time.perf_counter()
    npc = npcforge_core.load(sys.argv[1])
    opened = time.perf_counter() - started
    for request in requests:
        npc.respond(request)
    print(json.dumps({"open": opened, "megabytes": peak_megabytes()}))


if __name__ == "__main__":
    main()
