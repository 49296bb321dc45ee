"""Entries by their text, ID or script. A search reads back what a list of entries shows."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from tokviz.engines import Tokenizer
from tokviz.engines.per_tokenizer import per_tokenizer
from tokviz.errors import InputError
from tokviz.text import Ints, well_formed
from tokviz.unicode.characters import read_back, spelled_out
from tokviz.vocabulary.index import Index, Packed, index
from tokviz.vocabulary.one_token import normalized, word_tokens

_BYTE = re.compile(r"\\x([0-9a-fA-F]{2})")
_WORD_MARKER = re.compile("^Ġ|▁")
_CONTINUATION = re.compile("^##(?=[^#])")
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


def as_word(query: str) -> str:
    r"""The text that a query asks about; "" if it can only mean a part of a word or of a character.

    >>> [as_word(query) for query in ("Ġthe", "·of·the", "col·legi", "##ing", r"\xe0")]
    [' the', ' of the', 'col·legi', '', '']
    """
    if _BYTE.search(query) or _CONTINUATION.match(query):
        return ""
    spaced = query.replace("·", " ") if query.startswith("·") else _WORD_MARKER.sub(" ", query)
    return well_formed(read_back(spaced))[0]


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
    r"""The entries that contain a text, in any case or normal form, or as the tokenizer normalizes it.

    First comes the token that the text encodes to, then the entries that are just that text, with or without
    a space before it, then the shortest. The query may be spelled as entries are shown (`·the`, `\xe0\xa4`)
    or as pieces are (`Ġthe`, `##ing`).
    """
    found = index(tokenizer)
    rows = np.arange(len(found.ids), dtype=np.int32)
    if query:
        typed, word = _spellings(tokenizer, well_formed(query)[0]), as_word(query)
        forms = [normalized(tokenizer, word), *(unicodedata.normalize(form, word) for form in ("NFC", "NFD"))]
        exact = typed | {form.encode() for form in forms if form.strip()}
        rows = np.unique(np.concatenate([_folded(tokenizer).containing(_fold(data)) for data in exact]))
        rows = rows[np.argsort(found.lengths[rows], kind="stable")]
        first = [
            found.ids.searchsorted(_whole_word_ids(tokenizer, word)),
            *(_spelled(found, rows, group) for group in (typed, exact, {b" " + data for data in exact})),
        ]
        rows = np.concatenate([*first, rows]).astype(np.int32)
        rows = rows[np.sort(np.unique(rows, return_index=True)[1])]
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


def _whole_word_ids(tokenizer: Tokenizer, word: str) -> list[int]:
    forms = word_tokens(tokenizer, word) if word.strip() else ()
    return [form.tokens[0].id for form in forms if form and form.is_one_token]


def _spelled(found: Index, rows: Ints, spellings: set[bytes]) -> Ints:
    """Those of some rows that mean just one of these."""
    same_size = rows[np.isin(found.meanings.sizes[rows], list(map(len, spellings)))]
    return same_size[[found.meanings[row] in spellings for row in same_size]]


def _spellings(tokenizer: Tokenizer, query: str) -> set[bytes]:
    """Every way to take a query, as bytes. It is always also taken as it stands."""
    texts = {query, _WORD_MARKER.sub(" ", query), _CONTINUATION.sub("", query)}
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
