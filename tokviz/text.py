"""Text as bytes and as arrays of code points."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tokviz.errors import InputError

Ints = NDArray[np.int32]
Mask = NDArray[np.bool_]

_SURROGATE = re.compile("[\ud800-\udfff]")
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LAST_SPACE = 0x3000
_IS_SPACE = np.array([chr(point).isspace() for point in range(_LAST_SPACE + 2)])
_IS_SPACE[0x1C:0x20] = False  # separators that only Python calls whitespace


def decode_utf8(data: bytes, name: str) -> str:
    """The text exactly as it is: line ends and a byte-order mark are part of it."""
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name} is not UTF-8: byte 0x{data[error.start]:02X} at offset {error.start:,}. "
            "Save it as UTF-8, or see its bad bytes on the Unicode page or with `tokviz inspect`."
        ) from error


def well_formed(text: str) -> tuple[str, int]:
    """The text with each lone surrogate replaced by U+FFFD, and how many there were."""
    if not isinstance(text, str):
        raise InputError(f"A text must be a str, not {type(text).__name__}. Pass one decoded text at a time.")
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.subn("\ufffd", text)
    return text, 0


def readable(data: bytes) -> str:
    r"""Bytes as text, with parts of a character in hex and never as U+FFFD.

    >>> readable(b" \xf0\x9f")
    ' \\xf0\\x9f'
    """
    return data.decode("utf-8", "backslashreplace")


def inert(text: str) -> str:
    r"""Text with controls, line breaks and direction marks escaped, so that no terminal or page acts on them.

    >>> print(inert("\x1b[31mred\n"))
    \x1b[31mred\n
    """
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 token`, `1,024 tokens`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int | None = None) -> str:
    """`a`, `a and b`, `a, b and c`. Past `most` the rest are counted, unless there is only one.

    >>> listed("abc", 2), listed("abcd", 2)
    ('a, b and c', 'a, b and 2 more')
    """
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def uncapitalized(label: str) -> str:
    """For the middle of a sentence.

    >>> uncapitalized("Compose as NFC")
    'compose as NFC'
    """
    return label[:1].lower() + label[1:]


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<i4")


def shared_start(first: Ints, second: Ints) -> int:
    """How many items two arrays have in common before they first differ."""
    length = min(len(first), len(second))
    return int(np.append(first[:length] != second[:length], True).argmax())


def unchanged_ends(before: str, after: str) -> tuple[int, int]:
    """How many code points two texts share at the start, and how many more at the end.

    >>> unchanged_ends("a cat sat", "a dog sat")
    (2, 4)
    """
    old, new = code_points(before), code_points(after)
    head = shared_start(old, new)
    return head, shared_start(old[head:][::-1], new[head:][::-1])


def is_space(points: Ints) -> Mask:
    """Which code points have Unicode's White_Space property."""
    return _IS_SPACE.take(points, mode="clip")


def runs(mask: Mask) -> Ints:
    """The half-open spans over which a mask is true, one a row."""
    padded = np.concatenate(([False], mask, [False]))
    return np.flatnonzero(padded[1:] != padded[:-1]).astype(np.int32).reshape(-1, 2)


def covered(starts: Ints, ends: Ints, length: int) -> Mask:
    """Which of `length` positions lie in any of the spans."""
    depth = np.bincount(starts, minlength=length + 1) - np.bincount(ends, minlength=length + 1)
    return depth[:length].cumsum() > 0


def spans_mask(spans: Sequence[tuple[int, int]], length: int) -> Mask:
    starts, ends = np.array(spans, dtype=np.int32).reshape(-1, 2).T
    return covered(starts, ends, length) if spans else np.zeros(length, dtype=bool)


def edges_of(lengths: NDArray[Any]) -> Ints:
    """Where things of these lengths start if laid end to end, and where the last ends."""
    edges = np.zeros(len(lengths) + 1, dtype=np.int32)
    np.cumsum(lengths, out=edges[1:])
    return edges


def count_among(places: NDArray[Any], edges: Ints) -> Ints:
    """How many of some places, which are in order, lie between each edge and the next."""
    return np.diff(np.searchsorted(places, edges)).astype(np.int32)


def count_between(mask: Mask, edges: Ints) -> Ints:
    """How often a mask is true between each edge and the next."""
    return count_among(np.flatnonzero(mask), edges)


def distinct(values: Ints) -> tuple[list[int], Ints]:
    """The distinct values, none of them negative, and which of them stands at each place."""
    if len(values) < 1_000:  # where sorting is quicker than a table as long as the greatest value
        found, numbers = np.unique(values, return_inverse=True)
        return found.tolist(), numbers.astype(np.int32)
    present = np.zeros(values.max() + 1, dtype=bool)
    present[values] = True
    present_values = present.nonzero()[0]
    table = np.empty(len(present), dtype=np.int32)
    table[present_values] = np.arange(len(present_values))
    return present_values.tolist(), table.take(values)


def strung(sizes: Sequence[int], picks: Ints) -> tuple[Ints, Ints]:
    """Of parts that lie end to end, the places that string the picked ones together, and each pick's length.

    >>> [column.tolist() for column in strung([2, 1], np.array([1, 0, 1]))]
    [[2, 0, 1, 2], [1, 2, 1]]
    """
    table = np.array(sizes, dtype=np.int32)
    lengths = table.take(picks)
    shifts = (table.cumsum(dtype=np.int32).take(picks) - lengths.cumsum(dtype=np.int32)).repeat(lengths)
    return shifts + np.arange(len(shifts), dtype=np.int32), lengths


class Lookup:
    """A table that is filled in on demand. Threads may share one: at worst, two compute the same entry.

    >>> Lookup(10, lambda key: key * key)[np.array([3, 2, 3])].tolist()
    [9, 4, 9]
    """

    def __init__(self, size: int, compute: Callable[[int], object], dtype: DTypeLike = np.int32) -> None:
        self._compute = compute
        self._values = np.zeros(size, dtype=dtype)
        self._known = np.zeros(size, dtype=bool)

    def __getitem__(self, keys: NDArray[np.integer]) -> NDArray[Any]:
        places = keys.astype(np.intp, copy=False)  # once, rather than in each `take`
        if not (known := self._known.take(places)).all():
            new = np.unique(places[~known])
            self._values[new] = [self._compute(key) for key in new.tolist()]
            self._known[new] = True
        return self._values.take(places)


def renamed(text: str, names: Mapping[str, str]) -> str:
    """The text with whole names replaced, but not in quotations, which are the user's own words.

    >>> renamed("“gpt2” in gpt2.csv takes most with gpt2.", {"gpt2": "GPT-2"})
    '“gpt2” in gpt2.csv takes most with GPT-2.'
    """
    if not names:
        return text
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = rf"“[^”]*”|(?<![\w./-])(?:{either})(?![\w/-]|\.\w)"
    return re.sub(pattern, lambda match: names.get(match[0], match[0]), text)
