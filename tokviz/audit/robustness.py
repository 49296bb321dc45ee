"""How far counts and cuts move when the same words are typed a little differently."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import regex
import unicodedata2

from tokviz.engines import Tokenizer
from tokviz.tokenization import Tokenization

_RATE = 0.1
# Where a typo can go: not `tokviz.words`, whose digits and apostrophes nobody would swap.
_LETTER_RUN = regex.compile(r"\p{L}[\p{L}\p{M}]{2,}")
_CYRILLIC_TWIN = dict(zip("aceijopsxyABCEHKMOPTX", "асеіјорѕхуАВСЕНКМОРТХ", strict=True))

Spelling = list[str]
"""What each character of a text has become, which is how a cut is traced from one text to the other."""


def _typos(text: str, chance: random.Random) -> Spelling:
    spelling = list(text)
    for letters in _LETTER_RUN.finditer(text):
        if chance.random() < _RATE:
            at = chance.randrange(letters.start(), letters.end() - 1)
            first, second = text[at], text[at + 1]
            spelling[at : at + 2] = chance.choice([(second, first), (first, ""), (first * 2, second)])
    return spelling


def _look_alikes(text: str, chance: random.Random) -> Spelling:
    return [_CYRILLIC_TWIN[c] if c in _CYRILLIC_TWIN and chance.random() < _RATE else c for c in text]


def _each(change: Callable[[str], str]) -> Callable[[str, random.Random], Spelling]:
    return lambda text, chance: list(map(change, text))


class Noise(NamedTuple):
    label: str
    meaning: str
    spell: Callable[[str, random.Random], Spelling]


NOISES = {
    "typos": Noise("Typos", "One word in ten has a letter swapped, dropped or doubled.", _typos),
    "upper_case": Noise("Upper case", "Every letter is a capital.", _each(str.upper)),
    "lower_case": Noise("Lower case", "No letter is a capital.", _each(str.lower)),
    "decomposed": Noise(
        "Decomposed accents",
        "Each accented letter is a letter and a mark (NFD).",
        _each(partial(unicodedata2.normalize, "NFD")),
    ),
    "look_alikes": Noise(
        "Look-alike letters", "One in ten Latin letters that have a Cyrillic twin becomes it.", _look_alikes
    ),
}


class Effect(NamedTuple):
    """Over the rows that a kind of noise changes. Both shares are `None` if it changes none."""

    rows: int
    tokens_change: float | None
    cuts_changed: float | None
    """Of the cuts that either text has, the share that the other lacks."""


def noisy(texts: Sequence[str], kind: str, seed: int) -> list[Spelling]:
    chance = random.Random(seed)
    return [NOISES[kind].spell(text, chance) for text in texts]


def robustness(texts: Sequence[str], tokenizer: Tokenizer, seed: int = 0) -> dict[str, Effect]:
    """By kind of noise. One seed gives every tokenizer the same noisy texts."""
    clean = [tokenizer.encode(text) for text in texts]
    effects = {}
    for kind in NOISES:
        rows = before = after = moved = either = 0
        for result, spelling in zip(clean, noisy(texts, kind, seed), strict=True):
            if (text := "".join(spelling)) != result.text:
                changed = tokenizer.encode(text)
                lone, shared = compare_cuts(result, changed, spelling)
                rows, before, after = rows + 1, before + result.count, after + changed.count
                moved, either = moved + lone, either + lone + shared
        change = after / before - 1 if before else None
        effects[kind] = Effect(rows, change, moved / max(either, 1) if rows else None)
    return effects


def compare_cuts(clean: Tokenization, changed: Tokenization, spelling: Spelling) -> tuple[int, int]:
    """How many cuts only one of the two has, and how many both have."""
    places = list(accumulate(map(len, spelling), initial=0))
    ends = {0, len(changed.text)}
    expected = {places[start] for start in clean.starts.tolist()} - ends
    found = set(changed.starts.tolist()) - ends
    return len(expected ^ found), len(expected & found)
