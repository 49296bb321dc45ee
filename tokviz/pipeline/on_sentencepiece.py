"""What `sentencepiece` does to a word: merges in order of score, or the best path."""

from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from tokviz.engines.bpe import BpeTrace, Rule, merge_all
from tokviz.engines.per_tokenizer import per_tokenizer
from tokviz.engines.sentencepiece_engine import SentencePieceTokenizer
from tokviz.engines.unigram import UNKNOWN_PENALTY, ScoredPiece, Unigram, UnigramTrace

_NORMAL, _USER_DEFINED = ModelProto.SentencePiece.NORMAL, ModelProto.SentencePiece.USER_DEFINED
# A symbol that the model's makers added by hand scores this for each byte after its first, so it always wins.
_USER_DEFINED_BONUS = 0.1


class _Tables(NamedTuple):
    costs: NDArray[np.float32]
    """The ordinary entries' scores, negated and in order."""
    longest: int
    symbol: regex.Pattern[str]
    """A user-defined symbol, or else one character."""


def trace_bpe(tokenizer: SentencePieceTokenizer, word: str) -> BpeTrace:
    """There is no list of merges: neighbours that spell an entry may join, the highest score first."""
    tables, entries = _tables(tokenizer), tokenizer.proto.pieces
    symbols: list[int] = []
    missing = ""
    for symbol in tables.symbol.findall(word):
        if entry := _lookup(tokenizer, symbol):
            symbols.append(entry.id)
            continue
        missing += symbol
        if symbols[-1:] != [tokenizer.unknown_id]:  # unknown neighbours share one token
            symbols += _spell_unknown(tokenizer, symbol)

    def rule(left: int, right: int) -> Rule | None:
        ordinary = entries[left].type == entries[right].type == _NORMAL
        if ordinary and (joined := _lookup(tokenizer, entries[left].piece + entries[right].piece)):
            return Rule(int(np.searchsorted(tables.costs, np.float32(-joined.score))), joined.id)
        return None

    return merge_all(symbols, rule, missing=missing)


def trace_unigram(tokenizer: SentencePieceTokenizer, word: str, before: str) -> UnigramTrace:
    tables = _tables(tokenizer)
    model = Unigram(
        lambda piece: _lookup(tokenizer, piece),
        tables.longest,
        ScoredPiece(
            tokenizer.processor.unk_id(), _single(-float(tables.costs.max(initial=0)) - UNKNOWN_PENALTY)
        ),
        lambda run: _spell_unknown(tokenizer, run),
        _single,
    )
    return model.trace(word, before)


def _single(value: float) -> float:
    return float(np.float32(value))


def _lookup(tokenizer: SentencePieceTokenizer, piece: str) -> ScoredPiece | None:
    token_id = tokenizer.processor.piece_to_id(piece)
    entry = tokenizer.proto.pieces[token_id]
    if entry.type == _USER_DEFINED:
        return ScoredPiece(token_id, _single(_USER_DEFINED_BONUS * (len(piece.encode()) - 1)))
    return ScoredPiece(token_id, entry.score) if entry.type == _NORMAL else None


def _spell_unknown(tokenizer: SentencePieceTokenizer, text: str) -> list[int]:
    if tokenizer.proto.trainer_spec.byte_fallback:
        return [tokenizer.processor.piece_to_id(f"<0x{byte:02X}>") for byte in text.encode()]
    return [tokenizer.processor.unk_id()]


@per_tokenizer
def _tables(tokenizer: SentencePieceTokenizer) -> _Tables:
    entries = tokenizer.proto.pieces
    costs = np.array(sorted(-entry.score for entry in entries if entry.type == _NORMAL), dtype=np.float32)
    defined = sorted((entry.piece for entry in entries if entry.type == _USER_DEFINED), key=len, reverse=True)
    symbol = regex.compile("|".join([*map(regex.escape, defined), "."]), regex.DOTALL)
    return _Tables(costs, max(len(entry.piece) for entry in entries), symbol)
