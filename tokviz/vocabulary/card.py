"""What a tokenizer's file says about it, and what it does when tried."""

from typing import Any, NamedTuple

import numpy as np

from tokviz.catalog.entries import Entry
from tokviz.engines import Algorithm, Tokenizer
from tokviz.engines.sentencepiece_engine import SentencePieceTokenizer
from tokviz.engines.tiktoken_engine import TiktokenTokenizer
from tokviz.engines.tokenizers_engine import HuggingFaceTokenizer
from tokviz.errors import TokvizError
from tokviz.text import counted, readable
from tokviz.vocabulary.index import DIGITS, FRAGMENT, has_entries, index, special_ids

NUMBER = "1234567"
BYTES_PER_PARAMETER = 2

_UTF8_BYTES = {*range(0xC0), *range(0xC2, 0xF5)}
# Cuneiform signs: old enough for every library's Unicode tables, and too rare to be in most vocabularies.
_RARE_LETTERS = [chr(point) for point in range(0x12000, 0x1236F)]
_STEP_NAMES = {
    "BertPreTokenizer": "splits at whitespace and punctuation",
    "Whitespace": "splits at whitespace and punctuation",
    "WhitespaceSplit": "splits at whitespace",
    "Metaspace": "marks word starts",
    "Split": "splits by a pattern",
    "Punctuation": "splits at punctuation",
    "Digits": "splits off digits",
    "Precompiled": "SentencePiece's character map",
    "Lowercase": "lowercases",
    "StripAccents": "strips accents",
    "Strip": "trims whitespace",
    "Replace": "replaces a pattern",
    "Prepend": "adds a prefix",
}
_BERT_STEPS = {
    "clean_text": "removes controls",
    "handle_chinese_chars": "spaces out Chinese characters",
    "lowercase": "lowercases",
    "strip_accents": "strips accents",
}


class Card(NamedTuple):
    algorithm: str
    entries: int
    """Special tokens included; 0 where IDs count up by first use."""
    normalizer: str
    pre_tokenizer: str
    pattern: str
    """The regular expressions that the pre-tokenizer splits by, one a line."""
    special_tokens: tuple[str, ...]
    unseen_characters: str
    digits: str
    source: str
    licence: str
    fingerprint: str


class EmbeddingTable(NamedTuple):
    """The size of an embedding table."""

    parameters: int
    bytes: int


def card(tokenizer: Tokenizer, entry: Entry | None) -> Card:
    """`entry` is where it came from; None for a user's own file."""
    listed = has_entries(tokenizer)
    normalizer, pre_tokenizer, patterns = _stages(tokenizer)
    return Card(
        algorithm=str(tokenizer.algorithm),
        entries=len(index(tokenizer).ids) if listed else tokenizer.size,
        normalizer=_sentence(normalizer),
        pre_tokenizer=_sentence(pre_tokenizer),
        pattern="\n".join(patterns),
        special_tokens=tuple(map(tokenizer.piece, sorted(special_ids(tokenizer)))),
        unseen_characters=_unseen(tokenizer) if listed else "None is unseen: there is no stored vocabulary",
        digits=_digits(tokenizer),
        source=entry.source if entry else "your own",
        licence=entry.licence if entry else "not stated in the file",
        fingerprint=tokenizer.fingerprint,
    )


def embedding_table(tokenizer: Tokenizer, width: int) -> EmbeddingTable:
    """One row of `width` numbers for each ID, used or not."""
    return EmbeddingTable(tokenizer.size * width, tokenizer.size * width * BYTES_PER_PARAMETER)


def _sentence(steps: list[str]) -> str:
    text = ", ".join(steps) or "none"
    return text[0].upper() + text[1:]


def _stages(tokenizer: Tokenizer) -> tuple[list[str], list[str], list[str]]:
    """The normalizer's steps, the pre-tokenizer's, and its patterns."""
    if isinstance(tokenizer, TiktokenTokenizer):
        return [], ["splits by a pattern", "reads bytes"], [tokenizer.pattern]
    if isinstance(tokenizer, SentencePieceTokenizer):
        spec = tokenizer.proto.normalizer_spec
        normalizer = [f"character map {spec.name}"] if spec.precompiled_charsmap else []
        normalizer += ["collapses spaces"] if spec.remove_extra_whitespaces else []
        return normalizer, ["marks spaces with ▁"] + ["adds one at the start"] * spec.add_dummy_prefix, []
    if isinstance(tokenizer, HuggingFaceTokenizer):
        splits = tokenizer.steps("pre_tokenizer")
        patterns = [text for step in splits if step["type"] == "Split" for text in step["pattern"].values()]
        normalizer = [name for step in tokenizer.steps("normalizer") for name in _step(step)]
        return normalizer, [name for step in splits for name in _step(step)], patterns
    return [], [], []


def _step(step: dict[str, Any]) -> list[str]:
    if step["type"] == "BertNormalizer":
        # Left unset, accents go when capitals do.
        on = step | ({"strip_accents": step["lowercase"]} if step["strip_accents"] is None else {})
        return [name for setting, name in _BERT_STEPS.items() if on[setting]]
    if step["type"] == "ByteLevel":
        return ["splits by GPT-2's pattern"] * step.get("use_regex", False) + ["reads bytes"]
    return [_STEP_NAMES.get(step["type"], step["type"])]


def _unseen(tokenizer: Tokenizer) -> str:
    found = index(tokenizer)
    if found.in_script(FRAGMENT).any():
        single = {found.meanings[row][0] for row in np.flatnonzero(found.meanings.sizes == 1)}
        if not (lacking := len(_UTF8_BYTES - single)):
            return "Spelled in bytes, so none is lost"
        fate = "dropped" if tokenizer.unknown_id is None else "unknown"
        return f"Spelled in bytes, but the {counted(lacking, 'byte')} that it lacks will be {fate}"
    rare = next((char for char in _RARE_LETTERS if not len(found.meanings.containing(char.encode()))), None)
    if rare is None:
        return "Not known: it has every rare character that was tried"
    try:
        ids = tokenizer.ids(rare)
    except TokvizError:
        return "An error: its unknown token is not in its vocabulary"
    if tokenizer.unknown_id is None or tokenizer.unknown_id not in ids:
        return "Dropped without a trace"
    by_word = tokenizer.algorithm in (Algorithm.WORDPIECE, Algorithm.WORD_LEVEL)
    return f"{'The whole word becomes' if by_word else 'They become'} {tokenizer.piece(tokenizer.unknown_id)}"


def _digits(tokenizer: Tokenizer) -> str:
    try:
        result = tokenizer.encode(NUMBER)
    except TokvizError:
        return f"{NUMBER} cannot be encoded"
    parts = [readable(result.vocabulary.token_bytes(token.id)).strip() for token in result]
    cut = " | ".join(filter(None, parts)) or "nothing"
    if not has_entries(tokenizer):
        return cut
    found = index(tokenizer)
    numbers = (found.meanings[row].strip() for row in np.flatnonzero(found.in_script(DIGITS)))
    longest = max((len(number) for number in numbers if number.isdigit()), default=0)
    rule = {0: "None known", 1: "One at a time"}.get(longest, f"Up to {longest} in a token")
    return f"{rule}: {cut}"
