"""Embedding an NPC's examples, but for those that an earlier cache already has."""

import re
from hashlib import blake2b

from npcforge_core import Intent, Setup
from npcforge_semantic._model import Model
from npcforge_semantic._vectors import Vectors

_MOST_SAMPLES = 16  # of an intent's patterns
_KEY_BYTES, _FLOAT_BYTES = 16, 2
_SLOT = re.compile(r"\{(\w+)\}")


def embed_examples(setup: Setup, source: str, model: Model, old: Vectors | None) -> Vectors:
    intents = list(setup.intents.values())
    groups = [_sentences(setup, intent) for intent in intents] + [intent.counter_examples for intent in intents]
    wanted = [(_key(text), text) for group in groups for text in group]
    known, width = (_rows_by_key(old), old.width) if old else ({}, 0)

    if (missing := {key: text for key, text in wanted if key not in known}) or not old:
        from npcforge_semantic._encoder import encoder_for

        encoder = encoder_for(model)
        embedded = encoder.encode_all(
            list(missing.values()), lambda done: setup.progress(f"embedding {done:,} of {len(missing):,} examples")
        )
        known |= {key: row.astype("<f2").tobytes() for key, row in zip(missing, embedded, strict=True)}
        width = encoder.width

    # An edit may be undone, and `npc-forge eval` leaves examples out in turn.
    used = dict(wanted)
    keys = [key for key, _ in wanted] + [key for key in known if key not in used][: len(wanted)]
    body = b"".join([*(known[key] for key in keys), *keys])
    return Vectors(setup.revision, source, model, width, [len(group) for group in groups], len(keys), body)


def _sentences(setup: Setup, intent: Intent) -> list[str]:
    """All of its inputs, and an even spread of its patterns' samples, with each slot's name for its value."""
    written = dict.fromkeys(intent.examples)
    sampled = [text for text in setup.sentences_of(intent.id) if text not in written] if intent.patterns else []
    count = min(len(sampled), _MOST_SAMPLES)
    spread = [sampled[number * len(sampled) // count] for number in range(count)]
    return [*written, *(_SLOT.sub(lambda slot: slot[1].replace("_", " "), text) for text in spread)]


def _key(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=_KEY_BYTES).digest()


def _rows_by_key(vectors: Vectors) -> dict[bytes, bytes]:
    body, size = bytes(vectors.body), vectors.width * _FLOAT_BYTES
    keys = body[vectors.rows * size :]
    return {
        keys[row * _KEY_BYTES : (row + 1) * _KEY_BYTES]: body[row * size : (row + 1) * size]
        for row in range(vectors.rows)
    }
