"""What a token limit keeps of a text, and of one document in each language.

A cut falls between tokens, and never inside a character.

Counts are of the tokens as they stand in the whole text, with no start token or ellipsis.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.languages.corpus import Corpus
from tokviz.languages.premium import CANNOT_ENCODE, OK
from tokviz.languages.tags import Language
from tokviz.text import Ints, counted, listed
from tokviz.tokenization import LOSS_TO_REFUSE, Tokenization
from tokviz.unicode.graphemes import boundaries


class Keep(StrEnum):
    START = "start"
    END = "end"
    BOTH = "both"


@dataclass(frozen=True)
class Truncation:
    """A text with one span, `start` to `end`, cut out. `tokens` is how many tokens are left."""

    text: str = field(repr=False)
    start: int
    end: int
    tokens: int

    @property
    def fits(self) -> bool:
        return self.start == self.end

    @property
    def head(self) -> str:
        return self.text[: self.start]

    @property
    def removed(self) -> str:
        return self.text[self.start : self.end]

    @property
    def tail(self) -> str:
        return self.text[self.end :]

    @property
    def share(self) -> float:
        """How much of the text is kept, by code points: 0 to 1."""
        return 1.0 if self.fits else 1 - (self.end - self.start) / len(self.text)

    @property
    def cuts(self) -> list[int]:
        return [at for at in (self.start, self.end) if 0 < at < len(self.text)]

    @property
    def muted(self) -> list[tuple[int, int]]:
        return [] if self.fits else [(self.start, self.end)]


def truncate(result: Tokenization, limit: int, keep: Keep = Keep.START) -> Truncation:
    """Keep at most `limit` tokens. `Keep.BOTH` gives the start half of them, and the end all that is left.

    >>> import tokviz
    >>> cut = truncate(tokviz.load("byt5").encode("ab🦊cd"), 5)
    >>> cut.head, cut.tokens
    ('ab', 2)
    """
    return truncations(result, limit)[keep]


def truncations(result: Tokenization, limit: int) -> dict[Keep, Truncation]:
    """All the ways to meet a limit, for little more than the work of one."""
    if limit < 0:
        raise InputError(f"A token limit cannot be negative ({limit:,}). Give 0 or more.")
    text, count = result.text, result.count
    if count <= limit:
        return dict.fromkeys(Keep, Truncation(text, len(text), len(text), count))
    before, places = _clean_cuts(result)

    def cut(head_limit: int, with_tail: bool) -> Truncation:
        first = np.searchsorted(before, head_limit, side="right") - 1
        last = np.searchsorted(before, count - (limit - before[first])) if with_tail else -1
        kept = before[first] + count - before[last]
        return Truncation(text, int(places[first]), int(places[last]), int(kept))

    return {Keep.START: cut(limit, False), Keep.END: cut(0, True), Keep.BOTH: cut((limit + 1) // 2, True)}


def _clean_cuts(result: Tokenization) -> tuple[Ints, Ints]:
    """The places that divide neither a token nor a grapheme, and how many tokens stand before each."""
    edges, length = boundaries(result.text), len(result.text)
    places = edges[np.searchsorted(edges, np.maximum.accumulate(result.ends)[:-1])]
    clean = (places <= result.starts[1:]) & (places > 0) & (places < length)
    # An inserted word marker has no text, so it shares a place with the token that it belongs to.
    inner, first = np.unique(places[clean], return_index=True)
    before = np.flatnonzero(clean)[first] + 1
    return np.r_[0, before, result.count], np.r_[0, inner, length]


class Usage(NamedTuple):
    """A text's tokens with one model, and that model's context size if it is known."""

    model: str
    tokens: int
    context: int | None


def whether_it_fits(usages: Sequence[Usage]) -> str:
    """
    >>> whether_it_fits([Usage("A", 8, 8), Usage("B", 9, 8), Usage("C", 9, None)])
    'The text is too long for B. It fits the context of A. No context size is listed for C.'
    """
    over = [one.model for one in usages if one.context and one.tokens > one.context]
    within = [one.model for one in usages if one.context and one.tokens <= one.context]
    unknown = [one.model for one in usages if not one.context]
    sentences = [
        (f"The text is too long for {listed(over)}.", over),
        (f"{'It' if over else 'The text'} fits the context of {listed(within)}.", within),
        (f"No context size is listed for {listed(unknown)}.", unknown),
    ]
    return " ".join(sentence for sentence, models in sentences if models)


@dataclass(frozen=True)
class Fit:
    language: Language
    result: Tokenization
    cut: Truncation
    documents: float | None
    """The share of the document that fits; above 1, how many times over. None if it cannot be encoded."""


def fit(corpus: Corpus, tokenizer: Tokenizer, language: Language, limit: int) -> Fit:
    """Cut one translation at the limit.

    The share is of the content: each segment weighs what it does in English, however long its translation.
    """
    result = tokenizer.encode(corpus.text(language.code))
    cut = truncate(result, limit)
    if result.lost > LOSS_TO_REFUSE or not result.count:
        return Fit(language, result, cut, None)
    own, english = (
        np.array([len(segment) for segment in corpus.segments(one.code)])
        for one in (language, corpus.english or language)
    )
    present = own > 0
    places, content = (np.r_[0, np.cumsum(sizes[present] + 1)] for sizes in (own, english))
    whole = content[-1] / np.sum(english + 1)  # under 1 where the translation lacks a segment
    held = limit / result.count if cut.fits else np.interp(cut.start, places, content) / content[-1]
    return Fit(language, result, cut, float(held * whole))


def amount(documents: float) -> str:
    """
    >>> amount(0.004), amount(0.456), amount(0.9999), amount(2.34)
    ('<1%', '46%', '99%', '2.3×')
    """
    if 0 < documents < 0.01:
        return "<1%"
    return f"{min(documents, 0.99):.0%}" if documents < 1 else f"{documents:,.1f}×"


def ranked(fits: Sequence[Fit]) -> list[tuple[Fit, float]]:
    """The languages that can be encoded, with how much fits, most first."""
    return sorted(
        ((one, one.documents) for one in fits if one.documents is not None), key=lambda pair: -pair[1]
    )


def conclusion(fits: Sequence[Fit], document: str, tokenizer: str, limit: int) -> str:
    if not (ranking := ranked(fits)):
        return f"{tokenizer} cannot encode any of these languages."
    if not limit:
        return "A limit of 0 tokens holds nothing, in any language."
    first, last = next((pair for pair in ranking if pair[0].language.tag == "en"), ranking[0]), ranking[-1]
    if last is first:
        last = ranking[0]
    held = f"{amount(first[1])}{' of' * (first[1] < 1)} {document} in {first[0].language.name}"
    if last is not first:
        held += f", and {amount(last[1])} in {last[0].language.name}"
    return f"With {tokenizer}, a limit of {counted(limit, 'token')} holds {held}."


def record(one: Fit, limit: int) -> dict[str, Any]:
    return {
        "language": one.language.code,
        "name": one.language.name,
        "tokenizer": one.result.tokenizer,
        "limit": limit,
        "tokens": one.result.count,
        "fits": None if one.documents is None else round(one.documents, 4),
        "status": CANNOT_ENCODE if one.documents is None else OK,
        **one.result.identity,
    }
