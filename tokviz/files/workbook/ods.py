"""OpenDocument spreadsheets, streamed: the libraries for them fill every sheet's rectangle, or hold a tree.

Cells have no addresses. Each follows the last, and a cell or a row may stand for a run of equal ones.
"""

import datetime
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tokviz.errors import InputError, LimitError
from tokviz.files.workbook.worksheet import MAX_SHEET_CELLS, SparseRow, blocks, cell_text, check_sheet, parse
from tokviz.limits import MAX_UNPACKED_BYTES

_OFFICE, _TABLE, _TEXT, _STYLE, _DRAWING = (
    f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0 "
    for name in ("office", "table", "text", "style", "drawing")
)
_SHEET, _ROW, _PARAGRAPH = f"{_TABLE}table", f"{_TABLE}table-row", f"{_TEXT}p"
_CELLS = {f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"}
_ROWS_REPEATED, _COLUMNS_REPEATED = f"{_TABLE}number-rows-repeated", f"{_TABLE}number-columns-repeated"
_TYPE = f"{_OFFICE}value-type"
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_ASIDES = (f"{_OFFICE}annotation", _DRAWING)
"""Comments and shapes lie inside cells, and have paragraphs and even tables of their own."""
_LONGEST_SPACE = 32_767
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")

Run = tuple[int, int, str]
"""The first column, how many columns, and the text in each."""


@dataclass
class _Sheet:
    visible: bool
    rows: list[tuple[range, list[Run]]] = field(default_factory=list)
    cells: int = 0
    characters: int = 0


class OdsBook:
    """All the sheets are in one part, so all are read. Runs stay runs until a sheet's rows are asked for."""

    def __init__(self, name: str, archive: zipfile.ZipFile) -> None:
        if archive.getinfo("content.xml").file_size > MAX_UNPACKED_BYTES:
            raise LimitError(
                f"{name} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**9} GB. Save it as CSV."
            )
        manifest = "META-INF/manifest.xml"
        if manifest in archive.namelist() and b"encryption-data" in next(blocks(archive, manifest), b""):
            raise InputError(f"{name} has a password. Save a copy without one.")
        reader = _Reader(name)
        parse(name, blocks(archive, "content.xml"), reader.start, reader.end, reader.text)
        self._name, self._sheets = name, reader.sheets
        self.visible = {title: sheet.visible for title, sheet in reader.sheets.items()}

    def sizes(self, sheets: Sequence[str]) -> list[int]:
        return [self._sheets[sheet].cells for sheet in sheets]

    def check(self, sheet: str) -> None:
        found = self._sheets[sheet]
        check_sheet(self._name, sheet, cells=found.cells, size=found.characters)

    def rows(self, sheet: str) -> list[SparseRow]:
        self.check(sheet)
        rows: list[SparseRow] = []
        for numbers, runs in self._sheets[sheet].rows:
            columns: list[int] = []
            cells: list[str] = []
            for first, count, text in runs:
                columns += range(first, first + count)
                cells += [text] * count
            rows += [SparseRow(number, columns, cells) for number in numbers]
        return rows


class _Reader:
    def __init__(self, name: str) -> None:
        self.sheets: dict[str, _Sheet] = {}
        self._name, self._sheet = name, _Sheet(False)
        self._style, self._hidden_styles = "", set[str]()
        self._numbers, self._runs, self._column = range(1, 1), list[Run](), 0
        self._cell: dict[str, str] = {}
        self._pieces: list[str] = []
        self._in_paragraph, self._aside_depth, self._spaces = False, 0, 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._aside_depth:
            self._aside_depth += 1
        elif tag in _CELLS:
            self._cell, self._pieces = attributes, []
        elif tag == _PARAGRAPH:
            self._in_paragraph = True
            self._pieces.append("\n" if self._pieces else "")
        elif tag == _ROW:
            first = self._numbers.stop
            self._numbers = range(first, first + max(1, int(attributes.get(_ROWS_REPEATED, 1))))
            self._runs, self._column = [], 0
        elif tag in _SPACES:
            count = min(max(1, int(attributes.get(f"{_TEXT}c", 1))), _LONGEST_SPACE)
            self._spaces += count
            check_sheet(self._name, next(reversed(self.sheets), ""), size=self._spaces)
            self._pieces.append(_SPACES[tag] * count)
        elif tag == _SHEET:
            self._sheet = _Sheet(attributes.get(f"{_TABLE}style-name") not in self._hidden_styles)
            self.sheets.setdefault(attributes.get(f"{_TABLE}name", ""), self._sheet)
            self._numbers = range(1, 1)
        elif tag.startswith(_ASIDES):
            self._aside_depth = 1
        elif tag == f"{_STYLE}style":
            self._style = attributes.get(f"{_STYLE}name", "")
        elif tag == f"{_STYLE}table-properties" and attributes.get(f"{_TABLE}display") == "false":
            self._hidden_styles.add(self._style)

    def text(self, data: str) -> None:
        if self._in_paragraph and not self._aside_depth:
            self._pieces.append(data)

    def end(self, tag: str) -> None:
        if self._aside_depth:
            self._aside_depth -= 1
        elif tag == _PARAGRAPH:
            self._in_paragraph = False
        elif tag in _CELLS:
            cell, sheet = self._cell, self._sheet
            count = max(1, int(cell[_COLUMNS_REPEATED])) if _COLUMNS_REPEATED in cell else 1
            if text := _value(cell, "".join(self._pieces)):
                copies = count * (self._numbers.stop - self._numbers.start)
                sheet.cells += copies
                sheet.characters += copies * len(text)
                if sheet.cells <= MAX_SHEET_CELLS:
                    self._runs.append((self._column, count, text))
            self._column += count
        elif tag == _ROW and self._runs:
            self._sheet.rows.append((self._numbers, self._runs))


def _value(cell: dict[str, str], shown: str) -> str:
    """The paragraphs of a number or a date hold it as it is formatted, so its attribute is taken instead."""
    kind = cell.get(_TYPE)
    if kind is None or kind == "string":
        return cell.get(f"{_OFFICE}string-value", shown)
    with suppress(KeyError, ValueError, OverflowError):
        if kind == "boolean":
            return cell[f"{_OFFICE}boolean-value"].upper()
        if kind == "date":
            return cell_text(datetime.datetime.fromisoformat(cell[f"{_OFFICE}date-value"]))
        if kind != "time":
            return cell_text(float(cell[f"{_OFFICE}value"]))
        if parts := _DURATION.fullmatch(cell[f"{_OFFICE}time-value"]):
            hours, minutes, seconds = map(float, parts.groups())
            span = datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds)
            return cell_text(span if span.days else (datetime.datetime.min + span).time())
    return shown
