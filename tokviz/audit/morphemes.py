"""Whether a tokenizer's boundaries fall where a word's morphemes meet.

A word is encoded after a space, as in running text. Only boundaries inside it count, pooled over all words.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, islice, pairwise
from typing import Any, NamedTuple

import unicodedata2

from tokviz.engines import Tokenizer
from tokviz.errors import InputError, LimitError
from tokviz.files import Choices, Source, open_table, read_lines
from tokviz.files.sources import WORKBOOKS, path_of, suffix_of
from tokviz.paths import asset
from tokviz.text import counted, listed
from tokviz.tokenization import LOSS_TO_WARN, Tokenization

MAX_WORDS = 200_000
LONGEST_WORD = 200

_BATCH = 2_000
_QUOTED = re.compile(r'\A"(.+)"\Z')
_GAP = re.compile(r"[,;] *| +")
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
    left_out: Sequence[int] = field(default=(), repr=False)
    """The lines whose segments do not join to their word."""

    @property
    def description(self) -> str:
        words = f"{self.title}: {counted(len(self.words), 'word')}"
        if not self.left_out:
            return words
        return (
            f"{words}; {counted(len(self.left_out), 'row')} left out, whose segments do not join to the word "
            f"letter for letter, as on line {self.left_out[0]:,}"
        )


@cache
def sample() -> Gold:
    return Gold("A model-written English sample", read_gold(asset("audit", "morphemes.txt")).words)


def read_gold(source: Source, encoding: str = "utf-8") -> Gold:
    r"""
    >>> from tokviz.files import Upload
    >>> gold = read_gold(Upload("gold.tsv", b"cats\tcat @@s\t100\nran\trun @@ed\t100\nun|kind\n"))
    >>> gold.words, gold.left_out
    ([Word(text='cats', boundaries=(3,)), Word(text='unkind', boundaries=(2,))], [2])
    """
    name, words, left_out = path_of(source), list[Word](), list[int]()
    rows = list(islice(_rows(source, encoding), MAX_WORDS + 1))
    if len(rows) > MAX_WORDS:
        raise LimitError(f"{name} has over {MAX_WORDS:,} words, which is the limit. Use a part of it.")
    has_columns = 2 * sum(len(cells) > 1 for _, cells in rows) > len(rows)
    for number, cells in rows:
        try:
            word, segments = _divided([unicodedata2.normalize("NFC", cell) for cell in cells])
        except ValueError as error:
            raise InputError(
                f"{name} is not a list of morphemes: line {number:,} {error}. {_FORMATS}"
            ) from error
        is_title = has_columns and len(cells) == len(segments) == 1
        if word and "".join(segments) == word and not is_title:
            words.append(Word(word, _inner(accumulate(map(len, segments)), word)))
        else:
            left_out.append(number)
    if not any(word.boundaries for word in words):
        cause = (
            "no word in it is divided into segments that join to it" if words or left_out else "it is empty"
        )
        raise InputError(f"{name} is not a list of morphemes: {cause}. {_FORMATS}")
    return Gold(name, words, left_out)


def _rows(source: Source, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """The filled cells of each row, less comments. Outside a spreadsheet, a comma may be part of a word."""
    rows: Iterable[tuple[int, Sequence[str]]]
    is_table = suffix_of(source) in ("csv", *WORKBOOKS)
    if is_table and (table := open_table(source, Choices(encoding, header_row=0))).chosen.separator != "|":
        rows = table.select(range(len(table.columns)))
    else:
        rows = enumerate((line.split("\t") for line in read_lines(source, encoding)), start=1)
    for number, row in rows:
        cells = [_QUOTED.sub(r"\1", cell) for cell in map(str.strip, row) if cell]
        if cells[1:] or (cells and not cells[0].startswith("#")):
            yield number, cells


def _divided(cells: list[str]) -> tuple[str, list[str]]:
    """A row's word, and its segments."""
    if max(map(len, cells[:2])) > LONGEST_WORD:
        raise ValueError(f"has more than {LONGEST_WORD} characters where a word should be")
    if cells[1:] and "|" not in cells[0]:
        return cells[0], _segments(cells[1])
    segments = _segments(cells[0])
    first, *rest = _GAP.split(cells[0], maxsplit=1)
    if segments[1:] and rest and "".join(_segments(rest[0])) == first:  # a space or a comma for the tab
        return first, _segments(rest[0])
    if "@@" in cells[0] or (segments[1:] and any(mark in cells[0] for mark in ',;"(')):
        raise ValueError("holds more than a word, with no tab after the word")
    return "".join(segments), segments


def _segments(divided: str) -> list[str]:
    return [part.strip() for part in divided.replace(" @@", "|").split("|")]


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
            "left_out": len(gold.left_out),
            **one.tokenizer.identity,
        }
        for name, one in scores.items()
    ]


def verdict(scores: Mapping[str, Score]) -> str:
    """By the names that the sentence is to use."""
    whole = {name: one for name, one in scores.items() if one.lost <= LOSS_TO_WARN} or scores
    top = max(round(one.f1, 2) for one in whole.values())
    name, *tied = names = [name for name, one in whole.items() if round(one.f1, 2) == top]
    if tied:
        return f"{listed(names)} follow the morphemes equally well, with an F1 of {top:.2f}."
    best = whole[name]
    return (
        f"{name} follows the morphemes{' best,' * (len(whole) > 1)} with an F1 of {top:.2f}: "
        f"it finds {best.recall:.0%} of their boundaries, and {best.precision:.0%} of its own are right."
    )
