"""Changes to a text: making them, and working them out from two versions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice

import regex

from tokviz.text import code_points, shared_start, well_formed
from tokviz.tokenization import Change
from tokviz.unicode.graphemes import graphemes

Splitter = Callable[[str], list[str]]

_LINE = regex.compile(r"[^\n]*+\n|[^\n]++")
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}]|[^\W\p{Han}\p{Hiragana}]++|\s++|\X")
_MOST_PAIRS = 200_000_000
"""Aligning two lists takes one bit for each pair of their items."""
_ANCHOR = 16


def replaced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """The text with some spans replaced. They must be in order and must not overlap."""
    parts, done = [], 0
    for start, end, replacement in edits:
        parts += [text[done:start], replacement]
        done = end
    return "".join([*parts, text[done:]])


def carried_over(source: str, edited: str, caret: int = 0) -> str:
    r"""`source` was shown with U+FFFD for each bad byte, and edited. Put back those outside the edit.

    `caret` is where the edit ends in `edited`, which says which of two neighbours was deleted.

    >>> carried_over("a\udce9\udcff", "a\ufffd", 1), carried_over("a\udce9\udcff", "a\ufffd", 2)
    ('a\udcff', 'a\udce9')
    """
    shown, bad = well_formed(source)
    if not bad:
        return edited
    old, new = code_points(shown), code_points(edited)
    tail = shared_start(old[::-1], new[caret:][::-1])
    head = shared_start(old[: len(old) - tail], new[: len(new) - tail])
    return source[:head] + edited[head : len(edited) - tail] + source[len(source) - tail :]


def differences(before: str, after: str, most: int) -> list[Change]:
    """The first `most` changes that turn one text into another, each a whole number of graphemes.

    >>> differences("cafe\\u0301 au lait", "café au lit", 10)
    [Change(start=3, end=5, replacement='é'), Change(start=10, end=11, replacement='')]
    """
    return list(islice(_changes(before, after, 0, [_LINE.findall, graphemes]), most))


def word_differences(before: str, after: str) -> Iterator[Change]:
    """The same in whole words, as a reader compares two drafts.

    >>> list(word_differences("a cat sat", "a cart sat"))
    [Change(start=2, end=5, replacement='cart')]
    """
    return _changes(before, after, 0, [_LINE.findall, _WORD.findall])


def _changes(before: str, after: str, start: int, splitters: Sequence[Splitter]) -> Iterator[Change]:
    """Aligning takes quadratic time, so lines are aligned first, and then the parts of those that differ."""
    if not (splitters and before and after):
        yield from [Change(start, start + len(before), after)] * (before != after)
        return
    for ours, theirs in _aligned(splitters[0](before), splitters[0](after)):
        if ours != theirs:
            yield from _changes(ours, theirs, start, splitters[1:])
        start += len(ours)


def _aligned(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Stretches that agree, in turns with those that differ. Long lists go a half at a time."""
    from rapidfuzz.distance import Indel

    if len(old) * len(new) > _MOST_PAIRS:
        left = len(old) // 2
        anchor, middle = old[left : left + _ANCHOR], len(new) // 2
        places = (at for at, unit in enumerate(new) if unit == anchor[0] and new[at : at + _ANCHOR] == anchor)
        right = min(places, key=lambda at: abs(at - middle), default=middle)
        yield from _aligned(old[:left], new[:right])
        yield from _aligned(old[left:], new[right:])
        return
    for _, run in groupby(Indel.opcodes(old, new), lambda step: step.tag == "equal"):
        steps = list(run)
        first, last = steps[0], steps[-1]
        yield "".join(old[first.src_start : last.src_end]), "".join(new[first.dest_start : last.dest_end])
