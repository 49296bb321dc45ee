"""Entries by their text, ID or script. A search reads back what a list of entries shows."""

import re
from collections.abc import Sequence

import numpy as np

from tokviz.engines import Tokenizer
from tokviz.engines.per_tokenizer import per_tokenizer
from tokviz.errors import InputError
from tokviz.text import Ints, well_formed
from tokviz.unicode.characters import read_back, spelled_out
from tokviz.vocabulary.index import Packed, index

_BYTE = re.compile(r"\\x([0-9a-fA-F]{2})")
_ID_RANGE = re.compile(r"([0-9]{1,9})(?:[-–]([0-9]{1,9}))?")


def visible(text: str, most: int = 600) -> str:
    r"""The start of an entry's text with nothing unseen, marked as in the token view.

    >>> visible(" a\n\u200b")
    '·a↵⟨ZWSP⟩'
    """
    return spelled_out(text.replace(" ", "·"), most)


def as_meant(shown: str) -> bytes:
    r"""The bytes of an entry, from the way that it is shown.

    >>> as_meant(r"·a⟨CR⟩\xe0")
    b' a\r\xe0'
    """
    parts = _BYTE.split(well_formed(read_back(shown.replace("·", " ")))[0])
    return b"".join(bytes.fromhex(part) if place % 2 else part.encode() for place, part in enumerate(parts))


def id_ranges(text: str) -> list[range]:
    """
    >>> id_ranges("[7, 100-102]")
    [range(7, 8), range(100, 103)]
    """
    ranges = []
    for part in filter(None, re.split(r"[\s,;\[\]]+", re.sub(r" ?([-–]) ?", r"\1", text))):
        match = _ID_RANGE.fullmatch(part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise InputError(f"{part[:40]!r} is not an ID or a range of IDs. Write them as: 7, 100-120.")
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return ranges


def by_text(tokenizer: Tokenizer, query: str, script: str = "") -> Ints:
    r"""The entries that contain a text in any case: those that are just that text first, then the shortest.

    The query may be spelled as entries are shown (`·the`, `\xe0\xa4`) or as pieces are (`Ġthe`, `##ing`).
    """
    found = index(tokenizer)
    rows = np.arange(len(found.ids), dtype=np.int32)
    if query:
        folded, spellings = _folded(tokenizer), _spellings(tokenizer, well_formed(query)[0])
        rows = np.unique(np.concatenate([folded.containing(_fold(spelling)) for spelling in spellings]))
        rows = rows[np.argsort(found.lengths[rows], kind="stable")]
        same_size = rows[np.isin(found.meanings.sizes[rows], [len(spelling) for spelling in spellings])]
        exact = np.isin(rows, [row for row in same_size if found.meanings[row] in spellings])
        rows = np.concatenate([rows[exact], rows[~exact]])
    return rows[found.in_script(script)[rows]] if script else rows


def by_id(tokenizer: Tokenizer, ranges: Sequence[range], script: str = "") -> Ints:
    """The entries with these IDs, in the order asked for."""
    found = index(tokenizer)
    unseen = found.in_script(script) if script else np.ones(len(found.ids), dtype=bool)
    rows = [np.empty(0, dtype=np.int32)]
    for first, end in found.ids.searchsorted([(wanted.start, wanted.stop) for wanted in ranges]):
        rows.append((first + np.flatnonzero(unseen[first:end])).astype(np.int32))
        unseen[first:end] = False
    return np.concatenate(rows)


def _spellings(tokenizer: Tokenizer, query: str) -> set[bytes]:
    """Every way to take a query, as bytes. It is always also taken as it stands."""
    texts = {query, re.sub("^Ġ|▁", " ", query), re.sub("^##(?=[^#])", "", query)}
    spellings = {
        as_meant(query),
        as_meant(query.removeprefix("◌") or query),
        *(text.encode() for text in texts),
    }
    # Alone, `é` is far more likely the letter than the piece for byte e9.
    if len(query) > 1 and (data := tokenizer.piece_bytes(query)) is not None:
        spellings.add(data)
    return spellings


def _fold(data: bytes) -> bytes:
    if data.isascii():
        return data.lower()
    return data.decode("utf-8", "surrogateescape").casefold().encode("utf-8", "surrogateescape")


@per_tokenizer
def _folded(tokenizer: Tokenizer) -> Packed:
    return Packed([_fold(data) for data in index(tokenizer).meanings])
