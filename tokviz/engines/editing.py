"""After an edit, encode again only the words around it, for tokenizers that provably cut each word alone.

A word boundary is a space between two letters. The new tokens lie between the inner boundaries; the words
beyond are encoded too and thrown away, because a tokenizer treats the start and end of a text specially.

    …kept as | they | were, an ▒edit▒ and | all | that follows…
             outer  inner                inner  outer
"""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import accumulate, islice

import numpy as np
import regex

from tokviz.engines.base import Tokenizer
from tokviz.limits import check_text
from tokviz.text import covered, runs, unchanged_ends, well_formed
from tokviz.tokenization import Tokenization

_BOUNDARY = r"(?<=\p{L}) (?=\p{L})"
_BOUNDARIES_AFTER, _BOUNDARIES_BEFORE = regex.compile(_BOUNDARY), regex.compile(_BOUNDARY, regex.REVERSE)
# A part runs to the first boundary after a sentence or a line, so two versions of a text share most parts.
# These are the commonest letters: `re` has no \p{L}, and `regex` takes three times as long.
_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏΑ-ΡΣ-ώЀ-ҁא-תء-يअ-ह가-힣]"
_PART = re.compile(rf"[^\n.]*+(?: *+[^ ]++)+?(?<={_LETTER})(?= {_LETTER})|.+", re.DOTALL)


def encode_edited(
    tokenizer: Tokenizer, before: Tokenization, text: str, *, special: bool = False, bos_eos: bool = False
) -> Tokenization:
    """What `tokenizer.encode` gives for `text`. `before` is its last result, with the same switches."""
    check_text(text)
    if not _is_local(tokenizer, before.text, text) or well_formed(text)[1]:
        return tokenizer.encode(text, special=special, bos_eos=bos_eos)
    head, tail = unchanged_ends(before.text, text)
    # The nearest is passed over, so that a whole unchanged word lies between the edit and what is kept.
    left = [found.start() for found in islice(_BOUNDARIES_BEFORE.finditer(text, 0, head), 1, 3)]
    right = [found.start() for found in islice(_BOUNDARIES_AFTER.finditer(text, len(text) - tail), 1, 3)]
    start, outer_start = left if len(left) == 2 else (0, 0)
    end, outer_end = right if len(right) == 2 else (len(text) + 1, len(text))
    middle = tokenizer.encode(text[outer_start:outer_end], special=special, bos_eos=bos_eos)
    growth = len(text) - len(before.text)
    parts = [
        _between(before, 0, 0, start),
        _between(middle, outer_start, start, end),
        _between(before, growth, end, len(text) + 1),
    ]
    ids, starts, ends, kinds, dropped = map(np.concatenate, zip(*parts, strict=True))
    dropped = runs(covered(dropped[:, 0], dropped[:, 1], len(text))) if len(dropped) else dropped
    return replace(middle, text=text, ids=ids, starts=starts, ends=ends, kinds=kinds, dropped=dropped)


class Versions:
    """Counts of versions of one text. Where words stand alone, only the parts that differ are encoded."""

    def __init__(self, original: str, special: bool = False) -> None:
        self._original, self._parts = original, _PART.findall(original)
        self._starts = [0, *accumulate(map(len, self._parts))]
        self._whole = cache(lambda tokenizer, text: len(tokenizer.ids(text, special=special)))
        self._unshared = cache(self._without_shared_parts)

    def count(self, tokenizer: Tokenizer, text: str) -> int:
        if text != self._original and _is_local(tokenizer, self._original, text):
            old, new = self._unshared(text)
            if len(old) + len(new) < len(text):
                kept = self._whole(tokenizer, self._original) - self._whole(tokenizer, old)
                return kept + self._whole(tokenizer, new)
        return self._whole(tokenizer, text)

    def _without_shared_parts(self, text: str) -> tuple[str, str]:
        """Each keeps its first and last part, since a tokenizer treats a text's ends specially."""
        parts, starts, growth = self._parts, self._starts, len(text) - len(self._original)
        head, tail = unchanged_ends(self._original, text)
        # The boundaries outside these two have their letters unchanged.
        first = max(bisect_right(starts, head - 2) - 1, 0)
        last = min(bisect_right(starts, len(self._original) - tail), len(parts))
        before, after = parts[: min(first, 1)], parts[last:][-1:]
        ours = [*before, *parts[first:last], *after]
        theirs = [*before, *_PART.findall(text, starts[first], starts[last] + growth), *after]
        if min(len(ours), len(theirs)) < 2 or 2 * len({*ours} & {*theirs}) < len({*ours}):
            return "".join(ours), "".join(theirs)
        old, new = Counter(ours[1:-1]), Counter(theirs[1:-1])
        surplus = {part: old[part] - new[part] for part, _ in old.items() ^ new.items()}
        unshared = sorted(surplus.items())  # so that versions that drop the same parts share their count
        return (
            "".join([ours[0], *(part * extra for part, extra in unshared), ours[-1]]),
            "".join([theirs[0], *(part * -extra for part, extra in unshared), theirs[-1]]),
        )


def _is_local(tokenizer: Tokenizer, *texts: str) -> bool:
    return tokenizer.words_stand_alone and max(map(len, texts)) <= tokenizer.longest_uncut


def words_stand_alone(tokenizer: Tokenizer) -> bool:
    """Whether `encode_edited` saves any work."""
    return tokenizer.words_stand_alone


def _between(result: Tokenization, shift: int, start: int, end: int) -> tuple[np.ndarray, ...]:
    """A result's arrays, moved along by `shift`, for what then begins between two places."""
    kept = slice(*result.starts.searchsorted(np.array([start - shift, end - shift], dtype=np.int32)))
    dropped = np.clip(result.dropped + shift, start, end)
    starts, ends = result.starts[kept] + shift, result.ends[kept] + shift
    return result.ids[kept], starts, ends, result.kinds[kept], dropped[dropped[:, 0] < dropped[:, 1]]
