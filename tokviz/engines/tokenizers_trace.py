"""What a `tokenizer.json` does, read from its settings: its steps in words, its pre-tokens and its traces."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import tokenizers
from numpy.typing import NDArray

from tokviz.engines.base import Algorithm, steps_taken
from tokviz.engines.bpe import BpeTrace, Rule, merge_all
from tokviz.engines.per_tokenizer import per_tokenizer
from tokviz.engines.pre_tokens import PreToken, at_markers, from_tokens
from tokviz.engines.unigram import UNKNOWN_PENALTY, ScoredPiece, Unigram, UnigramTrace
from tokviz.engines.wordpiece import WordPieceTrace, match_longest
from tokviz.tokenization import Tokenization

if TYPE_CHECKING:
    from tokviz.engines.tokenizers_engine import HuggingFaceTokenizer

_PHRASES = {
    "BertPreTokenizer": "splits at whitespace and punctuation",
    "Digits": "splits off digits",
    "Lowercase": "lowercases",
    "Precompiled": "applies SentencePiece's character map",
    "Prepend": "adds a prefix",
    "Punctuation": "splits at punctuation",
    "Replace": "replaces a pattern",
    "Split": "splits by a pattern",
    "Strip": "trims whitespace",
    "StripAccents": "strips accents",
    "Whitespace": "splits at whitespace and punctuation",
    "WhitespaceSplit": "splits at whitespace",
}


def in_words(steps: list[dict[str, Any]]) -> list[str]:
    """
    >>> in_words([{"type": "NFD"}, {"type": "Lowercase"}])
    ['applies NFD', 'lowercases']
    """
    return list(dict.fromkeys(phrase for step in steps for phrase in steps_taken(_phrases(step))))


def _phrases(step: dict[str, Any]) -> dict[str, object]:
    match step["type"]:
        case "BertNormalizer":
            return {
                "removes controls": step["clean_text"],
                "spaces out Chinese characters": step["handle_chinese_chars"],
                "lowercases": step["lowercase"],
                # Left unset, accents go when capitals do.
                "strips accents": step["lowercase" if step["strip_accents"] is None else "strip_accents"],
            }
        case "ByteLevel":
            return {
                "splits by GPT-2's pattern": step.get("use_regex"),
                "writes each byte as a letter (Ġ is a space)": True,
            }
        case "Metaspace":
            return {"splits at spaces": step["split"], f"marks spaces with {step['replacement']}": True}
        case other:
            return {_PHRASES.get(other, f"applies {other}"): True}


class ModelInput(NamedTuple):
    """What the pre-tokenizer hands to the model, or an added token."""

    text: str
    start: int
    end: int
    spellings: list[bytes]
    """For each token that the library makes of it, the bytes of `text` that it stands for."""
    reserved: bool


def pre_tokens(tokenizer: "HuggingFaceTokenizer", result: Tokenization, special: bool) -> Iterator[PreToken]:
    tokens, used = result.tokens, 0
    for part in split(tokenizer, result.text, special):
        own = tokens[used : used + len(part.spellings)]
        used += len(own)
        if not own:  # the vocabulary has nothing for it, not even an unknown token
            yield PreToken(part.text, part.start, part.end, [])
        elif is_divisible(tokenizer, part):
            yield from at_markers(own, part.spellings, tokenizer.word_marker)
        else:
            yield from_tokens(part.text, own, reserved=part.reserved)


def split(tokenizer: "HuggingFaceTokenizer", text: str, special: bool) -> Iterator[ModelInput]:
    seen = _probes(tokenizer)[special].encode(text)
    for token_id, part, (start, end) in zip(seen.ids, seen.tokens, seen.offsets, strict=True):
        data, reserved = part.encode(), token_id != 0
        spans = [(0, len(data))] if reserved else [t.offsets for t in tokenizer.backend.model.tokenize(part)]
        # Unigram gives every byte of a fallback the span of the whole run: only the first keeps it.
        spellings = [data[slice(*span)] * (spans[at - 1 : at] != [span]) for at, span in enumerate(spans)]
        yield ModelInput(part, start, end, spellings, reserved)


def is_divisible(tokenizer: "HuggingFaceTokenizer", part: ModelInput) -> bool:
    """Whether a stretch of a part's tokens would come out the same alone."""
    return (
        tokenizer.algorithm in (Algorithm.BPE, Algorithm.UNIGRAM)
        and bool(tokenizer.word_marker)
        and not (part.reserved or tokenizer.continuation or tokenizer.word_end)
        and not getattr(tokenizer.backend.model, "ignore_merges", False)
        and b"".join(part.spellings) == part.text.encode()
    )


def trace_bpe(tokenizer: "HuggingFaceTokenizer", word: str) -> BpeTrace:
    model, (pairs, ranks) = tokenizer.backend.model, _merges(tokenizer)
    symbols: list[int] = []
    missing = ""
    for at, char in enumerate(word):
        piece = tokenizer.continuation * (at > 0) + char + tokenizer.word_end * (at == len(word) - 1)
        if (found := model.token_to_id(piece)) is not None:
            symbols.append(found)
            continue
        missing += char
        if model.byte_fallback and (in_bytes := _in_bytes(tokenizer, piece)):
            symbols += in_bytes
        elif (unknown := tokenizer.unknown_id) is not None and not (
            model.fuse_unk and unknown in symbols[-1:]
        ):
            symbols.append(unknown)

    def rule(left: int, right: int) -> Rule | None:
        at = pairs.searchsorted(key := _pair(left, right))
        if at == len(pairs) or pairs[at] != key:
            return None
        joined = model.id_to_token(left) + model.id_to_token(right)[len(tokenizer.continuation) :]
        return Rule(int(ranks[at]), model.token_to_id(joined))

    whole = model.token_to_id(word) if model.ignore_merges else None
    return merge_all(symbols, rule, whole=whole, missing=missing)


def trace_wordpiece(tokenizer: "HuggingFaceTokenizer", word: str) -> WordPieceTrace:
    model = tokenizer.backend.model
    return match_longest(
        word,
        model.token_to_id,
        unknown_id=model.token_to_id(model.unk_token),
        prefix=tokenizer.continuation,
        limit=model.max_input_chars_per_word,
    )


def trace_unigram(tokenizer: "HuggingFaceTokenizer", word: str, before: str) -> UnigramTrace:
    model, (scores, longest, byte_fallback) = tokenizer.backend.model, _scores(tokenizer)
    unknown = -1 if tokenizer.unknown_id is None else tokenizer.unknown_id

    def lookup(piece: str) -> ScoredPiece | None:
        found = model.token_to_id(piece)
        return None if found is None else ScoredPiece(found, float(scores[found]))

    def spell_unknown(run: str) -> list[int]:
        if entry := lookup(run):
            return [entry.id]
        return (byte_fallback and _in_bytes(tokenizer, run)) or [unknown]

    fallback = ScoredPiece(unknown, float(scores.min()) - UNKNOWN_PENALTY)
    return Unigram(lookup, longest, fallback, spell_unknown).trace(word, before)


def _in_bytes(tokenizer: "HuggingFaceTokenizer", text: str) -> list[int]:
    ids = [tokenizer.backend.model.token_to_id(f"<0x{byte:02X}>") for byte in text.encode()]
    return [] if None in ids else ids


def _pair(left: int, right: int) -> int:
    return left << 32 | right


@per_tokenizer
def _merges(tokenizer: "HuggingFaceTokenizer") -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The pairs in sorted order, and their ranks: arrays, because Gemma has half a million."""
    saved = json.loads(tokenizer.backend.model.__getstate__())
    ids = saved["vocab"]
    pairs = np.array([_pair(ids[left], ids[right]) for left, right in saved["merges"]], dtype=np.int64)
    ranks = np.argsort(pairs)
    return pairs[ranks], ranks


@per_tokenizer
def _scores(tokenizer: "HuggingFaceTokenizer") -> tuple[NDArray[np.float64], int, bool]:
    """The score of each ID, the length of the longest entry, and whether the model falls back on bytes."""
    saved = json.loads(tokenizer.backend.model.__getstate__())
    entries = saved["vocab"]
    return np.array([score for _, score in entries]), max(len(p) for p, _ in entries), saved["byte_fallback"]


@per_tokenizer
def _probes(tokenizer: "HuggingFaceTokenizer") -> dict[bool, tokenizers.Tokenizer]:
    """The tokenizer with a model that knows nothing, and so reports each part whole, as one unknown token."""
    backend, probes = tokenizer.backend, {}
    for special in (False, True):
        probes[special] = probe = tokenizers.Tokenizer(tokenizers.models.Unigram([("\uffff", 0.0)], 0))
        probe.normalizer, probe.pre_tokenizer = backend.normalizer, backend.pre_tokenizer
        probe.add_tokens([token for _, token in sorted(backend.get_added_tokens_decoder().items())])
        probe.encode_special_tokens = not special
    return probes
