"""A text layer by layer: graphemes, code points, UTF-8 bytes, and where tokens cut those bytes."""

import codecs
from typing import NamedTuple

import numpy as np

from tokviz.text import Ints, code_points, distinct
from tokviz.tokenization import Kind, Tokenization
from tokviz.unicode.characters import describe

COLUMNS = ("character", "code_point", "name", "category", "script", "block", "bytes", "count", "first_at")


class Lengths(NamedTuple):
    graphemes: int
    code_points: int
    utf16_units: int
    bytes: int


class Cell(NamedTuple):
    """A token over a span of the text's bytes; or several, where a normalizer leaves no cut between them."""

    start: int
    end: int
    ids: list[int | None]
    """None for each, where the tokenizer has no IDs."""
    texts: list[str]
    """What each stands for; in hex, if that is not whole characters."""
    unknown: bool


def lengths(text: str, graphemes: int) -> Lengths:
    """A byte that is not UTF-8, kept by `surrogateescape`, counts as one of each."""
    points = code_points(text)
    bad_bytes = int(np.count_nonzero((points >= 0xDC80) & (points <= 0xDCFF)))
    size = len(text.encode("utf-8", "surrogatepass")) - 2 * bad_bytes
    return Lengths(graphemes, len(text), len(text) + int(np.count_nonzero(points > 0xFFFF)), size)


def character_rows(text: str) -> list[dict[str, object]]:
    """One row of `COLUMNS` for each distinct character, in order of first use."""
    points, places = distinct(code_points(text))
    firsts = np.full(len(points), len(text))
    np.minimum.at(firsts, places, np.arange(len(text)))
    return [
        dict(zip(COLUMNS, (char, *describe(char), count, at), strict=True))
        for at, char, count in sorted(
            zip(firsts.tolist(), map(chr, points), np.bincount(places).tolist(), strict=True)
        )
    ]


def matching(rows: list[dict[str, object]], query: str) -> list[dict[str, object]]:
    """The rows of the characters themselves if the query is one character, else those that mention it."""
    if len(query) == 1:
        return [row for row in rows if row["character"] == query]
    wanted = query.strip().casefold()
    return [row for row in rows if any(wanted in str(row[column]).casefold() for column in COLUMNS[:7])]


def window(boundaries: Ints, start: int, size: int) -> tuple[int, int]:
    """About `size` code points from `start`, in whole graphemes unless one is longer than that."""
    length = int(boundaries[-1])
    start = max(min(start, length - 1), 0)
    first = int(boundaries[np.searchsorted(boundaries, start, side="right") - 1])
    first = first if start - first < size // 2 else start
    last = int(boundaries[np.searchsorted(boundaries, first + size, side="right") - 1])
    return first, last if last > start else min(first + size, length)


def cells(result: Tokenization, start: int, end: int) -> list[Cell]:
    r"""The tokens over a span of code points, with their places in bytes from its start.

    A token that goes on beyond the span has a place outside it.

    >>> import tokviz
    >>> [cell[:2] for cell in cells(tokviz.load("llama3").encode("a🦊"), 0, 2)]
    [(0, 1), (1, 3), (3, 4), (4, 5)]
    """
    text = result.text[start:end]
    offsets = np.cumsum([0, *(len(char.encode()) for char in text)]).tolist()

    def place(position: int) -> int:
        return -1 if position < start else offsets[-1] + 1 if position > end else offsets[position - start]

    found: list[Cell] = []
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    inside = None
    shown = (result.starts < end + (end == len(result.text))) & (
        np.maximum(result.ends, result.starts + 1) > start
    )
    for token in map(result.__getitem__, np.flatnonzero(shown).tolist()):
        data = result.vocabulary.token_bytes(token.id)
        first, last = place(token.start) if inside is None else inside, place(token.end)
        decoder.decode(data)
        begun, inside = decoder.getstate()[0], None
        if begun and start < token.end <= end and result.text[token.end - 1].encode().startswith(begun):
            last = inside = place(token.end - 1) + len(begun)
        ids, texts = [result.shown_id(token.id)], [_spelling(token.piece, data)]
        cell = Cell(first, last, ids, texts, token.kind is Kind.UNKNOWN)
        if found and (first < found[-1].end or first == last or found[-1].start == found[-1].end):
            cell = _joined(found.pop(), cell)
        found.append(cell)
    return found


def _spelling(piece: str, data: bytes) -> str:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return data.hex(" ").upper()
    return piece if piece == f"##{text}" else text


def _joined(first: Cell, second: Cell) -> Cell:
    end = max(first.end, second.end)
    return Cell(
        first.start, end, first.ids + second.ids, first.texts + second.texts, first.unknown or second.unknown
    )
