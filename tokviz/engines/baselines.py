"""Tokenizers that need no file: bytes, characters, words and sentences, and a base for others like them."""

import hashlib
import sys
from abc import abstractmethod
from collections.abc import Iterable
from typing import ClassVar

import numpy as np
import regex

from tokviz.engines.base import Algorithm, Tokenizer, as_ids
from tokviz.engines.pre_tokens import PreToken, from_tokens
from tokviz.engines.spans import Spans, spans_of_bytes, spans_of_offsets
from tokviz.errors import InputError
from tokviz.text import Ints, code_points, readable
from tokviz.tokenization import Change, Tokenization, Vocabulary
from tokviz.words import WORD_OR_SYMBOL

# Up to a line's end or a closing mark. A full stop closes only before a space, which spares "3.14".
_SENTENCE = (
    r"(?=\S)[^\r\n]+?"
    r"(?:(?<=\.)[\p{Pe}\p{Pf}\"']*+(?=\s)"
    r"|(?<=\p{Sentence_Terminal})(?<!\.)[\p{Sentence_Terminal}\p{Pe}\p{Pf}\"']*+"
    r"|(?<=\S)(?=[^\S\r\n]*+(?:[\r\n]|\Z)))"
)


def fingerprint_of(definition: str) -> str:
    return hashlib.sha256(definition.encode()).hexdigest()


class ByteTokenizer(Tokenizer):
    """ByT5: each UTF-8 byte plus 3, after three special tokens."""

    name, algorithm = "byt5", Algorithm.BYTES
    fingerprint = fingerprint_of("UTF-8 byte + 3")
    _SPECIALS: ClassVar = ("<pad>", "</s>", "<unk>")
    size = len(_SPECIALS) + 256
    eos_ids = (1,)
    lossless_except = ""

    def __init__(self) -> None:
        self.special_tokens = {spelling: index for index, spelling in enumerate(self._SPECIALS)}

    def _piece(self, token_id: int) -> str:
        return readable(self._token_bytes(token_id))

    def _token_bytes(self, token_id: int) -> bytes:
        byte = token_id - len(self._SPECIALS)
        return bytes([byte]) if byte >= 0 else self._SPECIALS[token_id].encode()

    def _ids(self, text: str, special: bool) -> Ints:
        parts = [
            as_ids([part])
            if isinstance(part, int)
            else np.frombuffer(part.encode(), dtype=np.uint8) + np.int32(len(self._SPECIALS))
            for part in self._around_specials(text, special)
        ]
        return np.concatenate(parts)

    def _cut(self, text: str, special: bool) -> tuple[Ints, Spans, Vocabulary]:
        ids = self._ids(text, special)
        lengths = as_ids([*map(len, self._SPECIALS), 1]).take(ids, mode="clip")
        return ids, spans_of_bytes(text.encode(), lengths), self


class CharacterTokenizer(Tokenizer):
    """One token a code point, whose ID is that code point."""

    name, algorithm = "chars", Algorithm.CHARACTERS
    fingerprint = fingerprint_of("Unicode code point")
    size = sys.maxunicode + 1
    has_entries = False
    lossless_except = ""

    def has(self, token_id: int) -> bool:
        return super().has(token_id) and not 0xD800 <= token_id <= 0xDFFF

    def _piece(self, token_id: int) -> str:
        return chr(token_id)

    def _token_bytes(self, token_id: int) -> bytes:
        return chr(token_id).encode()

    def _ids(self, text: str, special: bool) -> Ints:
        return code_points(text)

    def _cut(self, text: str, special: bool) -> tuple[Ints, Spans, Vocabulary]:
        starts = np.arange(len(text), dtype=np.int32)
        return code_points(text), Spans(starts, starts + 1, as_ids([]).reshape(0, 2)), self


class NoVocabulary(Tokenizer):
    """An engine whose IDs are not known. Its results spell their own tokens, and nothing can be decoded."""

    size = 0
    has_ids = False

    def _ids(self, text: str, special: bool) -> Ints:
        return self._cut(text, special)[0]

    def _piece(self, token_id: int) -> str:
        raise self._no_vocabulary()

    def _token_bytes(self, token_id: int) -> bytes:
        raise self._no_vocabulary()

    def _checked(self, token_id: int) -> int:
        raise self._no_vocabulary()

    def _no_vocabulary(self) -> InputError:
        reason = "numbers its tokens by first use in each text" if self.has_ids else "has no known IDs"
        outcome = "its IDs cannot" if self.has_ids else "none can"
        return InputError(
            f"{self.name} {reason}, so {outcome} be decoded. Choose a tokenizer with a vocabulary."
        )


class SpanTokenizer(NoVocabulary):
    """An engine that knows only where its tokens lie: it has no IDs, no vocabulary and no trace.

    >>> class Pairs(SpanTokenizer):
    ...     name = fingerprint = algorithm = "pairs"
    ...
    ...     def _offsets(self, text):
    ...         return [(at, at + 2) for at in range(0, len(text), 2)]
    >>> Pairs().encode("hello").pieces
    ['he', 'll', 'o']
    """

    @abstractmethod
    def _offsets(self, text: str) -> list[tuple[int, int]]:
        """Each token's start and end in code points, in order. What they leave out counts as dropped."""

    def _cut(self, text: str, special: bool) -> tuple[Ints, Spans, Vocabulary]:
        offsets = self._offsets(text)
        ids, vocabulary = by_first_use(text[start:end].encode() for start, end in offsets)
        return ids, spans_of_offsets(np.array(offsets, dtype=np.int32).reshape(-1, 2), len(text)), vocabulary


class PatternTokenizer(SpanTokenizer):
    """Each match of a pattern is a token. It has no vocabulary: IDs count up by first use in each text."""

    has_ids = True

    def __init__(self, name: str, algorithm: Algorithm, pattern: str) -> None:
        self.name, self.algorithm, self.fingerprint = name, algorithm, fingerprint_of(pattern)
        self._pattern = regex.compile(pattern)

    def pre_tokens(self, result: Tokenization, special: bool) -> Iterable[PreToken]:
        return [from_tokens(token.piece, [token]) for token in result]

    def split_patterns(self) -> list[str]:
        return [self._pattern.pattern]

    def _pre_tokenizer_steps(self) -> list[str]:
        return ["splits by a pattern"]

    def _offsets(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in self._pattern.finditer(text)]


def by_first_use(tokens: Iterable[bytes]) -> tuple[Ints, Vocabulary]:
    """Numbers for one text's tokens, and the vocabulary that they are keys to."""
    numbers: dict[bytes, int] = {}
    ids = as_ids([numbers.setdefault(token, len(numbers)) for token in tokens])
    return ids, _FirstUse(list(numbers))


class _FirstUse:
    def __init__(self, pieces: list[bytes]) -> None:
        self._pieces = pieces

    def piece(self, token_id: int) -> str:
        return readable(self._pieces[token_id])

    def token_bytes(self, token_id: int) -> bytes:
        return self._pieces[token_id]

    def changes(self, text: str) -> list[Change]:
        return []


def baseline(name: str) -> Tokenizer:
    if name == "words":
        return PatternTokenizer(name, Algorithm.WORDS, WORD_OR_SYMBOL)
    if name == "sentences":
        return PatternTokenizer(name, Algorithm.SENTENCES, _SENTENCE)
    return {"byt5": ByteTokenizer, "chars": CharacterTokenizer}[name]()
