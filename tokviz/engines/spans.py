"""Tokens' spans: from their bytes, where these are the text's own, or from a library's offsets."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from tokviz.text import Ints, Mask, covered, distinct, runs, strung


class Spans(NamedTuple):
    starts: Ints
    ends: Ints
    dropped: Ints


class Spelling(NamedTuple):
    """Some tokens' bytes end to end, and how many each has."""

    data: bytes
    lengths: Ints


def spell(ids: Ints, token_bytes: Callable[[int], bytes], exceptions: Mapping[int, str] = {}) -> Spelling:
    """`exceptions` gives, by index, the text of tokens that their ID does not tell, such as unknown ones."""
    used, picks = distinct(ids)
    parts = list(map(token_bytes, used))
    picks[list(exceptions)] = np.arange(len(parts), len(parts) + len(exceptions))
    parts += map(str.encode, exceptions.values())
    places, lengths = strung(list(map(len, parts)), picks)
    return Spelling(np.frombuffer(b"".join(parts), dtype=np.uint8).take(places).tobytes(), lengths)


def spans_of_bytes(data: bytes, lengths: Ints, kept: Mask | None = None) -> Spans:
    """Widen each token's bytes to whole characters. `kept` marks the bytes that reached a token.

    >>> [edge.tolist() for edge in spans_of_bytes("aéb".encode(), np.array([2, 1, 1]))[:2]]
    [[0, 1, 2], [2, 2, 3]]
    """
    ends = np.cumsum(lengths, dtype=np.int32)
    starts = ends - lengths
    nothing = np.empty((0, 2), dtype=np.int32)
    if kept is None and data.isascii():
        return Spans(starts, ends, nothing)
    # As signed numbers, UTF-8's continuation bytes are -128 to -65.
    begun = np.cumsum(np.frombuffer(data + b"\0", dtype=np.int8) >= -64, dtype=np.int32)
    dropped = nothing
    if kept is not None:
        missed = begun[:-1][~kept]
        dropped = runs(covered(missed - 1, missed, int(begun[-1]) - 1))
        begun = begun[np.append(kept, True)]
    starts = begun.take(starts) - 1
    return Spans(starts, np.where(lengths > 0, begun.take(ends - 1), starts), dropped)


def spans_of_offsets(offsets: Ints, length: int) -> Spans:
    """Spans as a library reports them, one a row. What they leave out counts as dropped."""
    starts = np.maximum.accumulate(np.minimum(offsets[:, 0], length))
    ends = np.clip(offsets[:, 1], starts, length)
    return Spans(starts, ends, runs(~covered(starts, ends, length)))
