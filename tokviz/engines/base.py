"""What every tokenizer can do, whichever library is behind it, and what it says about itself.

Each description has a default that is safe for any engine, so an engine overrides only what it knows better.
"""

import io
import math
import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tokviz.engines.pre_tokens import PreToken, at_spaces, between_specials
from tokviz.engines.spans import Spans, spans_of_bytes
from tokviz.errors import InputError
from tokviz.limits import check_text
from tokviz.text import Ints, readable, well_formed
from tokviz.tokenization import Basis, Change, Kind, Tokenization, Vocabulary

if TYPE_CHECKING:
    from tokviz.engines.bpe import BpeTrace
    from tokviz.engines.unigram import UnigramTrace
    from tokviz.engines.wordpiece import WordPieceTrace

BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")
"""How a vocabulary with byte fallback spells a byte."""

Trace: TypeAlias = "BpeTrace | WordPieceTrace | UnigramTrace"
Cut: TypeAlias = tuple[Ints, Spans, Vocabulary]


class Algorithm(StrEnum):
    BPE = "BPE"
    WORDPIECE = "WordPiece"
    UNIGRAM = "Unigram"
    WORD_LEVEL = "WordLevel"
    BYTES = "Bytes"
    CHARACTERS = "Characters"
    WORDS = "Words"
    SENTENCES = "Sentences"


class StageName(StrEnum):
    NORMALIZER = "Normalizer"
    PRE_TOKENIZER = "Pre-tokenizer"
    MODEL = "Model"
    SPECIAL_TOKENS = "Special tokens"
    IDS = "IDs"
    DECODER = "Back to text"


_RULES: dict[str, str] = {
    Algorithm.BYTES: "each byte of UTF-8 is one token",
    Algorithm.CHARACTERS: "each character is one token",
    Algorithm.WORDS: "each word or mark is one token",
    Algorithm.SENTENCES: "each sentence is one token",
    Algorithm.WORD_LEVEL: "each word is looked up whole, and is unknown if it has no entry",
}


class Entropies(NamedTuple):
    """What decides where a text's patches start."""

    bits: NDArray[np.float64]
    """For each byte of the text."""
    threshold: float

    @property
    def starts(self) -> NDArray[np.intp]:
        return np.flatnonzero((self.bits > self.threshold) | (np.arange(len(self.bits)) == 0))


class _Template(NamedTuple):
    source: str
    tokens: Mapping[str, str]
    """The special tokens that it may use by name, such as `bos_token`."""


class ChatTemplate(_Template):
    """It unpacks as a pair, which released programs count on."""

    for_tools = ""
    """The template named `tool_use`, which some models have for requests with tools."""

    def __new__(cls, source: str, tokens: Mapping[str, str], for_tools: str = "") -> "ChatTemplate":
        template = super().__new__(cls, source, tokens)
        template.for_tools = for_tools
        return template


class Tokenizer(ABC):
    """A loaded tokenizer. It never changes after loading, so threads and users can share it."""

    name: str
    fingerprint: str
    """The SHA-256 of the tokenizer's file; for a baseline, of its definition."""
    algorithm: str
    """An `Algorithm`, or the engine's own name for its method."""
    size: int
    """One more than the highest ID. Some vocabularies leave gaps below it: see `has`."""
    special_tokens: Mapping[str, int] = {}
    decode_only: Mapping[int, str] = {}
    """Markers that its models use and its library does not list. They are no entries, and never encoded."""
    unknown_id: int | None = None
    bos_ids: tuple[int, ...] = ()
    eos_ids: tuple[int, ...] = ()
    basis = Basis.OWN
    chat_template: ChatTemplate | None = None
    """Where the tokenizer's own file holds one, as a GGUF file does."""

    has_ids = True
    """Whether its IDs may be shown. Without them, it still numbers a text's tokens, for its own use."""
    file_variant = ""
    """Any setting that changes its tokens and is not in the file, and so not in `fingerprint`."""
    label_note = ""
    """What a reader must know in order to read `token_label`."""
    lossless_except: str | None = None
    """Where every text decodes back to itself: "", or the one character that does not."""
    is_slow = False
    """Whether a few pages take it longer than a keystroke may, so that a view should not wait for it."""
    longest_uncut: float = math.inf
    """The length past which it first cuts a text by position, so that no word stands alone."""
    learnt_from = ""
    """The name of a bundled corpus that it was trained on, and that would so flatter it."""
    message_frame = 0
    """The tokens that its API adds to a lone message, where the tokenizer was measured through that API."""
    decodes_token_by_token = False
    """Whether a token decodes in one way at the start of a text, and in one way everywhere else."""

    def __repr__(self) -> str:
        return f"<Tokenizer {self.name}: {self.algorithm}, {self.size:,} entries>"

    def encode(self, text: str, *, special: bool = False, bos_eos: bool = False) -> Tokenization:
        """Cut a text into tokens.

        `special` reads text such as `<|endoftext|>` as the special token that it spells.
        `bos_eos` adds the tokenizer's marks for the start and end of a sequence.
        """
        text, replaced = well_formed(text)
        check_text(text)
        return self._result(text, self._cut(text, special), bos_eos, replaced)

    def batch_encode(self, texts: Sequence[str]) -> list[Tokenization]:
        return list(map(self.encode, texts))

    def _result(self, text: str, cut: Cut, bos_eos: bool = False, replaced: int = 0) -> Tokenization:
        ids, (starts, ends, dropped), vocabulary = cut
        kinds = self._kinds(ids)
        if self.unknown_id is not None and (spelling := self.piece(self.unknown_id)) in text:
            for index in np.flatnonzero(ids == self.unknown_id):  # typed out, it has lost nothing
                if text[starts[index] : ends[index]].strip() == spelling:
                    kinds[index] = Kind.SPECIAL.code
        if bos_eos:
            margin = len(self.bos_ids), len(self.eos_ids)
            ids = np.concatenate([as_ids(self.bos_ids), ids, as_ids(self.eos_ids)])
            starts, ends = (np.pad(edge, margin, constant_values=(0, len(text))) for edge in (starts, ends))
            kinds = np.pad(kinds, margin, constant_values=Kind.SPECIAL.code)
        arrays = ids, starts, ends, kinds, dropped
        about = replaced, self.has_ids, self.basis
        return Tokenization(self.name, self.fingerprint, text, *arrays, vocabulary, *about)

    def ids(self, text: str, *, special: bool = False) -> Ints:
        """The IDs alone: quicker than `encode`, and with no limit on length."""
        return self._ids(well_formed(text)[0], special)

    def batch_ids(self, texts: Sequence[str]) -> list[Ints]:
        return [self.ids(text) for text in texts]

    def for_another_thread(self) -> "Tokenizer":
        """One that gives the same IDs. It is a copy, which takes time, where sharing slows threads down."""
        return self

    def decode(self, ids: Iterable[int]) -> str:
        """The text of some IDs, special tokens included. Bytes that are not UTF-8 come out in hex."""
        checked = _whole_numbers(ids)
        spellings = {token_id: self.token_bytes(token_id) for token_id in dict.fromkeys(checked)}
        joined = io.BytesIO()  # `bytes.join` would hold 80 bytes for each part
        joined.writelines(map(spellings.__getitem__, checked))
        data = joined.getvalue()
        try:
            return self._decode(checked, data.decode())
        except UnicodeDecodeError:
            return readable(data)

    def from_ids(self, ids: Iterable[int]) -> Tokenization:
        """A result for IDs that came from elsewhere, over the text that their bytes spell."""
        checked = _whole_numbers(ids)
        parts = [self.token_bytes(token_id) for token_id in checked]
        try:
            text = b"".join(parts).decode()
        except UnicodeDecodeError:
            parts = [readable(part).encode() for part in parts]
            text = b"".join(parts).decode()
        starts, ends, dropped = spans_of_bytes(b"".join(parts), as_ids([len(part) for part in parts]))
        array = as_ids(checked)
        arrays = array, starts, ends, self._kinds(array), dropped
        return Tokenization(self.name, self.fingerprint, text, *arrays, _AsIs(self), basis=self.basis)

    def has(self, token_id: int) -> bool:
        return 0 <= token_id < self.size

    def can_decode(self, token_id: int) -> bool:
        return self.has(token_id) or token_id in self.decode_only

    def piece(self, token_id: int) -> str:
        """The entry as the vocabulary spells it: `Ġthe`, `▁the`, `##ing`."""
        return self.decode_only.get(token_id) or self._piece(self._checked(token_id))

    def token_bytes(self, token_id: int) -> bytes:
        """What the entry stands for: a word marker is a space, and `##` is nothing."""
        if token_id in self.decode_only:
            return self.decode_only[token_id].encode()
        return self._token_bytes(self._checked(token_id))

    def changes(self, text: str) -> list[Change]:
        """What this tokenizer's normalizer rewrites in a text."""
        return []

    # Cached properties, so that an engine may also set them as plain attributes.
    @cached_property
    def has_vocabulary(self) -> bool:
        """Whether an ID means the same in every text, and so can be decoded."""
        return self.size > 0

    @cached_property
    def has_entries(self) -> bool:
        """Whether that vocabulary is stored, and so is worth listing."""
        return self.has_vocabulary

    @cached_property
    def has_raw_pieces(self) -> bool:
        """Whether its entries are plain bytes, with no spelling of their own such as `▁the`."""
        return self.algorithm == Algorithm.BYTES

    @cached_property
    def words_stand_alone(self) -> bool:
        """Whether a word's tokens provably do not depend on other words, so that an edit is local."""
        return False

    @cached_property
    def fixed_rule(self) -> str:
        """For a model that has no choices to `trace`: what it does, as a clause."""
        return _RULES.get(self.algorithm, "")

    @cached_property
    def caveat(self) -> str:
        """A sentence to show beside its tokens."""
        return "IDs count up by first use." if self.has_ids and not self.has_vocabulary else ""

    @property
    def identity(self) -> dict[str, str]:
        """What every export says of the tokenizer behind a figure."""
        return {"fingerprint": self.fingerprint, "basis": self.basis}

    def stages(self) -> dict[str, list[str]]:
        """The stages that it has, in order, each with any phrases for what it does, such as `lowercases`."""
        normalizer, pre_tokenizer = self._normalizer_steps(), self._pre_tokenizer_steps()
        present = {
            StageName.NORMALIZER: normalizer,
            StageName.PRE_TOKENIZER: pre_tokenizer,
            StageName.MODEL: True,
            StageName.SPECIAL_TOKENS: self.special_tokens or self.bos_ids or self.eos_ids,
            StageName.IDS: self.has_ids,
            StageName.DECODER: self.has_vocabulary,
        }
        steps = {StageName.NORMALIZER: normalizer, StageName.PRE_TOKENIZER: pre_tokenizer}
        return {name: steps.get(name, []) for name, has in present.items() if has}

    def split_patterns(self) -> list[str]:
        """The regular expressions that its pre-tokenizer splits by."""
        return []

    def normalizer_changes(self, result: Tokenization) -> list[Change]:
        """All that its normalizer did to a result's text, whitespace included."""
        return result.changed

    def pre_tokens(self, result: Tokenization, special: bool) -> Iterable[PreToken]:
        """A result's tokens, in the parts that its model got one at a time."""
        return between_specials(result, self.special_tokens.values(), self._split_stretch)

    def trace(self, word: str, before: str = "") -> "Trace | None":
        """Its model's steps on a pre-token's `text`, replayed. None if it has none to show."""
        return None

    def entropies(self, text: str) -> Entropies | None:
        """For one that groups bytes by how hard each is to predict."""
        return None

    def token_label(self, token_id: int) -> str | bytes:
        """An entry for a reader: with its word markers, but bytes as what they stand for, never `Ġ`."""
        piece, data = self.piece(token_id), self.token_bytes(token_id)
        return data if self.has_raw_pieces or (piece.startswith("<0x") and len(data) == 1) else piece

    def entry_bytes(self, token_id: int) -> bytes:
        """An entry, spelled alike in every vocabulary: `Ġthe`, `▁the` and BERT's `the` are ` the`."""
        return self.token_bytes(token_id)

    def piece_bytes(self, piece: str) -> bytes | None:
        """What a piece stands for, where its spelling hides that, as `Ã©` does."""
        return None

    def _normalizer_steps(self) -> list[str]:
        return [] if type(self).changes is Tokenizer.changes else ["rewrites some characters"]

    def _pre_tokenizer_steps(self) -> list[str]:
        return []

    def _split_stretch(self, stretch: PreToken) -> Iterable[PreToken]:
        """The pre-tokens of some text that has no special token."""
        return at_spaces(stretch)

    @abstractmethod
    def _piece(self, token_id: int) -> str: ...

    @abstractmethod
    def _token_bytes(self, token_id: int) -> bytes: ...

    @abstractmethod
    def _ids(self, text: str, special: bool) -> Ints: ...

    @abstractmethod
    def _cut(self, text: str, special: bool) -> Cut: ...

    def _decode(self, ids: list[int], joined: str) -> str:
        """The library's decoding, where it does more than join the tokens' bytes."""
        return joined

    def _checked(self, token_id: int) -> int:
        if not self.has(token_id):
            gaps = ", with gaps" if 0 <= token_id < self.size else ""
            raise InputError(
                f"{self.name} has no ID {token_id}: its IDs run from 0 to {self.size - 1}{gaps}. "
                "Check which tokenizer made these IDs."
            )
        return int(token_id)

    def _kinds(self, ids: Ints) -> NDArray[np.uint8]:
        return self._kind_table.take(ids, mode="clip")

    @cached_property
    def _kind_table(self) -> NDArray[np.uint8]:
        table = np.full(self.size + 1, Kind.TEXT.code, dtype=np.uint8)
        table[list(self.special_tokens.values())] = Kind.SPECIAL.code
        if self.unknown_id is not None:
            table[self.unknown_id] = Kind.UNKNOWN.code
        return table

    def _around_specials(self, text: str, special: bool) -> Iterator[str | int]:
        """Stretches of text, and the IDs of special tokens between them, for libraries that read none."""
        if not (special and self.special_tokens):
            yield text
            return
        for index, part in enumerate(self._special_pattern.split(text)):
            yield self.special_tokens[part] if index % 2 else part

    @cached_property
    def _special_pattern(self) -> re.Pattern[str]:
        longest_first = sorted(self.special_tokens, key=len, reverse=True)
        return re.compile(f"({'|'.join(map(re.escape, longest_first))})")


class _AsIs:
    """A tokenizer's vocabulary without its normalizer, for text that was never normalized."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.piece: Callable[..., str] = tokenizer.piece
        self.token_bytes: Callable[..., bytes] = tokenizer.token_bytes

    def changes(self, text: str) -> list[Change]:
        return []


def steps_taken(steps: Mapping[str, object]) -> list[str]:
    """Of phrases and the settings that switch them on, the phrases that apply."""
    return [phrase for phrase, applies in steps.items() if applies]


def as_ids(values: Sequence[int]) -> Ints:
    return np.array(values, dtype=np.int32)


def _whole_numbers(ids: Iterable[int]) -> list[int]:
    """Unlike `int`, this takes neither "12" for the IDs 1 and 2, nor 1.5 for 1."""
    try:
        return list(map(operator.index, ids))
    except TypeError as error:
        raise InputError(
            f"IDs must be a flat list of whole numbers, such as a result's `ids`: {error}."
        ) from error
