"""Sentences to vectors, on onnxruntime."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from npcforge_core import PluginError
from npcforge_semantic._model import Model

Floats = NDArray[np.float32]

_MOST_TOKENS, _BATCH, _MOST_THREADS = 128, 32, 8
_UNKNOWN = "[UNK]", "<unk>"
_loading = threading.Lock()


class Encoder:
    def __init__(self, model: Model) -> None:
        if not model.is_unchanged():
            raise ValueError("the files have changed or gone since the examples were embedded")
        # onnxruntime would otherwise report to its maker, from a thread that it starts when it is imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        tokenizer = Tokenizer.from_file(model.tokenizer)
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._unknown = [number for token in _UNKNOWN if (number := self._tokenizer.token_to_id(token)) is not None]
        # With no threads of its own, a session survives the gateway's fork and sums in the same order every time.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model.network, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.width = len(self.encode("a first sentence shows that this is an embedding model"))

    def knows(self, word: str) -> bool:
        return len(self._tokens(word)) <= len(self._tokens("a"))  # it is not spelt out in pieces

    def encode(self, text: str) -> Floats:
        vector: Floats = self._run([self._tokens(text)])[0]
        return vector

    def encode_all(self, texts: Sequence[str], progress: Callable[[int], None]) -> Floats:
        """Sentences of one length go together, so none is padded and none depends on its company."""
        tokens = [self._tokens(text) for text in texts]
        by_length = sorted(range(len(texts)), key=lambda row: len(tokens[row]))
        groups = [list(rows) for _, rows in groupby(by_length, key=lambda row: len(tokens[row]))]
        batches = [rows[start : start + _BATCH] for rows in groups for start in range(0, len(rows), _BATCH)]
        vectors, done = np.zeros((len(texts), self.width), np.float32), 0
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
        try:
            results = pool.map(self._run, ([tokens[row] for row in rows] for rows in batches))
            for rows, result in zip(batches, results, strict=True):
                vectors[rows] = result
                progress(done := done + len(rows))
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for them all
        return vectors

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text.encode(errors="replace").decode()).ids  # a lone surrogate is no UTF-8

    def _run(self, sentences: Sequence[Sequence[int]]) -> Floats:
        ids = np.array(sentences, np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        means = self._session.run(None, {name: given[name] for name in self._inputs})[0].mean(axis=1)
        # All that the model cannot read looks alike to it, "👍" and "👎" too, so that part of a sentence has no length.
        words = ids[:, 1:-1]
        legible = np.isin(words, self._unknown, invert=True).sum(axis=1) / max(words.shape[1], 1)
        vectors: Floats = (means * (legible / np.linalg.norm(means, axis=1))[:, None]).astype(np.float32)
        return vectors


def encoder_for(model: Model) -> Encoder:
    """NPCs and threads share one copy of a model."""
    with _loading:
        try:
            return _load(model)
        except Exception as error:
            raise PluginError(
                f"The semantic matcher cannot use {model.network} with its tokenizer: {error}. "
                "Replace the files with an ONNX export of a sentence-embedding model, or delete them if they were "
                "downloaded, and load the NPC again."
            ) from error


_load = lru_cache(4)(Encoder)
