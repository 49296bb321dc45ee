"""Entropy patching, as in the Byte Latent Transformer: a patch starts at each byte that is hard to predict.

That model predicts with a transformer. This predicts from the three bytes before, by counts in the UDHR.
"""

import json
import lzma

import numpy as np
from numpy.typing import NDArray

from tokviz.engines.base import Cut, Entropies
from tokviz.engines.baselines import NoVocabulary, by_first_use, fingerprint_of
from tokviz.engines.spans import spans_of_bytes
from tokviz.paths import asset

ORDER = 3
LEAST_SEEN = 5
"""A context that is rarer than this would seem surer than it is, so a shorter one is used."""
THRESHOLD = 3.0

# The twenty most spoken languages, and one for each of some more scripts.
_TRANSLATIONS = (
    "eng cmn_hans hin spa arb fra ben por_BR rus ind urd deu_1996 jpn mar vie tel tur tam kor "
    "swh amh tha heb ell_monotonic kat hye mya khm guj kan mal_chillus pan sin lao"
)


class NgramModel:
    """
    >>> NgramModel(b"ab ac " * 8).entropies(b" ab").round(2).tolist()
    [1.92, 0.0, 1.0]
    """

    def __init__(self, corpus: bytes) -> None:
        self._tables = [_entropy_table(corpus, length) for length in range(ORDER + 1)]

    def entropies(self, data: bytes) -> NDArray[np.float64]:
        """For each byte, in bits: how unsure the model is of it, before it has seen it."""
        bits = np.zeros(len(data))
        for length, (known, entropies) in enumerate(self._tables):
            contexts = _contexts(data, length)
            is_known = np.isin(contexts, known)
            bits[length:][is_known] = entropies[known.searchsorted(contexts[is_known])]
        return bits


def _contexts(data: bytes, length: int) -> NDArray[np.int64]:
    """The `length` bytes before each byte that has so many, as one number."""
    values = np.frombuffer(data, dtype=np.uint8)
    contexts = np.zeros(max(len(data) - length, 0), dtype=np.int64)
    for offset in range(length):
        contexts = contexts << 8 | values[offset : offset + len(contexts)]
    return contexts


def _entropy_table(corpus: bytes, length: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The contexts that are common enough, in order, and the entropy of the byte after each."""
    following = np.frombuffer(corpus, dtype=np.uint8)[length:]
    ngrams, counts = np.unique(_contexts(corpus, length) << 8 | following, return_counts=True)
    contexts, owners = np.unique(ngrams >> 8, return_inverse=True)
    totals = np.bincount(owners, counts)
    shares = counts / totals[owners]
    entropies = np.bincount(owners, shares * np.log2(1 / shares)).astype(np.float64)
    return contexts[totals >= LEAST_SEEN], entropies[totals >= LEAST_SEEN]


def training_text() -> str:
    texts = json.loads(lzma.decompress(asset("corpora", "udhr.json.xz").read_bytes()))["texts"]
    return "\n".join(article for code in _TRANSLATIONS.split() for article in texts[code] if article)


class PatchTokenizer(NoVocabulary):
    algorithm = "Entropy patches"
    learnt_from = "udhr"
    fixed_rule = f"a patch starts at each byte whose entropy is over {THRESHOLD:g} bits"
    caveat = (
        "This shows the Byte Latent Transformer's method, not that model's own patches: "
        "the entropies are from a small byte n-gram model."
    )

    def __init__(self, name: str) -> None:
        text = training_text()
        self.name, self.fingerprint = name, fingerprint_of(f"{ORDER} {LEAST_SEEN} {THRESHOLD} {text}")
        self._model = NgramModel(text.encode())

    def entropies(self, text: str) -> Entropies:
        return Entropies(self._model.entropies(text.encode()), THRESHOLD)

    def stages(self) -> dict[str, list[str]]:
        return {"Entropy": [f"scores each byte by the {ORDER} before it"], **super().stages()}

    def _cut(self, text: str, special: bool) -> Cut:
        data, starts = text.encode(), self.entropies(text).starts
        lengths = np.diff(starts, append=len(data)).astype(np.int32)
        patches = (data[at : at + size] for at, size in zip(starts.tolist(), lengths.tolist(), strict=True))
        ids, vocabulary = by_first_use(patches)
        return ids, spans_of_bytes(data, lengths), vocabulary
