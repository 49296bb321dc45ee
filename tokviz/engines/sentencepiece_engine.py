"""BPE and Unigram models on `sentencepiece`: Mistral 7B, T5, and `.model` files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import regex
import sentencepiece
from numpy.typing import NDArray
from sentencepiece import sentencepiece_model_pb2

from tokviz.engines.alignment import Normalizer, align
from tokviz.engines.base import Algorithm, Tokenizer, steps_taken
from tokviz.engines.bpe import BpeTrace, Rule, merge_all
from tokviz.engines.pre_tokens import PreToken, at_markers, between_specials
from tokviz.engines.spans import Spans, spans_of_offsets, spell
from tokviz.engines.unigram import UNKNOWN_PENALTY, ScoredPiece, Unigram, UnigramTrace
from tokviz.text import Ints, well_formed
from tokviz.tokenization import Change, Tokenization, Vocabulary

MARKER = "▁"
_ALGORITHMS = {1: Algorithm.UNIGRAM, 2: Algorithm.BPE, 3: Algorithm.WORD_LEVEL, 4: Algorithm.CHARACTERS}
_NORMAL = sentencepiece_model_pb2.ModelProto.SentencePiece.NORMAL
_USER_DEFINED = sentencepiece_model_pb2.ModelProto.SentencePiece.USER_DEFINED
# A symbol that the model's makers added by hand scores this for each byte after its first, so it always wins.
_USER_DEFINED_BONUS = 0.1
_WHITESPACE = " \t\n\v\f\r"


class Added(NamedTuple):
    """A token that is picked out of the text before the model runs. Its ID may lie past the model's own."""

    content: str
    id: int
    special: bool
    """Whether it is picked out only on request."""
    lstrip: bool = False
    """Whether it swallows the whitespace before it."""
    rstrip: bool = False


class SentencePieceTokenizer(Tokenizer):
    decodes_token_by_token = True

    def __init__(self, name: str, fingerprint: str, data: bytes, added: Sequence[Added] = ()) -> None:
        self.name, self.fingerprint = name, fingerprint
        self.processor = processor = sentencepiece.SentencePieceProcessor(model_proto=data)
        self.proto = sentencepiece_model_pb2.ModelProto.FromString(data)
        self.algorithm = _ALGORITHMS[self.proto.trainer_spec.model_type]
        self._own_size = processor.get_piece_size()
        self.unknown_id = processor.unk_id()
        controls = filter(processor.is_control, range(self._own_size))
        own = [Added(processor.id_to_piece(token_id), token_id, special=True) for token_id in controls]
        self._added = {token.id: token for token in (*own, *added) if token.id != self.unknown_id}
        self._always = {token.id for token in self._added.values() if not token.special}
        self.size = max(self._own_size, max(self._added, default=0) + 1)
        self.special_tokens = {token.content: token.id for token in self._added.values() if token.special}
        self._finder = cache(self._make_finder)
        self.bos_ids = (processor.bos_id(),) if processor.bos_id() >= 0 else ()
        self.eos_ids = (processor.eos_id(),) if processor.eos_id() >= 0 else ()
        self._normalizer = Normalizer(lambda text: processor.normalize(text).replace(MARKER, " "))
        self._spelling = cache(self.token_bytes)
        normalizer, trainer = self.proto.normalizer_spec, self.proto.trainer_spec
        rewrites = normalizer.precompiled_charsmap or normalizer.remove_extra_whitespaces
        if trainer.byte_fallback and not (rewrites or trainer.treat_whitespace_as_suffix or self._always):
            self.lossless_except = MARKER  # typed out, it comes back as a space

    @property
    def added_tokens(self) -> list[Added]:
        return list(self._added.values())

    def has(self, token_id: int) -> bool:
        return 0 <= token_id < self._own_size or token_id in self._added

    def _piece(self, token_id: int) -> str:
        added = self._added.get(token_id)
        return added.content if added else str(self.processor.id_to_piece(token_id))

    def _is_byte(self, token_id: int) -> bool:
        return token_id not in self._added and bool(self.processor.is_byte(token_id))

    def _token_bytes(self, token_id: int) -> bytes:
        piece = self._piece(token_id)
        if self._is_byte(token_id):
            return bytes.fromhex(piece[3:5])
        return piece.replace(MARKER, " ").encode()

    def changes(self, text: str) -> list[Change]:
        return self._normalizer.changes(text) if self.proto.normalizer_spec.precompiled_charsmap else []

    def batch_ids(self, texts: Sequence[str]) -> list[Ints]:
        if self._always:
            return super().batch_ids(texts)
        return list(self.processor.encode([well_formed(text)[0] for text in texts], return_type="numpy"))

    def _ids(self, text: str, special: bool) -> Ints:
        parts = [
            self.processor.encode(text[start:end], return_type="numpy") if added is None else [added]
            for start, end, added in self._parts(text, special)
        ]
        return np.concatenate(parts, dtype=np.int32)

    def _parts(self, text: str, special: bool) -> Iterator[tuple[int, int, int | None]]:
        """The spans of the added tokens, each with its ID, and those of the model's text between them."""
        pattern, tokens = self._finder(special)
        at, strip_start = 0, False
        for match in pattern.finditer(text) if tokens else ():
            token = tokens[match[0]]
            yield *_stripped(text, at, match.start(), strip_start, token.lstrip), None
            yield *match.span(), token.id
            at, strip_start = match.end(), token.rstrip
        yield *_stripped(text, at, len(text), strip_start, False), None

    def _make_finder(self, special: bool) -> tuple[re.Pattern[str], dict[str, Added]]:
        tokens = {token.content: token for token in self._added.values() if special or not token.special}
        return re.compile("|".join(map(re.escape, sorted(tokens, key=len, reverse=True)))), tokens

    def _cut(self, text: str, special: bool) -> tuple[Ints, Spans, Vocabulary]:
        ids = self._ids(text, special)
        unknown: dict[int, str] = {}
        if indices := np.flatnonzero(ids == self.unknown_id).tolist():
            # Only its piece tells what an unknown token stands for.
            pieces: list[str] = []
            for start, end, added in self._parts(text, special):
                pieces += self.processor.encode(text[start:end], return_type=str) if added is None else [""]
            unknown = {index: pieces[index].replace(MARKER, " ") for index in indices}
        spans = align(text, spell(ids, self._spelling, unknown), self._normalizer)
        return ids, spans or self._reported_spans(text, special), self

    def _reported_spans(self, text: str, special: bool) -> Spans:
        """The library's own offsets, for a normalizer whose rules reach beyond one cluster."""
        offsets = []
        for start, end, added in self._parts(text, special):
            if added is None:
                found = self.processor.encode(text[start:end], return_type="offset_mapping")["offsets"]
                offsets += [(start + first, start + last) for first, last in found]
            else:
                offsets.append((start, end))
        return spans_of_offsets(np.array(offsets, dtype=np.int32).reshape(-1, 2), len(text))

    def _decode(self, ids: list[int], joined: str) -> str:
        # The library would print nothing for a special token.
        return joined.removeprefix(" ") if self.proto.normalizer_spec.add_dummy_prefix else joined

    @cached_property
    def words_stand_alone(self) -> bool:
        """Never for Unigram, which rounds its sums over the whole text."""
        pieces = (entry.piece.replace(MARKER, " ") for entry in self.proto.pieces)
        return (
            self.algorithm is Algorithm.BPE
            and not self.proto.normalizer_spec.precompiled_charsmap
            and not any(" " in piece.lstrip(" ") for piece in pieces)
            and self.processor.piece_to_id(MARKER) != self.unknown_id
            and not any(one.lstrip or one.rstrip or " " in one.content for one in self._added.values())
        )

    def normalizer_changes(self, result: Tokenization) -> list[Change]:
        """Its normalizer is also what collapses spaces."""
        spaces = [span for span in result.dropped.tolist() if result.text[slice(*span)].isspace()]
        others = [change for change in result.changed if not any(a <= change.start < b for a, b in spaces)]
        return sorted(others + [Change(start, end, "") for start, end in spaces])

    def trace(self, word: str, before: str = "") -> BpeTrace | UnigramTrace | None:
        if self.algorithm is Algorithm.BPE:
            return self._model.merges(word)
        return self._model.best_path(word, before) if self.algorithm is Algorithm.UNIGRAM else None

    @cached_property
    def _model(self) -> "_Model":
        return _Model(self.processor, self.proto)

    def _normalizer_steps(self) -> list[str]:
        spec = self.proto.normalizer_spec
        return steps_taken(
            {
                f"applies the character map {spec.name}": spec.precompiled_charsmap,
                "collapses spaces": spec.remove_extra_whitespaces,
            }
        )

    def _pre_tokenizer_steps(self) -> list[str]:
        spec = self.proto.normalizer_spec
        return steps_taken(
            {
                f"marks spaces with {MARKER}": spec.escape_whitespaces,
                f"adds one {MARKER} at the start": spec.add_dummy_prefix,
            }
        )

    def pre_tokens(self, result: Tokenization, special: bool) -> Iterable[PreToken]:
        return between_specials(result, self._added, self._split_stretch)

    def _split_stretch(self, stretch: PreToken) -> Iterable[PreToken]:
        pieces = [token.piece for token in stretch.tokens]
        if self.unknown_id in stretch.ids:  # the library gives an unknown token's text as its piece
            found = self.processor.encode(stretch.text, return_type=str)
            pieces = found if len(found) == len(pieces) else pieces
        spellings = [
            self.token_bytes(token.id) if self._is_byte(token.id) else piece.encode()
            for token, piece in zip(stretch.tokens, pieces, strict=True)
        ]
        return at_markers(stretch.tokens, spellings, MARKER)


class _Model:
    """What the library does to a word, replayed: merges in order of score, or the best path."""

    def __init__(
        self, processor: sentencepiece.SentencePieceProcessor, proto: sentencepiece_model_pb2.ModelProto
    ) -> None:
        self._processor, self._entries = processor, proto.pieces
        self._byte_fallback = proto.trainer_spec.byte_fallback
        self._longest = max(len(entry.piece) for entry in proto.pieces)
        costs = sorted(-entry.score for entry in proto.pieces if entry.type == _NORMAL)
        self._costs: NDArray[np.float32] = np.array(costs, dtype=np.float32)
        defined = sorted((e.piece for e in proto.pieces if e.type == _USER_DEFINED), key=len, reverse=True)
        self._symbol = regex.compile("|".join([*map(regex.escape, defined), "."]), regex.DOTALL)

    def merges(self, word: str) -> BpeTrace:
        """There is no list of merges: neighbours that spell an entry may join, the highest score first."""
        symbols: list[int] = []
        missing = ""
        for symbol in self._symbol.findall(word):
            if entry := self._lookup(symbol):
                symbols.append(entry.id)
                continue
            missing += symbol
            if symbols[-1:] != [self._processor.unk_id()]:  # unknown neighbours share one token
                symbols += self._spell_unknown(symbol)
        return merge_all(symbols, self._rule, missing=missing)

    def best_path(self, word: str, before: str) -> UnigramTrace:
        score = _float32(-float(self._costs.max(initial=0)) - UNKNOWN_PENALTY)
        unknown = ScoredPiece(self._processor.unk_id(), score)
        return Unigram(self._lookup, self._longest, unknown, self._spell_unknown, _float32).trace(
            word, before
        )

    def _rule(self, left: int, right: int) -> Rule | None:
        first, second = self._entries[left], self._entries[right]
        if first.type == second.type == _NORMAL and (joined := self._lookup(first.piece + second.piece)):
            return Rule(int(np.searchsorted(self._costs, np.float32(-joined.score))), joined.id)
        return None

    def _lookup(self, piece: str) -> ScoredPiece | None:
        token_id = self._processor.piece_to_id(piece)
        entry = self._entries[token_id]
        if entry.type == _USER_DEFINED:
            return ScoredPiece(token_id, _float32(_USER_DEFINED_BONUS * (len(piece.encode()) - 1)))
        return ScoredPiece(token_id, entry.score) if entry.type == _NORMAL else None

    def _spell_unknown(self, text: str) -> list[int]:
        if self._byte_fallback:
            return [self._processor.piece_to_id(f"<0x{byte:02X}>") for byte in text.encode()]
        return [self._processor.unk_id()]


def _stripped(text: str, start: int, end: int, left: bool, right: bool) -> tuple[int, int]:
    if left:
        start = end - len(text[start:end].lstrip(_WHITESPACE))
    return start, start + len(text[start:end].rstrip(_WHITESPACE)) if right else end


def _float32(value: float) -> float:
    return float(np.float32(value))
