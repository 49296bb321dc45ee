"""Lists of words with their morphemes, in SIGMORPHON's format or as `un|kind|ness`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import unicodedata2

from tokviz.errors import InputError, LimitError
from tokviz.files import Choices, Source, open_table, read_lines
from tokviz.files.sources import WORKBOOKS, path_of, suffix_of
from tokviz.paths import asset
from tokviz.text import counted

MAX_WORDS = 200_000
LONGEST_WORD = 200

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
            words.append(Word(word, inner(accumulate(map(len, segments)), word)))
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


def inner(places: Iterable[int], word: str) -> tuple[int, ...]:
    """The boundaries that lie inside a word."""
    return tuple(sorted({place for place in places if 0 < place < len(word)}))
