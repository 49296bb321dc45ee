"""The rows, read in chunks. Each is remembered by its number, group and length only."""

import heapq
from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import unicodedata2

from tokviz.audit.cells import Strings, pieces_of
from tokviz.audit.dataset import Entry, Part, readable_entries, texts_at
from tokviz.audit.tally import MAX_GROUPS
from tokviz.errors import InputError, LimitError
from tokviz.files import Skipped
from tokviz.files.reading import skipped_for
from tokviz.files.table import folded
from tokviz.limits import MAX_CHARACTERS
from tokviz.text import Ints, counted, well_formed

BATCH_CHARACTERS = 500_000
SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 500

_NO_GROUP = "(blank)"
_POOL = "(all others)"


class RowLocation(NamedTuple):
    file: str
    row: int
    group: str


class Chunk(NamedTuple):
    texts: list[str]
    groups: Ints
    progress: float


class Rows:
    """Reads the rows in chunks, and keeps of each what is needed in order to point at it later."""

    def __init__(
        self,
        parts: Sequence[Part],
        skipped: Iterable[Skipped] = (),
        kept_groups: Collection[str] | None = None,
    ) -> None:
        self.parts = parts
        self.skipped = list(skipped)
        """The files of a folder that are not counted."""
        self.too_large: list[Skipped] = []
        """Those of them that are past a limit."""
        self.pool: int | None = None
        """The group that stands for all those that did not fit."""
        self._kept_groups = kept_groups
        self.group_names: list[str] = []
        self.blank = 0
        """Rows that were left out for having no text."""
        self._numbers, self._groups, self._characters = array("i"), array("i"), array("i")
        self._part_ends: list[int] = []
        self._group_of: dict[str, int] = {}
        self._random = np.random.default_rng(0)
        self._reservoir: list[tuple[float, str]] = []

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def groups(self) -> Ints:
        return np.frombuffer(self._groups, dtype=np.int32)

    @property
    def characters(self) -> Ints:
        return np.frombuffer(self._characters, dtype=np.int32)

    @property
    def sample(self) -> list[str]:
        """The openings of some rows, drawn evenly from the whole file, and the same on every run."""
        return [well_formed(text)[0] for _, text in self._reservoir]

    def fullest_groups(self, most: int) -> list[int]:
        """Their places in `group_names`, by their number of rows."""
        places: list[int] = np.argsort(-np.bincount(self.groups), kind="stable")[:most].tolist()
        return places

    def place(self, index: int) -> RowLocation:
        part = self.parts[bisect_right(self._part_ends, index)]
        return RowLocation(part.name, self._numbers[index], self.group_names[self._groups[index]])

    def texts(self, indices: Iterable[int]) -> dict[int, str]:
        """Some rows' texts, read again from the files that hold them."""
        found: dict[int, str] = {}
        for part, start, own in self._by_part(sorted(indices)):
            texts = texts_at([part], [index - start for index in own])
            found |= {start + index: text for index, text in texts.items()}
        return found

    def ids(self, indices: Iterable[int]) -> Iterator[str]:
        """Some rows' own IDs, read again. `indices` are in order, and a row with no ID has ""."""
        for part, _, own in self._by_part(indices):
            rows = part.ids() if part.ids else iter(())
            for index in own:
                yield next((cells[0] for number, cells in rows if number == self._numbers[index]), "")

    @property
    def counted_parts(self) -> list[Part]:
        skipped = {path for path, _ in self.skipped}
        return [part for part in self.parts if part.name not in skipped]

    @property
    def id_column(self) -> str:
        return next((part.id_column for part in self.parts if part.id_column), "")

    def _by_part(self, indices: Iterable[int]) -> Iterator[tuple[Part, int, Iterator[int]]]:
        for at, own in groupby(indices, lambda index: bisect_right(self._part_ends, index)):
            yield self.parts[at], self._part_ends[at - 1] if at else 0, own

    def read(self) -> Iterator[Chunk]:
        lengths = [part.rough_length() for part in self.parts]
        texts: list[str] = []
        size = 0
        for position, part in enumerate(self.parts):
            for number, text, given in self._entries(part):
                if not text or text.isspace():
                    self.blank += 1
                    continue
                size += len(text) + 1
                if size > BATCH_CHARACTERS:
                    _check_length(part, number, text)
                    if texts:
                        yield self._chunk(
                            texts, (sum(lengths[:position]) + min(number, lengths[position])) / sum(lengths)
                        )
                    texts, size = [], len(text) + 1
                texts.append(text)
                self._numbers.append(number)
                group = part.name if given is None else given
                self._groups.append(self._group_of[group] if group in self._group_of else self._new(group))
            self._part_ends.append(len(self))
        if not texts:
            raise self._no_text()
        yield self._chunk(texts, 1.0)

    def _entries(self, part: Part) -> Iterator[Entry]:
        try:
            return part.entries()
        except InputError as error:
            if not part.folder:
                raise
            self.skipped.append(skipped := skipped_for(part.name, error))
            if isinstance(error, LimitError):
                self.too_large.append(skipped)
            return iter(())

    def _no_text(self) -> InputError:
        if self.skipped and not self.blank:
            return InputError(
                f"There is no text to audit: {counted(len(self.skipped), 'file')} skipped, such as "
                f"{self.skipped[-1].briefly}. Choose other files."
            )
        read = "; ".join(f"{part.name} ({part.reading})" for part in self.parts[:3]) or "an empty folder"
        return InputError(f"There is no text to audit in {read}. Choose another column or file.")

    def _chunk(self, texts: list[str], progress: float) -> Chunk:
        plain = not has_strings(texts)
        self._characters.extend(map(len, texts) if plain else (sum(map(len, pieces_of(t))) for t in texts))
        keys = self._random.random(len(texts))
        to_beat = self._reservoir[-1][0] if len(self._reservoir) == SAMPLE_ROWS else 1.0
        candidates = [(keys[at], texts[at][:SAMPLE_CHARACTERS]) for at in np.flatnonzero(keys < to_beat)]
        self._reservoir = sorted(self._reservoir + candidates)[:SAMPLE_ROWS]
        return Chunk(texts, np.array(self._groups[-len(texts) :], dtype=np.int32), min(progress, 1.0))

    def _new(self, spelling: str) -> int:
        """`en`, `EN` and ` en` are one group, under the first of those spellings."""
        key = _group_key(spelling)
        if key not in self._group_of:
            kept = self._kept_groups
            if len(self.group_names) >= MAX_GROUPS if kept is None else key not in kept:
                if self.pool is None:
                    self.pool = len(self.group_names)
                    self.group_names.append(_POOL)
                return self.pool
            self._group_of[key] = len(self.group_names)
            self.group_names.append(well_formed(" ".join(spelling.split()))[0] or _NO_GROUP)
        self._group_of[spelling] = self._group_of[key]
        return self._group_of[key]


def _group_key(label: str) -> str:
    """Unicode's compatibility caseless match."""
    return str(unicodedata2.normalize("NFKC", folded(unicodedata2.normalize("NFKD", label))))


def largest_groups(parts: Sequence[Part]) -> set[str]:
    """By rows and then, as with a group for each file, by characters."""
    sizes: dict[str, tuple[int, int]] = {}
    for part in parts:
        for _, text, group in readable_entries(part):
            if text and not text.isspace():
                rows, characters = sizes.get(key := _group_key(part.name if group is None else group), (0, 0))
                sizes[key] = rows + 1, characters + len(text)
    return set(heapq.nlargest(MAX_GROUPS, sizes, sizes.__getitem__))


def has_strings(texts: Sequence[str]) -> bool:
    return any(issubclass(kind, Strings) for kind in set(map(type, texts)))


def _check_length(part: Part, number: int, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"Row {number:,} of {part.name} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,} "
            "a row. Split it."
        )
