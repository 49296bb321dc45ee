"""What a tokenizer's file says about it, and what it does when tried."""

from typing import NamedTuple

import numpy as np

from tokviz.catalog.entries import Entry
from tokviz.engines import Algorithm, StageName, Tokenizer
from tokviz.errors import TokvizError
from tokviz.text import counted, readable
from tokviz.vocabulary.index import DIGITS, FRAGMENT, index, special_ids

NUMBER = "1234567"
BYTES_PER_PARAMETER = 2

_UTF8_BYTES = {*range(0xC0), *range(0xC2, 0xF5)}
# Cuneiform signs: old enough for every library's Unicode tables, and too rare to be in most vocabularies.
_RARE_LETTERS = [chr(point) for point in range(0x12000, 0x1236F)]


class Card(NamedTuple):
    algorithm: str
    entries: int
    """Special tokens included; 0 where there is no vocabulary."""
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
    stages = tokenizer.stages()
    return Card(
        algorithm=str(tokenizer.algorithm),
        entries=len(index(tokenizer).ids) if tokenizer.has_entries else tokenizer.size,
        normalizer=_sentence(stages.get(StageName.NORMALIZER, [])),
        pre_tokenizer=_sentence(stages.get(StageName.PRE_TOKENIZER, [])),
        pattern="\n".join(tokenizer.split_patterns()),
        special_tokens=tuple(map(tokenizer.piece, sorted(special_ids(tokenizer)))),
        unseen_characters=_unseen(tokenizer),
        digits=_digits(tokenizer),
        source=entry.source if entry else "your own",
        licence=entry.licence if entry else "not stated in the file",
        fingerprint=tokenizer.fingerprint,
    )


def embedding_table(tokenizer: Tokenizer, width: int) -> EmbeddingTable:
    """One row of `width` numbers for each ID, used or not.

    Models often pad the table a little, and one with a separate output table has two.
    """
    return EmbeddingTable(tokenizer.size * width, tokenizer.size * width * BYTES_PER_PARAMETER)


def _sentence(steps: list[str]) -> str:
    text = ", ".join(steps) or "none"
    return text[0].upper() + text[1:]


def _unseen(tokenizer: Tokenizer) -> str:
    if not tokenizer.has_entries:
        return "None is unseen: there is no stored vocabulary" if tokenizer.has_ids else "Not known"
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
    if not tokenizer.has_entries:
        return cut
    found = index(tokenizer)
    numbers = (found.meanings[row].strip() for row in np.flatnonzero(found.in_script(DIGITS)))
    longest = max((len(number) for number in numbers if number.isdigit()), default=0)
    rule = {0: "None known", 1: "One at a time"}.get(longest, f"Up to {longest} in a token")
    return f"{rule}: {cut}"
