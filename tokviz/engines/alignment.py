"""Spans for tokens that spell a normalized text rather than the user's own.

The tokens, end to end, hold the normalized text's solid characters in order; only the whitespace between
differs, because word markers are inserted and runs collapse. So solid characters pair off one by one, and
the spaces before each pair off from the right.

    normalized   ··a····b·
    tokens        ▁a   ▁b
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from tokviz.engines.normalizer import Normalized, Normalizer
from tokviz.engines.spans import Spans, Spelling, spans_of_bytes
from tokviz.text import Ints, Mask, code_points, covered, is_space, runs

_SPACE = ord(" ")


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
