"""Whether a text comes back from its IDs: `decoded_text` asks it of one, `RoundTripChecker` of many rows."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tokviz.engines.base import Tokenizer
from tokviz.text import Ints, Lookup, Mask
from tokviz.tokenization import Tokenization


def decoded_text(tokenizer: Tokenizer, result: Tokenization) -> str | None:
    """What comes back, which is `result.text` if nothing is lost. None where there is no way back.

    >>> import tokviz
    >>> llama = tokviz.load("llama3")
    >>> decoded_text(llama, llama.encode("Größe  🦊"))
    'Größe  🦊'
    """
    return tokenizer.decode(result.ids.tolist()) if tokenizer.has_vocabulary else None


class RoundTripChecker:
    """The same answer as `decoded_text`, without a call to the decoder for each row if the engine allows."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._first = Lookup(tokenizer.size, lambda token_id: self._decoded([token_id]), object)
        self._later = Lookup(tokenizer.size, self._after_itself, object)

    def altered(self, texts: Sequence[str], ids: Ints, edges: Ints) -> Mask:
        """Which texts decode to another. Their IDs lie end to end, with `edges` between."""
        tokenizer, exception = self._tokenizer, self._tokenizer.lossless_except
        if exception == "" or not tokenizer.has_vocabulary:
            return np.zeros(len(texts), dtype=bool)
        if exception:
            return np.array([exception in text for text in texts])
        spans = pairwise(edges.tolist())
        if tokenizer.decodes_token_by_token:
            spellings, firsts = self._later[ids], edges[:-1][np.diff(edges) > 0]
            spellings[firsts] = self._first[ids[firsts]]
            parts = spellings.tolist()
            decoded = (b"".join(parts[start:end]) for start, end in spans)
        else:
            decoded = (tokenizer.decode(ids[start:end]).encode() for start, end in spans)
        return np.array([data != text.encode() for data, text in zip(decoded, texts, strict=True)])

    def _after_itself(self, token_id: int) -> bytes:
        return self._decoded([token_id, token_id])[len(self._decoded([token_id])) :]

    def _decoded(self, ids: list[int]) -> bytes:
        data = self._tokenizer.token_bytes(ids[0])
        try:
            data.decode()
        except UnicodeDecodeError:  # part of a character, which `decode` would show in hex
            return data * len(ids)
        return self._tokenizer.decode(ids).encode()
