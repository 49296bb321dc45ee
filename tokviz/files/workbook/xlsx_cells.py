"""An Excel sheet's filled cells, streamed from its XML, in time and memory that ignore where they lie.

No library does this: calamine fills the rectangle, and openpyxl pads each row and is several times slower.
"""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tokviz.files.workbook.worksheet import SparseRow, cell_text, date_text, parse

_BUILT_IN_DATES = {str(number): "d" for number in (*range(14, 23), 45, 47)} | {"46": "[h]"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]')
_ELAPSED = re.compile(r"\[[hms]+\]")
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")


class Lookups(NamedTuple):
    """What cells refer to by number."""

    strings: Sequence[str]
    dates: Mapping[str, bool]
    """The styles that show a date or a time, and whether it is time elapsed."""
    since_1904: bool


@lru_cache(maxsize=1 << 14)
def column_index(letters: str) -> int:
    """
    >>> column_index("A"), column_index("XFD")
    (0, 16383)
    """
    if not re.fullmatch(r"[A-Za-z]{1,3}", letters):
        raise ValueError("not a column")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1])) - 1


def date_styles(elements: Sequence[tuple[str, dict[str, str]]]) -> dict[str, bool]:
    codes, formats, group = dict(_BUILT_IN_DATES), [], ""
    for tag, found in elements:
        if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            group = tag
        elif (group, tag) == ("numFmts", "numFmt"):
            codes[found["numFmtId"]] = _LITERAL.sub("", found.get("formatCode", "").lower()).split(";")[0]
        elif (group, tag) == ("cellXfs", "xf"):
            formats.append(codes.get(found.get("numFmtId", ""), ""))
    return {
        str(style): bool(_ELAPSED.search(code))
        for style, code in enumerate(formats)
        if set(code) & set("dmyhs")
    }


class _Names(dict[str, str]):
    """A tag without its namespace, which differs between the standard's two forms."""

    def __missing__(self, tag: str) -> str:
        return self.setdefault(tag, tag.rpartition(" ")[2])


def shared_strings(book: str, data: Iterator[bytes]) -> list[str]:
    reader = _Reader(Lookups((), {}, False))
    parse(book, data, reader.start, reader.end, reader.characters.append)
    return reader.strings


def stream_rows(book: str, data: Iterator[bytes], lookups: Lookups) -> list[SparseRow]:
    reader = _Reader(lookups)
    parse(book, data, reader.start, reader.end, reader.characters.append)
    return [SparseRow(number, *row) for number, row in sorted(reader.rows.items())]


class _Reader:
    """A row or a cell with no address follows the one before it."""

    def __init__(self, lookups: Lookups) -> None:
        self.rows: dict[int, tuple[list[int], list[str]]] = {}
        self.strings: list[str] = []
        self.characters: list[str] = []
        self._lookups, self._names = lookups, _Names()
        self._row, self._column = 0, -1
        self._cell: dict[str, str] = {}
        self._pieces: list[str] = []
        self._is_phonetic = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.characters.clear()
        name = self._names[tag]
        if name == "c" or name == "si":
            self._cell, self._pieces = attributes, []
        elif name == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), -1
        elif name == "rPh":  # how Japanese text is read aloud, which is no part of it
            self._is_phonetic = True

    def end(self, tag: str) -> None:
        name = self._names[tag]
        if name == "v":
            self._pieces = self.characters.copy()
        elif name == "c":
            self._end_cell()
        elif name == "t" and not self._is_phonetic:
            self._pieces += self.characters
        elif name == "si":
            self.strings.append(_unescaped("".join(self._pieces)))
        elif name == "rPh":
            self._is_phonetic = False

    def _end_cell(self) -> None:
        if address := self._cell.get("r"):
            letters = address.rstrip("0123456789")
            self._column, self._row = column_index(letters), int(address[len(letters) :] or self._row)
        else:
            self._column += 1
        if self._pieces and (text := self._text("".join(self._pieces))):
            columns, cells = self.rows.get(self._row) or self.rows.setdefault(self._row, ([], []))
            columns.append(self._column)
            cells.append(text)

    def _text(self, value: str) -> str:
        kind, (strings, dates, since_1904) = self._cell.get("t", "n"), self._lookups
        if kind == "s":
            return strings[int(value)]
        if kind == "b":
            return cell_text(value.strip() not in ("0", "false"))
        try:
            if kind == "d":
                return cell_text(datetime.datetime.fromisoformat(value))
            if kind == "n" and (style := self._cell.get("s", "0")) in dates:
                return date_text(float(value), since_1904, elapsed=dates[style])
            if kind == "n":
                return cell_text(float(value))
        except ValueError:
            return value
        return "" if kind == "e" else _unescaped(value)


def _unescaped(text: str) -> str:
    r"""Excel spells control characters so, since XML cannot hold them.

    >>> _unescaped("a_x000D_\nb")
    'a\r\nb'
    """
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text
