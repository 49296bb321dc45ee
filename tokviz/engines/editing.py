"""After an edit, encode again only the words around it, for tokenizers that provably cut each word alone.

A word boundary is a space between two letters. The new tokens lie between the inner boundaries; the words
beyond are encoded too and thrown away, because a tokenizer treats the start and end of a text specially.

    …kept as | they | were, an ▒edit▒ and | all | that follows…
             outer  inner                inner  outer
"""

from dataclasses import replace
from itertools import islice

import numpy as np
import regex

from tokviz.engines.base import Tokenizer
from tokviz.limits import check_text
from tokviz.text import Ints, code_points, covered, runs, well_formed
from tokviz.tokenization import Tokenization

_BOUNDARY = r"(?<=\p{L}) (?=\p{L})"
_BOUNDARIES_AFTER, _BOUNDARIES_BEFORE = regex.compile(_BOUNDARY), regex.compile(_BOUNDARY, regex.REVERSE)


def encode_edited(
    tokenizer: Tokenizer, before: Tokenization, text: str, *, special: bool = False, bos_eos: bool = False
) -> Tokenization:
    """What `tokenizer.encode` gives for `text`. `before` is its last result, with the same switches."""
    check_text(text)
    if not words_stand_alone(tokenizer) or well_formed(text)[1]:
        return tokenizer.encode(text, special=special, bos_eos=bos_eos)
    head, tail = _unchanged_ends(code_points(before.text), code_points(text))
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


def words_stand_alone(tokenizer: Tokenizer) -> bool:
    """Whether `encode_edited` saves any work. `tiktoken` is quick without it, and makes no such promise."""
    return tokenizer.words_stand_alone


def _unchanged_ends(old: Ints, new: Ints) -> tuple[int, int]:
    """How many code points two texts share at the start, and how many more at the end."""

    def shared(one: Ints, other: Ints) -> int:
        length = min(len(one), len(other))
        return int(np.append(one[:length] != other[:length], True).argmax())

    head = shared(old, new)
    return head, shared(old[head:][::-1], new[head:][::-1])


def _between(result: Tokenization, shift: int, start: int, end: int) -> tuple[np.ndarray, ...]:
    """A result's arrays, moved along by `shift`, for what then begins between two places."""
    kept = slice(*result.starts.searchsorted(np.array([start - shift, end - shift], dtype=np.int32)))
    dropped = np.clip(result.dropped + shift, start, end)
    starts, ends = result.starts[kept] + shift, result.ends[kept] + shift
    return result.ids[kept], starts, ends, result.kinds[kept], dropped[dropped[:, 0] < dropped[:, 1]]
