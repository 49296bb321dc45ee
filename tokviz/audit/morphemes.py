"""Whether a tokenizer's boundaries fall where a word's morphemes meet.

A word is encoded after a space, as in running text. Only boundaries inside it count, pooled over all words.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tokviz.audit.morpheme_lists import Gold, Word, inner
from tokviz.engines import Tokenizer
from tokviz.text import listed
from tokviz.tokenization import LOSS_TO_WARN, Tokenization

_BATCH = 2_000
_FIGURES = ("precision", "recall", "f1", "tokens_per_word", "lost")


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
        """The faultless first, and of those the ones with most morphemes."""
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
        attempts.append(Attempt(word, inner(between.tolist(), word.text), tokens))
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
        in_text = tokenizer.batch_ids([f"a {word.text}" for word in batch])
        results = tokenizer.batch_encode([f" {word.text}" for word in batch])
        yield from zip(batch, results, (max(len(ids) - lead, 1) for ids in in_text), strict=True)


def records(gold: Gold, scores: Mapping[str, Score]) -> list[dict[str, Any]]:
    return [
        {
            "tokenizer": name,
            "words": len(gold.words),
            **{figure: round(getattr(one, figure), 6) for figure in _FIGURES},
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
