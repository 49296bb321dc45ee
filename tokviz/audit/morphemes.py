"""Whether a tokenizer's boundaries fall where a word's morphemes meet.

A word is encoded after a space, as in running text. Only boundaries inside it count, pooled over all words.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import unicodedata2

from tokviz.engines import Tokenizer
from tokviz.errors import InputError, LimitError
from tokviz.files import Source, read_lines
from tokviz.files.sources import path_of
from tokviz.paths import asset
from tokviz.text import counted
from tokviz.tokenization import LOSS_TO_WARN, Tokenization

MAX_WORDS = 200_000
LONGEST_WORD = 200

_BATCH = 2_000
_FORMATS = (
    "Give a word on each line, as un|kind|ness, or as SIGMORPHON does: "
    "unkindness, a tab, and un @@kind @@ness."
)


class Word(NamedTuple):
    text: str
    boundaries: tuple[int, ...]
    """Between its morphemes."""

    def parts(self, boundaries: Sequence[int]) -> list[str]:
        return [self.text[start:end] for start, end in pairwise([0, *boundaries, len(self.text)])]


@dataclass(frozen=True, eq=False)
class Gold:
    title: str
    words: list[Word] = field(repr=False)
    left_out: int = 0
    """The rows whose segments do not join to their word."""

    @property
    def description(self) -> str:
        unjoined = f"; {counted(self.left_out, 'row')} left out, whose segments do not join to the word"
        return f"{self.title}: {counted(len(self.words), 'word')}{unjoined * bool(self.left_out)}"


@cache
def sample() -> Gold:
    return Gold("A model-written English sample", read_gold(asset("audit", "morphemes.txt")).words)


def read_gold(source: Source, encoding: str = "utf-8") -> Gold:
    r"""
    >>> from tokviz.files import Upload
    >>> gold = read_gold(Upload("gold.tsv", b"cats\tcat @@s\t100\nran\trun @@ed\t100\nun|kind\n"))
    >>> gold.words, gold.left_out
    ([Word(text='cats', boundaries=(3,)), Word(text='unkind', boundaries=(2,))], 1)
    """
    name, words, left_out = path_of(source), list[Word](), 0
    for number, line in enumerate(read_lines(source, encoding), start=1):
        if not line.strip() or line.startswith("# "):
            continue
        try:
            word, segments = _row(unicodedata2.normalize("NFC", line))
        except ValueError as error:
            raise InputError(
                f"{name} is not a list of morphemes: line {number:,} {error}. {_FORMATS}"
            ) from error
        if word and "".join(segments) == word:
            words.append(Word(word, _inner(accumulate(map(len, segments)), word)))
        else:
            left_out += 1
        if len(words) + left_out > MAX_WORDS:
            raise LimitError(
                f"{name} has more than {MAX_WORDS:,} words, which is the limit. Use a part of it."
            )
    if not any(word.boundaries for word in words):
        cause = (
            "no word in it is divided into segments that join to it" if words or left_out else "it is empty"
        )
        raise InputError(f"{name} is not a list of morphemes: {cause}. {_FORMATS}")
    return Gold(name, words, left_out)


def _row(line: str) -> tuple[str, list[str]]:
    word, *others = cells = [cell.strip() for cell in line.strip().split("\t")]
    if max(map(len, cells[:2])) > LONGEST_WORD:
        raise ValueError(f"has more than {LONGEST_WORD} characters where a word should be")
    divided = word if "|" in word or not others else others[0]
    if "@@" in word or ("|" in divided and not others and any(mark in divided for mark in ',;"')):
        raise ValueError("has no tab between the word and its segments")
    segments = [part.strip() for part in divided.replace(" @@", "|").split("|")]
    return "".join(segments) if divided is word else word, segments


def _inner(places: Iterable[int], word: str) -> tuple[int, ...]:
    return tuple(sorted({place for place in places if 0 < place < len(word)}))


class Attempt(NamedTuple):
    """One word under one tokenizer."""

    word: Word
    boundaries: tuple[int, ...]
    tokens: int

    @property
    def right(self) -> int:
        return len(set(self.boundaries).intersection(self.word.boundaries))

    @property
    def wrong(self) -> int:
        """Boundaries that are false, and those that are missed."""
        return len(self.boundaries) + len(self.word.boundaries) - 2 * self.right


@dataclass(frozen=True, eq=False)
class Score:
    tokenizer: Tokenizer
    attempts: list[Attempt] = field(repr=False)
    right: int
    found: int
    wanted: int
    lost: float
    """The share of the words' characters that are unknown or dropped."""

    @property
    def precision(self) -> float:
        return self.right / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return self.right / self.wanted

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.wanted)

    @property
    def tokens_per_word(self) -> float:
        return sum(attempt.tokens for attempt in self.attempts) / len(self.attempts)

    def best(self, count: int) -> list[Attempt]:
        """Those with the most boundaries right, less those wrong."""
        good = dict.fromkeys(one for one in self.attempts if one.right > one.wrong)
        return sorted(good, key=lambda one: (bool(one.wrong), one.wrong - one.right))[:count]

    def worst(self, count: int) -> list[Attempt]:
        poor = dict.fromkeys(one for one in self.attempts if one.wrong > one.right)
        return sorted(poor, key=lambda one: one.right - one.wrong)[:count]


def score(tokenizer: Tokenizer, gold: Gold) -> Score:
    """
    >>> import tokviz
    >>> found = score(tokviz.load("chars"), Gold("one word", [Word("cats", (3,))]))
    >>> round(found.precision, 2), found.recall, found.f1
    (0.33, 1.0, 0.5)
    """
    attempts, lost = [], 0
    for word, result, tokens in _encoded(tokenizer, gold.words):
        between = result.starts[1:][result.starts[1:] >= result.ends[:-1]] - 1  # not inside a character
        attempts.append(Attempt(word, _inner(between.tolist(), word.text), tokens))
        lost += result.lost_characters
    return Score(
        tokenizer,
        attempts,
        sum(one.right for one in attempts),
        sum(len(one.boundaries) for one in attempts),
        sum(len(word.boundaries) for word in gold.words),
        lost / sum(len(word.text) for word in gold.words),
    )


def _encoded(tokenizer: Tokenizer, words: Sequence[Word]) -> Iterator[tuple[Word, Tokenization, int]]:
    """With the tokens that each adds to a text. At a text's start, some spend one more on the space."""
    lead = len(tokenizer.ids("a"))
    for first in range(0, len(words), _BATCH):
        batch = words[first : first + _BATCH]
        counts = [
            max(len(ids) - lead, 1) for ids in tokenizer.batch_ids([f"a {word.text}" for word in batch])
        ]
        yield from zip(
            batch, tokenizer.batch_encode([f" {word.text}" for word in batch]), counts, strict=True
        )


def records(gold: Gold, scores: Mapping[str, Score]) -> list[dict[str, Any]]:
    return [
        {
            "tokenizer": name,
            "words": len(gold.words),
            **{
                key: round(getattr(one, key), 6)
                for key in ("precision", "recall", "f1", "tokens_per_word", "lost")
            },
            "left_out": gold.left_out,
            **one.tokenizer.identity,
        }
        for name, one in scores.items()
    ]


def verdict(scores: Mapping[str, Score]) -> str:
    """By the names that the sentence is to use."""
    whole = {name: one for name, one in scores.items() if one.lost <= LOSS_TO_WARN} or scores
    name = max(whole, key=lambda name: whole[name].f1)
    best, most = whole[name], " follows the morphemes best, and" * (len(whole) > 1)
    return (
        f"{name}{most} finds {best.recall:.0%} of the boundaries between morphemes; "
        f"{best.precision:.0%} of its own are such a boundary (F1 {best.f1:.2f})."
    )
