"""Any `tokenizer.json`, on Hugging Face's `tokenizers`."""

import json
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import cache, cached_property
from typing import Any

import numpy as np
import regex
import tokenizers

from tokviz.engines import tokenizers_trace
from tokviz.engines.alignment import Normalizer, align
from tokviz.engines.base import BYTE_PIECE, Algorithm, Tokenizer, Trace, as_ids
from tokviz.engines.pre_tokens import PreToken
from tokviz.engines.spans import Spans, Spelling, spans_of_bytes, spans_of_offsets, spell
from tokviz.errors import InputError
from tokviz.text import Ints, well_formed
from tokviz.tokenization import Change, Tokenization, Vocabulary

# A byte-level vocabulary spells each byte as one printable character: its own, or the next from U+0100.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_UNPRINTABLE = [byte for byte in range(256) if byte not in _PRINTABLE]
BYTE_OF = {chr(b): b for b in _PRINTABLE} | {chr(0x100 + n): b for n, b in enumerate(_UNPRINTABLE)}
_BYTE_LETTERS = frozenset(BYTE_OF)

# The library takes up to 400 bytes of memory a character, so long texts go through it one at a time.
_LONG_TEXT = 200_000
_LONG_TEXT_LOCK = threading.Lock()

# Steps that act on one grapheme at a time, and those that always split before a space.
_LOCAL = {
    "BertNormalizer",
    "Lowercase",
    "StripAccents",
    "NFC",
    "NFD",
    "NFKC",
    "NFKD",
    "Precompiled",
    "Digits",
}
_SPLITTERS = {"BertPreTokenizer", "Whitespace", "WhitespaceSplit", "Metaspace", "ByteLevel"}


class HuggingFaceTokenizer(Tokenizer):
    def __init__(self, name: str, fingerprint: str, backend: tokenizers.Tokenizer) -> None:
        self.name, self.fingerprint, self.backend = name, fingerprint, backend
        backend.no_padding()
        backend.no_truncation()
        model = backend.model
        if getattr(model, "dropout", None):
            model.dropout = None  # a training aid that would make every count a matter of chance
        self.algorithm = Algorithm(type(model).__name__)
        self.size = _size(backend)
        self._added = backend.get_added_tokens_decoder()
        self.special_tokens = {token.content: i for i, token in self._added.items() if token.special}
        self.unknown_id = _unknown_id(backend)
        self.bos_ids, self.eos_ids = _template(backend)

        steps = [*self.steps("normalizer"), *self.steps("pre_tokenizer"), *self.steps("decoder")]
        self.byte_level = any(step["type"] == "ByteLevel" for step in steps)
        self.byte_fallback = getattr(model, "byte_fallback", False) or {"type": "ByteFallback"} in steps
        self.word_marker = _word_marker(steps)
        self.continuation = getattr(model, "continuing_subword_prefix", None) or ""
        self.word_end = getattr(model, "end_of_word_suffix", None) or ""
        self.decodes_token_by_token = not self.word_end  # with that mark, the token before matters
        if self.byte_level and self.algorithm is not Algorithm.BPE:  # these models step through the letters
            self.label_note = "This vocabulary writes each byte of UTF-8 as one letter: Ġ is a space."

        self._encoders = {special: _encoder(backend, special) for special in (False, True)}
        self._normalizer = Normalizer(self._normalize)
        self._spelling = cache(self._normalized_bytes)

    def steps(self, stage: str) -> list[dict[str, Any]]:
        """The settings of the `normalizer`, `pre_tokenizer`, `post_processor` or `decoder`, step by step."""
        part = getattr(self.backend, stage)
        return [] if part is None else list(_flatten(json.loads(part.__getstate__())))

    def has(self, token_id: int) -> bool:
        return super().has(token_id) and self.backend.id_to_token(token_id) is not None

    def _piece(self, token_id: int) -> str:
        return str(self.backend.id_to_token(token_id))

    def _token_bytes(self, token_id: int) -> bytes:
        if token_id in self._added:
            return self._unmarked(self._added[token_id].content).encode()
        piece = self._piece(token_id)
        if self.byte_fallback and (match := BYTE_PIECE.fullmatch(piece)):
            return bytes.fromhex(match[1])
        piece = piece.removeprefix(self.continuation).removesuffix(self.word_end) or piece
        if self.byte_level and _BYTE_LETTERS.issuperset(piece):
            return bytes(map(BYTE_OF.__getitem__, piece))
        return self._unmarked(piece).encode()

    def changes(self, text: str) -> list[Change]:
        return self._normalizer.changes(text) if self.backend.normalizer else []

    def batch_ids(self, texts: Sequence[str]) -> list[Ints]:
        encodings = self._run([well_formed(text)[0] for text in texts], special=False, offsets=False)
        return [as_ids(encoding.ids) for encoding in encodings]

    def _ids(self, text: str, special: bool) -> Ints:
        return as_ids(self._run([text], special, offsets=False)[0].ids)

    def _run(self, texts: list[str], special: bool, offsets: bool) -> list[tokenizers.Encoding]:
        encoder = self._encoders[special]
        encode = encoder.encode_batch if offsets else encoder.encode_batch_fast  # these release the GIL
        with _LONG_TEXT_LOCK if max(map(len, texts), default=0) > _LONG_TEXT else nullcontext():
            try:
                return list(encode(texts, add_special_tokens=False))
            except Exception as error:  # the library raises nothing narrower
                raise InputError(
                    f"{self.name} cannot encode this text: {error}. Check the tokenizer's file."
                ) from error

    def _cut(self, text: str, special: bool) -> tuple[Ints, Spans, Vocabulary]:
        encoding = self._run([text], special, offsets=not self.byte_level)[0]
        ids = as_ids(encoding.ids)
        if self.byte_level:
            if spans := _unchanged_spans(text.encode(), spell(ids, self._spelling)):
                return ids, spans, self
            encoding = self._run([text], special, offsets=True)[0]
        indices = np.flatnonzero(ids == self.unknown_id).tolist()
        unknown = (
            dict(zip(indices, self._unknown_text(text, encoding, indices), strict=True)) if indices else {}
        )
        spans = align(text, spell(ids, self._spelling, unknown), self._normalizer)
        return ids, spans or spans_of_offsets(as_ids(encoding.offsets).reshape(-1, 2), len(text)), self

    def _unknown_text(self, text: str, encoding: tokenizers.Encoding, indices: list[int]) -> list[str]:
        """The normalized text that each of these unknown tokens stands for."""
        if self.algorithm is Algorithm.UNIGRAM:
            pieces = encoding.tokens
            return [self._unmarked(pieces[index]) for index in indices]
        normalized = cache(lambda source: self._normalizer(source).strip(" "))
        return [normalized(text[slice(*encoding.token_to_chars(index))]) for index in indices]

    def _normalized_bytes(self, token_id: int) -> bytes:
        if token_id in self._added:
            return self._normalizer(self._added[token_id].content).encode()
        return self._token_bytes(token_id)

    def _normalize(self, text: str) -> str:
        normalizer = self.backend.normalizer
        return self._unmarked(normalizer.normalize_str(text) if normalizer else text)

    def _unmarked(self, text: str) -> str:
        return text.replace(self.word_marker, " ") if self.word_marker else text

    def _decode(self, ids: list[int], joined: str) -> str:
        return str(self.backend.decode(ids, skip_special_tokens=False))

    @cached_property
    def words_stand_alone(self) -> bool:
        steps = [*self.steps("normalizer"), *self.steps("pre_tokenizer")]
        splits_at_spaces = (
            all(step["type"] in _LOCAL | _SPLITTERS for step in steps)
            and all(step.get("split", True) and step.get("use_regex", True) for step in steps)
            and any(step["type"] in _SPLITTERS for step in self.steps("pre_tokenizer"))
        )
        joins_words = any(
            one.rstrip or regex.search(r"[^\s▁][\s▁]", one.content) for one in self._added.values()
        )
        return not joins_words and (splits_at_spaces or self._no_merge_joins_words(steps))

    def _no_merge_joins_words(self, steps: list[dict[str, Any]]) -> bool:
        """Gemma's model gets the whole text as one word, but in no entry does a space follow a letter."""
        only_marks = all(
            step["type"] in ("Replace", "Split") and step["pattern"] == {"String": " "} for step in steps
        )
        if not (only_marks and self.word_marker and steps and steps[0].get("content") == self.word_marker):
            return False
        joining = regex.compile(rf"(?:\p{{L}}|<0x..>){regex.escape(self.word_marker)}")
        return (
            self.algorithm is Algorithm.BPE
            and self.backend.token_to_id(self.word_marker) is not None
            and not any(joining.search(self._piece(token_id)) for token_id in range(self.size))
        )

    def split_patterns(self) -> list[str]:
        splits = (step for step in self.steps("pre_tokenizer") if step["type"] == "Split")
        return [pattern for step in splits for pattern in step["pattern"].values()]

    def pre_tokens(self, result: Tokenization, special: bool) -> Iterable[PreToken]:
        return tokenizers_trace.pre_tokens(self, result, special)

    def trace(self, word: str, before: str = "") -> "Trace | None":
        match self.algorithm:
            case Algorithm.BPE:
                return tokenizers_trace.trace_bpe(self, word)
            case Algorithm.WORDPIECE:
                return tokenizers_trace.trace_wordpiece(self, word)
            case Algorithm.UNIGRAM:
                return tokenizers_trace.trace_unigram(self, word, before)
        return None

    def token_label(self, token_id: int) -> str | bytes:
        in_bytes = self.byte_level and self.algorithm is Algorithm.BPE
        return self.token_bytes(token_id) if in_bytes else super().token_label(token_id)

    def entry_bytes(self, token_id: int) -> bytes:
        data = self.token_bytes(token_id)
        if self.word_end and self._piece(token_id).endswith(self.word_end):
            return data + b" "
        if marker := self.continuation:
            piece = self._piece(token_id)
            return data if piece.startswith(marker) and piece != marker else b" " + data
        whole_words = self.algorithm is Algorithm.WORD_LEVEL
        return b" " + data if whole_words and not (self.byte_level or self.word_marker) else data

    def piece_bytes(self, piece: str) -> bytes | None:
        token_id = self.backend.token_to_id(piece) if self.byte_level else None
        return None if token_id is None else self.token_bytes(token_id)

    def _normalizer_steps(self) -> list[str]:
        return tokenizers_trace.in_words(self.steps("normalizer"))

    def _pre_tokenizer_steps(self) -> list[str]:
        return tokenizers_trace.in_words(self.steps("pre_tokenizer"))


def _unchanged_spans(data: bytes, spelling: Spelling) -> Spans | None:
    """Spans for tokens that hold the text's own bytes, less any that the vocabulary lacks."""
    spelled, lengths = spelling
    if spelled == data:
        return spans_of_bytes(data, lengths)
    original = np.frombuffer(data, dtype=np.uint8)
    kept = np.isin(original, np.frombuffer(spelled, dtype=np.uint8))
    return spans_of_bytes(data, lengths, kept) if original[kept].tobytes() == spelled else None


def _encoder(backend: tokenizers.Tokenizer, special: bool) -> tokenizers.Tokenizer:
    """A tokenizer on the same model with one setting for special tokens, so that no request changes any.

    It has no post-processor, which would trim the offsets.
    """
    encoder = tokenizers.Tokenizer(backend.model)
    encoder.normalizer, encoder.pre_tokenizer = backend.normalizer, backend.pre_tokenizer
    encoder.add_tokens([token for _, token in sorted(backend.get_added_tokens_decoder().items())])
    encoder.encode_special_tokens = not special
    return encoder


def _flatten(step: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if step["type"] != "Sequence":
        yield step
        return
    for inner in next(value for value in step.values() if isinstance(value, list)):
        yield from _flatten(inner)


def _word_marker(steps: list[dict[str, Any]]) -> str:
    for step in steps:
        if step["type"] == "Metaspace":
            return str(step["replacement"])
        if step["type"] == "Replace" and step["content"] == "▁":
            return "▁"
    return ""


def _size(backend: tokenizers.Tokenizer) -> int:
    """Copying a vocabulary out of the library is slow, and needless if its IDs have no gaps."""
    count: int = backend.get_vocab_size(with_added_tokens=False)
    gaps = None in map(backend.model.id_to_token, range(count))
    ids: Iterable[int] = backend.get_vocab().values() if gaps or not count else [count - 1]
    return max([*ids, *backend.get_added_tokens_decoder()]) + 1


def _unknown_id(backend: tokenizers.Tokenizer) -> int | None:
    model = backend.model
    if isinstance(model, tokenizers.models.Unigram):  # it tells this setting only in its saved form
        match = re.search(rb'"unk_id":(\d+)', model.__getstate__()[:100])
        return int(match[1]) if match else None
    return backend.token_to_id(model.unk_token) if model.unk_token else None


def _template(backend: tokenizers.Tokenizer) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The IDs that the post-processor puts before and after a text."""
    probe = tokenizers.Tokenizer(tokenizers.models.WordLevel({"a": 0}, unk_token="a"))
    probe.post_processor = backend.post_processor
    framed = probe.encode("a")
    middle = framed.special_tokens_mask.index(0)
    return tuple(framed.ids[:middle]), tuple(framed.ids[middle + 1 :])
