"""Spans for tokens that spell a normalized text rather than the user's own.

The tokens, end to end, hold the normalized text's solid characters in order; only the whitespace between
differs, because word markers are inserted and runs collapse. So solid characters pair off one by one, and
the spaces before each pair off from the right.

    normalized   ··a····b·
    tokens        ▁a   ▁b

The libraries' own offsets drift after a removed character and lose the marks of a composed one. So the
normalizer is asked about single characters, and about clusters where characters act on each other.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import ArrayLike

from tokviz.engines.spans import Spans, Spelling, spans_of_bytes, spans_of_offsets
from tokviz.text import Ints, Mask, code_points, covered, distinct, is_space, runs, strung
from tokviz.tokenization import Change

_SPACE = ord(" ")
# A character and those that may combine with it: marks, joiners, and Hangul vowels and finals in any width.
# The two halves of Thai's SARA AM combine too, even with characters between them that a normalizer removes,
# and ALBERT makes one quotation mark of two.
_QUOTES = ("``", "''")
_COMBINING = (
    r"[\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}\u200d\u3131-\u318e\uffa0-\uffdc]"
    r"|(?<=\u0e4d)[\p{Cc}\p{Co}]*\u0e32"
)
_CLUSTER = regex.compile(f"(?s)(?:{'|'.join(_QUOTES)})(?:{_COMBINING})*|.(?:{_COMBINING})+")
_GUARD = "|"


class Normalized(NamedTuple):
    """Normalized text, with the span of the original that produced each of its code points."""

    points: Ints
    starts: Ints
    ends: Ints


class Normalizer:
    """What a tokenizer's normalizer makes of each part of a text."""

    def __init__(self, normalize: Callable[[str], str]) -> None:
        self._normalize = normalize
        # One that trims or prefixes a whole text must not do so to each part of it.
        self._guarded = normalize(_GUARD) != _GUARD or normalize(" ") != " "
        self._lead = len(normalize(_GUARD))
        self._remembered = lru_cache(maxsize=1 << 15)(self._inside)

    def __call__(self, part: str) -> str:
        """What a part becomes in the middle of a text."""
        # Only single characters are remembered: all users share this object.
        return self._remembered(part) if len(part) == 1 else self._inside(part)

    def _inside(self, part: str) -> str:
        if self._guarded:
            return self._normalize(_GUARD + part + _GUARD)[self._lead : -len(_GUARD)]
        return self._normalize(part)

    def by_character(self, text: str) -> Normalized:
        alphabet, letters = distinct(code_points(text))
        outputs = [self._remembered(chr(point)) for point in alphabet]
        places, lengths = strung(list(map(len, outputs)), letters)
        sources = np.arange(len(text), dtype=np.int32).repeat(lengths)
        return Normalized(code_points("".join(outputs)).take(places), sources, sources + 1)

    def by_cluster(self, text: str) -> Normalized:
        single = self.by_character(text)
        alone = np.ones(len(text), dtype=bool)
        joint = list(self._joint_changes(text))
        for start, end, _ in joint:
            alone[start:end] = False
        spans = np.array([change[:2] for change in joint], dtype=np.int32).reshape(-1, 2)
        spans = np.repeat(spans, [len(change.replacement) for change in joint], axis=0)
        merged = code_points("".join(change.replacement for change in joint)), spans[:, 0], spans[:, 1]
        columns = [np.concatenate([a[alone[single.starts]], b]) for a, b in zip(single, merged, strict=True)]
        order = np.argsort(columns[1], kind="stable")
        return Normalized(*(column[order] for column in columns))

    def changes(self, text: str) -> list[Change]:
        # Spaces put around a character, as BERT does with Chinese, leave the character as it was.
        alphabet, letters = distinct(code_points(text))
        rewritten = [
            char not in (now := self._remembered(char), now.strip(" ")) for char in map(chr, alphabet)
        ]
        alone = np.array(rewritten, dtype=bool).take(letters)
        is_plain = text.isascii() and not any(quote in text for quote in _QUOTES)
        changes = [] if is_plain else list(self._joint_changes(text))
        for start, end, _ in changes:
            alone[start:end] = False
        changes += [Change(at, at + 1, self(text[at])) for at in np.flatnonzero(alone).tolist()]
        return sorted(changes)

    def _joint_changes(self, text: str) -> Iterator[Change]:
        """Where neighbours become something else together than one by one, as `e` and an accent do."""
        seen: dict[str, Change | None] = {}
        for match in _CLUSTER.finditer(text):
            cluster = match[0]
            if cluster not in seen:
                seen[cluster] = self._joint_change(cluster)
            if change := seen[cluster]:
                yield Change(match.start() + change.start, match.start() + change.end, change.replacement)

    def _joint_change(self, cluster: str) -> Change | None:
        whole, parts = self(cluster), list(map(self._remembered, cluster))
        if whole.split() == "".join(parts).split():
            return None
        start, end, left, right = 0, len(cluster), 0, len(whole)
        while start < end - 1 and whole.startswith(parts[start], left):
            left += len(parts[start])
            start += 1
        while start < end - 1 and whole.endswith(parts[end - 1], left, right):
            right -= len(parts[end - 1])
            end -= 1
        return Change(start, end, whole[left:right])


def align(text: str, spelling: Spelling, normalizer: Normalizer) -> Spans | None:
    """Find in the text the tokens that have these bytes. None if they do not spell it."""
    if spans := _verbatim(text.encode(), spelling):
        return spans
    spelled = code_points(spelling.data.decode("utf-8", "surrogateescape"))
    for normalized, known in _readings(text, spelled, normalizer):
        partners = _pair_off(spelled, normalized.points if known is None else normalized.points[known])
        if partners is not None:
            if known is not None:
                partners = _joined(np.flatnonzero(known), [-1])[partners]
            return _project(spans_of_bytes(*spelling), partners, normalized, len(text))
    return None


def align_by_place(text: str, normalized: str, spelling: Spelling, normalizer: Normalizer) -> Spans:
    """`align`, for tokens that have the solid characters of `normalized` one for one, but in another case."""
    tokens, points = spans_of_bytes(*spelling), code_points(normalized)
    spelled = code_points(spelling.data.decode()).copy()
    solid = points[points != _SPACE]
    spelled[spelled != _SPACE] = solid[: np.count_nonzero(spelled != _SPACE)]
    for reading, _ in _readings(text, spelled, normalizer):
        if (partners := _pair_off(spelled, reading.points)) is not None:
            return _project(tokens, partners, reading, len(text))
    return spans_of_offsets(np.column_stack(tokens[:2]), len(text))


def _verbatim(data: bytes, spelling: Spelling) -> Spans | None:
    """The usual case needs no pairing: the tokens spell the text itself, after a word marker."""
    if spelling.data != b" " + data or not spelling.lengths[0]:
        return None
    return spans_of_bytes(data, _joined(spelling.lengths[:1] - 1, spelling.lengths[1:]))


def _readings(text: str, spelled: Ints, normalizer: Normalizer) -> Iterator[tuple[Normalized, Mask | None]]:
    """What the model may have been given, and which of it it kept if not all: the cheapest guess first."""
    yield normalizer.by_character(text), None
    yield (normalized := normalizer.by_cluster(text)), None
    # A model with no unknown token skips the characters that it has never seen.
    yield normalized, np.isin(normalized.points, spelled) | is_space(normalized.points)


def _pair_off(spelled: Ints, normalized: Ints) -> Ints | None:
    """For each spelled code point, its place in the normalized text, or -1 for an inserted space."""
    is_solid = spelled != _SPACE
    ours, spaces = is_solid.nonzero()[0], (~is_solid).nonzero()[0]
    solids, paired = spelled.take(ours), ~is_space(normalized)
    if len(kept_whitespace := solids[is_space(solids)]):
        paired |= np.isin(normalized, kept_whitespace, kind="table")
    theirs = paired.nonzero()[0]
    if solids.tobytes() != normalized.take(theirs).tobytes():
        return None
    partners = np.empty(len(spelled), dtype=np.int32)
    partners[ours] = theirs
    gaps = spaces - np.arange(len(spaces))  # how many solid characters come before each space
    walls = _joined([-1], theirs, [len(normalized)])
    places = walls[gaps + 1] - (_joined(ours, [len(spelled)])[gaps] - spaces)
    partners[spaces] = np.where(places > walls[gaps], places, -1)
    return partners


def _project(tokens: Spans, partners: Ints, normalized: Normalized, length: int) -> Spans:
    """Carry spans over the spelled text back to the original."""
    found = partners >= 0
    places = partners[found]
    before = _joined([0], found.cumsum(dtype=np.int32))
    first, last = before.take(tokens.starts), before.take(tokens.ends)
    source_starts, source_ends = normalized.starts.take(places), normalized.ends.take(places)
    starts = _joined(source_starts, [length]).take(first)
    ends = np.where(last > first, _joined([0], source_ends).take(last), starts)

    dropped = ~covered(source_starts, source_ends, length)
    skipped = ~is_space(normalized.points)
    skipped[places] = False
    dropped[normalized.starts[skipped]] = True
    return Spans(starts, ends, runs(dropped))


def _joined(*parts: ArrayLike) -> Ints:
    """Quicker than `np.append` and `np.insert`, which matters on the short texts that people type."""
    return np.concatenate(parts, dtype=np.int32)
