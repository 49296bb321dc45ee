"""A corpus's tokens, lost characters and sizes: counted once and kept, or shipped with tokviz.

FLORES-200's text may not be re-hosted, so each of its sentences' figures is shipped instead:
`scripts/build_flores.py` writes one file for each tokenizer, named by its fingerprint, and one of sizes.
Every array has a row for each language of `flores200()`, in order, and a column for each sentence.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tokviz.catalog import Entry, catalog, downloads, formats, resolve
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.languages.corpus import Corpus, flores200
from tokviz.paths import asset, read_file
from tokviz.text import Ints, code_points, count_among, count_between, edges_of, is_space
from tokviz.tokenization import Basis
from tokviz.words import WordFinder

_LAST_OF_UTF8_LENGTH = (0x7F, 0x7FF, 0xFFFF)
_CHARACTERS_AT_A_TIME = 20_000
_SEGMENTS_AT_A_TIME = 300

Progress = Callable[[int, int], object]


class Counts(NamedTuple):
    tokens: Ints
    lost: Ints
    """Characters, whitespace aside, that are unknown or dropped."""


class Sizes(NamedTuple):
    characters: Ints
    bytes: Ints
    words: Ints
    solid: Ints
    """Characters that are not whitespace. A segment with none is missing."""


def sizes(segments: Sequence[str]) -> Sizes:
    """
    >>> [size.tolist() for size in sizes(["añ b", "", "猫"])]
    [[4, 0, 1], [5, 0, 3], [2, 0, 1], [3, 0, 1]]
    """
    joined = "".join(f" {text}" for text in segments)
    points = code_points(joined)
    lengths = np.array([len(text) for text in segments], dtype=np.int32)
    solid = ~is_space(points)
    word_starts = WordFinder(joined, points).spans()[:, 0]
    extra_bytes = np.searchsorted(_LAST_OF_UTF8_LENGTH, points).astype(np.int32)
    edges = _edges(segments)
    return Sizes(
        lengths,
        lengths + np.diff(edges_of(extra_bytes)[edges]),
        count_among(word_starts, edges),
        count_between(solid, edges),
    )


def count_apart(tokenizer: Tokenizer, segments: Sequence[str]) -> Counts:
    """Each segment on its own. Only those that may lose text pay for spans, and they do so together."""
    encoded, risky = tokenizer.batch_ids(segments), _risky_characters(tokenizer, segments)
    unknown = tokenizer.unknown_id
    lossy = [
        index
        for index, (text, ids) in enumerate(zip(segments, encoded, strict=True))
        if (unknown is not None and unknown in ids) or (risky and not risky.isdisjoint(text))
    ]
    lost = np.zeros(len(segments), dtype=np.int32)
    turns = np.cumsum([len(segments[index]) for index in lossy]) // _CHARACTERS_AT_A_TIME
    for group in np.split(lossy, np.flatnonzero(np.diff(turns)) + 1) if lossy else ():
        lost[group] = _lost(tokenizer, [segments[index] for index in group])
    return Counts(np.array([len(ids) for ids in encoded], dtype=np.int32), lost)


def count_joined(tokenizer: Tokenizer, segments: Sequence[str], file_ends: Sequence[int] = ()) -> Counts:
    """The segments as one string, with spaces between. A token counts for the segment where it starts."""
    kept = [index for index, text in enumerate(segments) if text.strip()]
    spaced = [segments[index] + " " * (index in file_ends) for index in kept]
    result = tokenizer.encode(" ".join(spaced))
    edges = (_edges(spaced) - 1).clip(0)  # the first segment has no space before it
    tokens, lost = np.zeros((2, len(segments)), dtype=np.int32)
    tokens[kept] = np.diff(np.searchsorted(result.starts, edges[:-1]), append=result.count)
    lost[kept] = count_between(result.lost_mask(), edges)
    return Counts(tokens, lost)


def _lost(tokenizer: Tokenizer, segments: Sequence[str]) -> Ints:
    """They are set apart by line ends, since a space would combine with a mark that opens a segment."""
    mask = tokenizer.encode("\n".join(segments)).lost_mask()
    return count_between(mask, (_edges(segments) - 1).clip(0))


def _risky_characters(tokenizer: Tokenizer, segments: Sequence[str]) -> set[str]:
    """The characters of these segments that the tokenizer loses when they stand alone."""
    points = np.flatnonzero(np.bincount(code_points("".join(segments))))
    alphabet = " ".join(map(chr, points.tolist()))
    return {alphabet[place] for place in np.flatnonzero(tokenizer.encode(alphabet).lost_mask())}


def _edges(segments: Sequence[str]) -> Ints:
    """Where each segment starts, and the last ends, if each has a space before it."""
    return edges_of(np.array([len(text) + 1 for text in segments], dtype=np.int32))


@dataclass(frozen=True)
class Shipped:
    """A tokenizer's counts on FLORES-200. They need no vocabulary on disk."""

    fingerprint: str
    """Of the file that was counted."""
    basis: Basis = Basis.OWN

    def counts(self, code: str) -> Counts:
        return Counts(*_rows(self.fingerprint, Counts._fields, code))


def shipped(tokenizer: Tokenizer | str) -> Shipped | None:
    """The counts, if tokviz has any, of a tokenizer or of a name whose file is known without a download."""
    if isinstance(tokenizer, str):
        try:
            entry = resolve(tokenizer)
        except InputError:
            return None
        fingerprint, basis = _fingerprint(entry), Basis.ASSUMED if entry.counts_like else entry.basis
        return Shipped(fingerprint, basis) if fingerprint and counts_file(fingerprint).is_file() else None
    if not counts_file(tokenizer.fingerprint).is_file():
        return None
    # A rank file has one fingerprint whichever pattern the user chose for it.
    same = tokenizer.file_variant == _arrays(tokenizer.fingerprint)["pattern"]
    return Shipped(tokenizer.fingerprint, tokenizer.basis) if same else None


def shipped_sizes(code: str) -> Sizes:
    return Sizes(*_rows("sizes", Sizes._fields, code))


def counts_file(key: str) -> Path:
    return asset("corpora", "flores200", f"{key}.npz")


def _fingerprint(entry: Entry) -> str:
    if shared := entry.counts or entry.counts_like:
        other = catalog().tokenizers.get(shared)
        return _fingerprint(other) if other else shared
    return _installed(entry) if entry.package else entry.sha256


@cache
def _installed(entry: Entry) -> str:
    """Hashing a package's file is far quicker than loading its vocabulary."""
    path = downloads.on_disk(entry)
    return formats.fingerprint(read_file(path)) if path else ""


def _rows(key: str, fields: tuple[str, ...], code: str) -> list[NDArray[np.int32]]:
    row = list(flores200().languages).index(code)
    return [_arrays(key)[field][row].astype(np.int32) for field in fields]


@cache
def _arrays(key: str) -> dict[str, NDArray[np.uint16]]:
    with np.load(counts_file(key)) as file:
        return dict(file)


TokenCounter = Tokenizer | Shipped

# Numbers only, and weakly held: they go when the visitor's corpus or tokenizer does.
_counts: WeakKeyDictionary[Corpus, WeakKeyDictionary[Tokenizer, dict[tuple[bool, bool], dict[str, Counts]]]]
_counts = WeakKeyDictionary()
_sizes: WeakKeyDictionary[Corpus, dict[tuple[str, bool], Sizes]] = WeakKeyDictionary()


@dataclass(frozen=True)
class CorpusCounts:
    """One corpus, counted in one way."""

    corpus: Corpus
    as_is: bool = False
    joined: bool = False

    def __post_init__(self) -> None:
        if not self.corpus.texts and (self.as_is or self.joined):
            raise InputError(
                "tokviz has only FLORES-200's counts, of single sentences in NFC. "
                "To count it as is or joined, download it and give its folder as the corpus."
            )

    def sizes(self, code: str) -> Sizes:
        if not self.corpus.texts:
            return shipped_sizes(code)
        known = _sizes.setdefault(self.corpus, {})
        if (code, self.as_is) not in known:
            known[code, self.as_is] = sizes(self.corpus.segments(code, as_is=self.as_is))
        return known[code, self.as_is]

    def counts(self, counter: TokenCounter, code: str) -> Counts:
        """What is shipped, or what `prepare` has counted."""
        return counter.counts(code) if isinstance(counter, Shipped) else self._known(counter)[code]

    def counter(self, name: str, tokenizer: TokenCounter) -> TokenCounter:
        """The tokenizer itself or, where the corpus has no text, its shipped counts."""
        if self.corpus.texts or isinstance(tokenizer, Shipped):
            return tokenizer
        if found := shipped(tokenizer):
            return found
        raise InputError(
            f"tokviz has no FLORES-200 counts for {name}, and may not hold the text. "
            "Use the UDHR (udhr), or download FLORES-200 and give its folder as the corpus."
        )

    def prepare(self, counters: Iterable[TokenCounter], codes: Collection[str], progress: Progress) -> None:
        """Count all that is not yet known. Short translations go several at a time, which is quicker."""
        size = max(1, _SEGMENTS_AT_A_TIME // self.corpus.length)
        work = []
        for tokenizer in (counter for counter in counters if isinstance(counter, Tokenizer)):
            wanted = [code for code in codes if code not in self._known(tokenizer)]
            work += [(tokenizer, wanted[start : start + size]) for start in range(0, len(wanted), size)]
        pool = ThreadPoolExecutor(2)  # the libraries release the GIL
        try:
            for done, _ in enumerate(pool.map(lambda job: self._count(*job), work), start=1):
                progress(done, len(work))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # a page that is left stops counting

    def _count(self, tokenizer: Tokenizer, codes: list[str]) -> None:
        texts = [self.corpus.segments(code, as_is=self.as_is) for code in codes]
        if self.joined:
            found = [count_joined(tokenizer, segments, self.corpus.file_ends) for segments in texts]
        else:
            together = count_apart(tokenizer, [text for segments in texts for text in segments])
            found = list(map(Counts, *(np.split(column, len(codes)) for column in together)))
        self._known(tokenizer).update(zip(codes, found, strict=True))

    def _known(self, tokenizer: Tokenizer) -> dict[str, Counts]:
        forms = _counts.setdefault(self.corpus, WeakKeyDictionary()).setdefault(tokenizer, {})
        return forms.setdefault((self.as_is, self.joined), {})
