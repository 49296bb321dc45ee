"""A vocabulary as a few arrays, made once for each tokenizer: its entries, their scripts and lengths."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokviz.engines import Tokenizer
from tokviz.engines.base import as_ids
from tokviz.engines.per_tokenizer import per_tokenizer
from tokviz.errors import InputError
from tokviz.text import Ints, Mask, code_points, readable
from tokviz.unicode import characters

SPECIAL = "Special tokens"
WHITESPACE = "Whitespace"
SYMBOLS = "Punctuation and symbols"
DIGITS = "Digits"
FRAGMENT = "Part of a character"

NOT_SCRIPTS = (SPECIAL, WHITESPACE, SYMBOLS, DIGITS, FRAGMENT)
# In a mixed entry the later one wins. Other scripts come after these, so kana beside Han counts as kana.
_WEAKEST_FIRST = (SPECIAL, WHITESPACE, SYMBOLS, DIGITS, "Latin", "Han")


class Packed:
    """Byte strings end to end: a sixth of the memory of a list, and searchable all at once."""

    def __init__(self, items: Sequence[bytes]) -> None:
        self._data = b"".join(items)
        self._edges = np.cumsum([0, *map(len, items)], dtype=np.int32)

    def __getitem__(self, row: int) -> bytes:
        return self._data[self._edges[row] : self._edges[row + 1]]

    def __iter__(self) -> Iterator[bytes]:
        edges = self._edges.tolist()
        return map(self._data.__getitem__, map(slice, edges, edges[1:]))

    @property
    def sizes(self) -> Ints:
        return np.diff(self._edges)

    def containing(self, needle: bytes) -> Ints:
        """The rows that hold these bytes.

        >>> Packed([b"cat", b"a", b"t", b"attic"]).containing(b"at").tolist()
        [0, 3]
        """
        data = np.frombuffer(self._data, dtype=np.uint8)
        starts = np.flatnonzero(data[: max(0, len(data) - len(needle) + 1)] == needle[0])
        for step, byte in enumerate(needle[1:], start=1):
            if not len(starts := starts[data[starts + step] == byte]):
                break
        rows = np.searchsorted(self._edges, starts, side="right") - 1
        found = np.zeros(len(self._edges), dtype=bool)
        found[rows[starts + len(needle) <= self._edges[rows + 1]]] = True
        return np.flatnonzero(found).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Index:
    """One row for each entry, in order of ID."""

    ids: Ints
    meanings: Packed
    scripts: NDArray[np.uint8]
    """Places in `script_names`."""
    script_names: tuple[str, ...]
    lengths: Ints
    """In characters, less the space that starts a word. A byte that is part of a character counts as one."""

    def in_script(self, name: str) -> Mask:
        return np.array([known == name for known in self.script_names])[self.scripts]

    @property
    def ordinary(self) -> Mask:
        return ~self.in_script(SPECIAL)


class VocabularyEntry(NamedTuple):
    id: int
    text: str
    piece: str
    script: str
    length: int


def scripts_of(texts: Sequence[str]) -> tuple[NDArray[np.uint8], tuple[str, ...]]:
    """Each text's script, as a place in the names that come with it. Stray bytes are lone surrogates.

    >>> places, names = scripts_of([" the", "3rd", " (", "食べ", "\\udce0"])
    >>> [names[place] for place in places]
    ['Latin', 'Latin', 'Punctuation and symbols', 'Hiragana', 'Part of a character']
    """
    points = code_points(" ".join(texts) + " ")  # the space gives an empty text something to count
    alphabet = np.flatnonzero(np.bincount(points))
    found = [_script(chr(point)) for point in alphabet.tolist()]
    names = (*_WEAKEST_FIRST, *sorted({*found} - {*_WEAKEST_FIRST, FRAGMENT}), FRAGMENT)
    strength = np.zeros(alphabet[-1] + 1, dtype=np.uint8)
    strength[alphabet] = [names.index(name) for name in found]
    sizes = np.array([len(text) + 1 for text in texts])
    return np.maximum.reduceat(strength[points], np.cumsum(sizes) - sizes), names


def _script(char: str) -> str:
    category = characters.category(char)
    if category == "Cs":
        return FRAGMENT
    if (script := characters.script(char)) not in ("Common", "Inherited", "Unknown"):
        return script
    if category == "Nd":
        return DIGITS
    return WHITESPACE if char in "\t\n\v\f\r\x85" or category.startswith("Z") else SYMBOLS


def special_ids(tokenizer: Tokenizer) -> set[int]:
    return {i for i in (*tokenizer.special_tokens.values(), tokenizer.unknown_id) if i is not None}


@per_tokenizer
def index(tokenizer: Tokenizer) -> Index:
    if not tokenizer.has_entries:
        raise InputError(f"{tokenizer.name} has no stored vocabulary. Choose a model's tokenizer.")
    ids, special = list(filter(tokenizer.has, range(tokenizer.size))), special_ids(tokenizer)
    meanings = [tokenizer.token_bytes(i) if i in special else tokenizer.entry_bytes(i) for i in ids]
    texts = [data.decode("utf-8", "surrogateescape") for data in meanings]
    scripts, names = scripts_of(texts)
    scripts[np.isin(ids, list(special))] = names.index(SPECIAL)
    lengths = [len(text.removeprefix(" ") if text.strip(" ") else text) for text in texts]
    return Index(as_ids(ids), Packed(meanings), scripts, names, as_ids(lengths))


def entries(tokenizer: Tokenizer, rows: Ints) -> list[VocabularyEntry]:
    """Rows of the index, made readable: parts of a character are in hex."""
    found = index(tokenizer)
    columns = (rows, found.ids[rows], found.scripts[rows], found.lengths[rows])
    return [
        VocabularyEntry(
            i, readable(found.meanings[row]), tokenizer.piece(i), found.script_names[script], length
        )
        for row, i, script, length in zip(*(column.tolist() for column in columns), strict=True)
    ]


def by_script(tokenizer: Tokenizer) -> dict[str, int]:
    """The number of entries in each script, the largest first."""
    found = index(tokenizer)
    counts = np.bincount(found.scripts)
    largest_first = np.argsort(-counts, kind="stable")
    return {found.script_names[place]: int(counts[place]) for place in largest_first if counts[place]}


def by_length(tokenizer: Tokenizer) -> dict[int, int]:
    """The number of entries of each length in characters, special tokens aside."""
    found = index(tokenizer)
    lengths, counts = np.unique(found.lengths[found.ordinary], return_counts=True)
    return dict(zip(lengths.tolist(), counts.tolist(), strict=True))


def mean_length(tokenizer: Tokenizer) -> float:
    counts = by_length(tokenizer)
    return sum(length * count for length, count in counts.items()) / max(1, sum(counts.values()))
