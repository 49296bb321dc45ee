"""Two versions of a text: the difference in tokens, where it arises, and the start that they share.

Claude's shared start is approximate, since its boundaries are not published.
"""

from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from tokviz.text import shared_start
from tokviz.tokenization import Change, Tokenization
from tokviz.unicode.edits import word_differences

_SHORTEST_GAP = 4
"""Changes nearer to each other than this can share a token, and read better as one."""


class Place(NamedTuple):
    change: Change
    added: dict[str, int]
    """How many more tokens the second text has here, by tokenizer. The places add up to the whole."""


class TwoTexts(NamedTuple):
    places: list[Place]
    shared: dict[str, int]
    """How many leading tokens are the same in both: the most that a prompt cache can keep."""


def compare_texts(
    first: str, second: str, results: Mapping[str, tuple[Tokenization, Tokenization]]
) -> TwoTexts:
    """`results` has each tokenizer's result for the two texts.

    >>> import tokviz
    >>> texts = "Answer in English, briefly.", "Answer in Old Norse, briefly."
    >>> (place,), shared = compare_texts(*texts, {"llama3": tuple(map(tokviz.load("llama3").encode, texts))})
    >>> place.change.replacement, place.added, shared
    ('Old Norse', {'llama3': 1}, {'llama3': 2})
    """
    changes = _joined(first, word_differences(first, second))
    starts, ends, sizes = (
        np.array([(*one[:2], len(one.replacement)) for one in changes], int).reshape(-1, 3).T
    )
    # Each token goes to the nearest change, so the borders lie halfway between them.
    borders = (ends[:-1] + starts[1:]) // 2
    shifted = borders + np.cumsum(sizes - (ends - starts))[:-1]
    added = {
        name: (_between(theirs, shifted) - _between(ours, borders)).tolist()
        for name, (ours, theirs) in results.items()
    }
    places = [Place(change, {name: added[name][at] for name in results}) for at, change in enumerate(changes)]
    return TwoTexts(places, {name: _shared_tokens(*pair) for name, pair in results.items()})


def _joined(text: str, changes: Iterable[Change]) -> list[Change]:
    runs: list[tuple[int, int, list[str]]] = []
    for start, end, replacement in changes:
        if runs and start - runs[-1][1] < _SHORTEST_GAP:
            first, last, parts = runs.pop()
            parts += [text[last:start], replacement]
            runs.append((first, end, parts))
        else:
            runs.append((start, end, [replacement]))
    return [Change(start, end, "".join(parts)) for start, end, parts in runs]


def _between(result: Tokenization, borders: np.ndarray) -> np.ndarray:
    return np.diff(result.starts.searchsorted(borders), prepend=0, append=result.count)


def _shared_tokens(first: Tokenization, second: Tokenization) -> int:
    """By piece as well, because some tokenizers number their tokens afresh for each text."""
    if first.vocabulary is second.vocabulary:
        return shared_start(first.ids, second.ids)
    return len(list(takewhile(bool, map(str.__eq__, first.pieces, second.pieces))))
