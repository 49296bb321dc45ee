"""Why a text takes as many tokens as it does, and what each finding costs.

Each token has one cause, so the causes sum to the count.

A fix's saving is counted over the finding and the word on either side, so the savings of neighbours need not
add up.
"""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokviz.engines import Tokenizer
from tokviz.text import counted, covered, listed
from tokviz.tokenization import Tokenization
from tokviz.unicode.escapes import escapes
from tokviz.unicode.findings import Finding, Oddity
from tokviz.unicode.scan import Scan, pattern

Labels = NDArray[np.uint8]


class TokenCause(StrEnum):
    """A token that covers several of these is put down to the last."""

    WHITESPACE = "whitespace"
    PUNCTUATION = "punctuation"
    DIGITS = "digits"
    WORDS = "words"
    PARTS = "parts of a character"
    IDENTIFIERS = "identifiers and hashes"
    ESCAPES = "escapes"
    EMOJI = "emoji"
    MOJIBAKE = "mojibake"
    HIDDEN = "hidden characters"


CAUSES = tuple(TokenCause)
_RANK = {cause: rank for rank, cause in enumerate(CAUSES)}
_ORDINARY = (TokenCause.WHITESPACE, TokenCause.PUNCTUATION, TokenCause.DIGITS, TokenCause.WORDS)
_MOST_NAMED = 3
_CONTEXT = 48  # characters on each side of a finding, in which its neighbouring words are looked for

_CHARACTERS = {
    TokenCause.DIGITS: pattern(r"\p{N}"),
    TokenCause.WORDS: pattern(r"[\p{L}\p{M}\u200c\u200d]"),
    TokenCause.HIDDEN: pattern(r"[[\p{Cc}\p{Default_Ignorable_Code_Point}]--[\u200c\u200d]]"),
    TokenCause.WHITESPACE: pattern(r"[\p{Z}\t\r\n]"),
}
_HIDDEN_KINDS = (Oddity.INVISIBLE, Oddity.TERMINAL_CODE, Oddity.HIDDEN_TEXT)
_PICTURE = (
    r"(?:[\p{Emoji_Presentation}\p{RI}]++|[#*0-9]\ufe0f?\u20e3"
    r"|\p{Extended_Pictographic}(?:(?<![©®™‼⁉\p{Block=Arrows}])|(?=\ufe0f)))"
)
_EMOJI = pattern(
    rf"{_PICTURE}(?:\u200d\p{{Extended_Pictographic}}|[\ufe0f\p{{Emoji_Modifier}}\U000e0020-\U000e007f])*+"
)
_IN_EMOJI = pattern(r"[\p{Extended_Pictographic}\p{RI}\p{Emoji_Modifier}\u20e3]")
_IDENTIFIER = re.compile(
    r"(?a)\b(?:"
    r"https?://[\w/.:?=&%#~+@-]++"
    r"|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
    r"|0x[0-9a-fA-F]++"
    # snake_case, camelCase, PascalCaseOfThree, and letters that alternate with digits, as in a hash or key.
    r"|(?=_*+[^\W_]++_++[^\W_]|[a-z]{2,}+[A-Z]|(?:[A-Z][a-z]++){3}"
    r"|(?=\w{7})\d*+[A-Za-z]++\d++[A-Za-z])\w++(?:[+/]\w{8,}+)*+(?:==?(?!\S))?"
    r")"
)


class CostlySpan(NamedTuple):
    start: int
    end: int
    tokens: int
    cause: TokenCause
    """That of most of its tokens."""


class Breakdown(NamedTuple):
    counts: dict[TokenCause, int]
    """Every cause, the commonest first."""
    costliest: list[CostlySpan]


def character_causes(text: str, findings: Sequence[Finding]) -> Labels:
    """What each character is part of, as an index into `CAUSES`. It is the same for every tokenizer."""
    scan = Scan(text)
    labels = np.full(len(text), _RANK[TokenCause.PUNCTUATION], dtype=np.uint8)
    for cause, characters in _CHARACTERS.items():
        labels[scan.mask(characters)] = _RANK[cause]
    spans = {
        TokenCause.IDENTIFIERS: (match.span() for match in _IDENTIFIER.finditer(text)),
        TokenCause.ESCAPES: ((escape.start, escape.end) for escape in escapes(text)),
        TokenCause.EMOJI: (match.span() for match in _EMOJI.finditer(text if scan.has(_IN_EMOJI) else "")),
        TokenCause.MOJIBAKE: (found[1:3] for found in findings if found.kind is Oddity.MOJIBAKE),
        TokenCause.HIDDEN: ((found.start, found.end) for found in findings if found.kind in _HIDDEN_KINDS),
    }
    for cause, stretches in spans.items():
        for start, end in stretches:
            labels[start:end] = _RANK[cause]
    return labels


def token_causes(result: Tokenization, labels: Labels) -> Labels:
    """A token with no source text, such as an inserted word marker, counts as whitespace."""
    if not result.count:
        return labels[:0]
    # A token that only spans a character which its tokenizer drops owes nothing to it.
    dropped = covered(result.dropped[:, 0], result.dropped[:, 1], len(labels))
    labels = np.where(dropped & (labels == _RANK[TokenCause.HIDDEN]), np.uint8(0), labels)
    edges = np.column_stack([result.starts, result.ends]).ravel()
    ranks: Labels = np.maximum.reduceat(np.append(labels, np.uint8(0)), edges)[::2]
    filled = np.flatnonzero(result.ends > result.starts)
    ranks[result.ends == result.starts] = _RANK[TokenCause.WHITESPACE]
    if not result.has_ids:  # a mark with no bytes, such as Claude's for a capital, belongs to its word
        empty = np.flatnonzero(result.ends == result.starts)
        marks = [at for at in empty.tolist() if not result.vocabulary.token_bytes(int(result.ids[at]))]
        ranks[marks] = _RANK[TokenCause.WORDS]
    overlap = result.ends[filled[:-1]] > result.starts[filled[1:]]
    for partial in (filled[:-1][overlap], filled[1:][overlap]):
        ranks[partial] = np.maximum(ranks[partial], _RANK[TokenCause.PARTS])
    return ranks


def breakdown(result: Tokenization, labels: Labels, most: int = 5) -> Breakdown:
    ranks = token_causes(result, labels)
    counts = zip(CAUSES, np.bincount(ranks, minlength=len(CAUSES)).tolist(), strict=True)
    return Breakdown(dict(sorted(counts, key=lambda item: -item[1])), _costliest(result, labels, ranks, most))


def _costliest(result: Tokenization, labels: Labels, ranks: Labels, most: int) -> list[CostlySpan]:
    """Runs of one kind of character, such as a word, by the tokens that end in them. No text twice."""
    edges = np.concatenate([[0], np.flatnonzero(np.diff(labels)) + 1, [len(labels)]])
    filled = result.ends > result.starts
    owners = np.searchsorted(edges, result.ends[filled]) - 1
    costs, ranks = np.bincount(owners), ranks[filled]
    spans: dict[str, CostlySpan] = {}
    for run in np.argsort(-costs, kind="stable").tolist():
        if len(spans) == most or costs[run] < 2:
            break
        start, end = edges[run : run + 2].tolist()
        if (text := result.text[start:end]) not in spans:
            spans[text] = CostlySpan(
                start, end, int(costs[run]), CAUSES[np.bincount(ranks[owners == run]).argmax()]
            )
    return list(spans.values())


def explanation(name: str, counts: dict[TokenCause, int]) -> str:
    """Where there are many causes, the unusual ones are named and the others are put together.

    >>> explanation("gpt2", {TokenCause.EMOJI: 6, TokenCause.WORDS: 2, TokenCause.DIGITS: 0})
    'gpt2 needs 8 tokens: 6 for emoji and 2 for words.'
    """
    total, present = sum(counts.values()), [item for item in counts.items() if item[1]]
    opening = f"{name} needs {counted(total, 'token')}"
    if len(present) < 2:
        return opening + "".join(f", {'all ' * (total > 1)}for {cause}" for cause, _ in present) + "."
    ordinary = [count for cause, count in present if cause in _ORDINARY]
    parts = [f"{count:,} for {cause}" for cause, count in present]
    if len(present) > _MOST_NAMED and 1 < len(ordinary) < len(present):
        parts = [f"{count:,} for {cause}" for cause, count in present if cause not in _ORDINARY]
        parts.append(f"{sum(ordinary):,} for ordinary text")
    return f"{opening}: {listed(parts)}."


class FindingCost(NamedTuple):
    tokens: int
    """How many tokens hold any of it."""
    saved: int | None
    """How many fewer the words around it take once it is fixed; None if it has no fix."""

    def __str__(self) -> str:
        if not self.saved:
            return counted(self.tokens, "token")
        effect = "saves" if self.saved > 0 else "adds"
        return f"{counted(self.tokens, 'token')}, fixing {effect} {abs(self.saved):,}"


def finding_costs(
    findings: Sequence[Finding], tokenizer: Tokenizer, result: Tokenization
) -> list[FindingCost]:
    spans = np.array([(found.start, found.end) for found in findings], dtype=np.int32).reshape(-1, 2)
    versions = [_versions(result.text, found) for found in findings]
    texts = list({text for pair in versions for text in pair})
    counts = dict(zip(texts, map(len, tokenizer.batch_ids(texts)), strict=True))
    return [
        FindingCost(tokens, counts[pair[0]] - counts[pair[1]] if pair else None)
        for tokens, pair in zip(result.count_over(spans).tolist(), versions, strict=True)
    ]


def _versions(text: str, found: Finding) -> tuple[str, ...]:
    """The finding between its neighbouring words, as it is and fixed: an odd character also splits those."""
    if found.fix is None:
        return ()
    # Read backwards, the word before is found in one step.
    before = _word(text[max(found.start - _CONTEXT, 0) : found.start][::-1], r"\s?")[::-1]
    after = _word(text[found.end : found.end + _CONTEXT])
    return before + text[found.start : found.end] + after, before + found.fix + after


def _word(text: str, tail: str = "") -> str:
    return "".join(re.findall(rf"\A\s*\S*{tail}", text))
