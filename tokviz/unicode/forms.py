"""The four normal forms, on current Unicode data, and what they and tokenizers' normalizers do to a text."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np
import regex
import unicodedata2

from tokviz.engines import Tokenizer
from tokviz.engines.round_trip import decoded_text
from tokviz.text import code_points, covered, is_space, listed
from tokviz.tokenization import Change, Tokenization
from tokviz.unicode.graphemes import graphemes
from tokviz.unicode.scan import pattern

FORMS = ("NFC", "NFD", "NFKC", "NFKD")

# The half-width voicing marks are letters that decompose into marks.
_LONG_RUN_OF_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{32,}")
_MAY_HOLD_LONG_RUN = re.compile(r"[^\x00-\u02ff][^\x00-\u02ff]{31}")  # far quicker to look for
# Nothing combines with what stands before an ASCII character, so with that one, each normalizes by itself.
_STRETCH = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")
_MARKS = pattern(r"\p{M}")
_WIDE_OR_NARROW = pattern(r"[\p{Decomposition_Type=Wide}\p{Decomposition_Type=Narrow}]")


def normalize(form: str, text: str) -> str:
    """The text in one of `FORMS`, in time that grows only with its length.

    >>> normalize("NFKC", "ﬁancé²")
    'fiancé2'
    """
    if text.isascii():
        return text
    if _MAY_HOLD_LONG_RUN.search(text):
        text = _LONG_RUN_OF_MARKS.sub(lambda run: _in_canonical_order(form, run[0]), text)
    normalized: str = unicodedata2.normalize(form, text)
    return normalized


def changes(form: str, text: str) -> Iterator[Change]:
    """The parts that a form rewrites: single graphemes, unless neighbours act on each other.

    >>> list(changes("NFKC", "a ﬁn"))
    [Change(start=2, end=3, replacement='fi')]
    """
    if normalize(form, text) == text:
        return
    known: dict[str, str] = {}
    for match in _STRETCH.finditer(text):
        start = max(match.start() - 1, 0)
        stretch = text[start : match.end()]
        if (whole := normalize(form, stretch)) == stretch:
            continue
        parts = graphemes(stretch)
        known |= {part: normalize(form, part) for part in parts if part not in known}
        if "".join(map(known.__getitem__, parts)) != whole:
            parts, known[stretch] = [stretch], whole
        for part in parts:
            if known[part] != part:
                yield Change(start, start + len(part), known[part])
            start += len(part)


def _in_canonical_order(form: str, marks: str) -> str:
    """The library orders marks by insertion sort, which takes minutes on a long run that is out of order."""
    decomposition = form.replace("C", "D")
    parts = marks.translate({ord(mark): unicodedata2.normalize(decomposition, mark) for mark in set(marks)})
    stretches = groupby(parts, key=lambda mark: unicodedata2.combining(mark) > 0)
    return "".join("".join(sorted(stretch, key=unicodedata2.combining)) for _, stretch in stretches)


def effects_of(before: str, after: str) -> list[str]:
    """
    >>> effects_of("É", "e")
    ['folds case', 'strips accents']
    """
    if before.isspace() and not after.strip():
        return ["changes whitespace"]
    if not after.strip():
        removal = "strips accents" if _MARKS.match(before) else "removes characters"
        return ["turns characters into spaces" if after else removal]
    old, new = normalize("NFKD", before), normalize("NFKD", after)
    effects = {
        "folds case": before != before.lower() and after == after.lower(),
        "strips accents": len(_MARKS.findall(new)) < len(_MARKS.findall(old)),
        "folds width": bool(_WIDE_OR_NARROW.search(before)) and not _WIDE_OR_NARROW.search(after),
    }
    if found := [effect for effect, holds in effects.items() if holds]:
        return found
    if normalize("NFD", before) == normalize("NFD", after):
        return ["decomposes characters" if len(after) > len(before) else "composes characters"]
    return ["expands compatibility characters" if old == new else "replaces characters"]


class FormCount(NamedTuple):
    tokens: int
    same_ids: bool
    """Whether the model gets just what it gets for the original."""

    def __str__(self) -> str:
        return f"{self.tokens:,}, {'same' if self.same_ids else 'other'} tokens"


class OwnNormalizer(NamedTuple):
    effects: dict[str, int]
    """What it does, such as `folds case`, and in how many places."""
    decoded: str | None
    """What the IDs decode to; None for a tokenizer with no vocabulary."""
    round_trip: bool | None

    @property
    def summary(self) -> str:
        return (
            listed([f"{effect} ({count:,})" for effect, count in self.effects.items()]) or "changes nothing"
        )


def all_forms(text: str) -> dict[str, str]:
    return {form: normalize(form, text) for form in FORMS}


def form_counts(tokenizer: Tokenizer, result: Tokenization, forms: Mapping[str, str]) -> dict[str, FormCount]:
    counts = {result.text: FormCount(result.count, True)}
    for text in set(forms.values()) - set(counts):
        if tokenizer.has_vocabulary:
            ids = tokenizer.ids(text)
            counts[text] = FormCount(len(ids), np.array_equal(ids, result.ids))
        else:  # its numbers say nothing about another text
            pieces = tokenizer.encode(text).pieces
            counts[text] = FormCount(len(pieces), pieces == result.pieces)
    return {form: counts[text] for form, text in forms.items()}


def own_normalizer(tokenizer: Tokenizer, result: Tokenization) -> OwnNormalizer:
    text = result.text
    effects: Counter[str] = Counter()
    for (before, after), count in Counter(
        (text[start:end], new) for start, end, new in result.changed
    ).items():
        effects.update(dict.fromkeys(effects_of(before, after), count))
    dropped = covered(result.dropped[:, 0], result.dropped[:, 1], len(text))
    effects["drops whitespace"] = int(np.count_nonzero(dropped & is_space(code_points(text))))
    decoded = decoded_text(tokenizer, result)
    return OwnNormalizer(
        dict((+effects).most_common()), decoded, None if decoded is None else decoded == text
    )
