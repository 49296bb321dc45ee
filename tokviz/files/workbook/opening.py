"""A workbook's sheets as tables. Time and memory follow the cells that hold something, wherever they lie."""

import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import BinaryIO

from xlsxwriter.utility import xl_rowcol_to_cell

from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.files.sources import OLE, Source, opened
from tokviz.files.table import SAMPLE_ROWS, Choices, Format, Row, Table, find_name, quoted_names, read_grid
from tokviz.files.workbook.ods import OdsBook
from tokviz.files.workbook.worksheet import MAX_SHEET_CELLS, Book, SparseRow, blocks, check_sheet
from tokviz.files.workbook.xlsx import XlsxBook
from tokviz.text import counted

_COVER_SHARE = 0.2
_STRAY_GAP = 26
"""Lone cells that are more columns than this to the right of a table are no part of it."""
_NOT_WORKBOOKS = {
    "word/document.xml": "is a Word document, not a table. Copy its table into a spreadsheet",
    "ppt/presentation.xml": "is a presentation, not a table. Copy its table into a spreadsheet",
    "Index/Document.iwa": "is in one of Apple's own formats, which are not read. Export it as .xlsx or CSV",
    "xl/workbook.bin": "is a binary workbook, which is not read. Save it as .xlsx or CSV",
    "encrypted-package": "has a password. Save a copy without one",
}

Corner = tuple[int, int]
"""A cell's row and column, from 0."""


def open_workbook(source: Source, choices: Choices) -> Table:
    with opened_workbook(source) as workbook:
        return (
            workbook.main_table(choices) if choices.sheet is None else workbook.table(choices.sheet, choices)
        )


@contextmanager
def opened_workbook(source: Source) -> Iterator["Workbook"]:
    """For reading several sheets. Their tables can be used after it has closed."""
    with opened(source) as stream:
        with _explained(source.name):
            book = _open_book(source.name, stream)
        yield Workbook(source.name, book)


def check_extent(name: str, stream: BinaryIO) -> None:
    """Refuse a workbook if any of its sheets is past a limit. To read one sheet, only that one must pass."""
    with _explained(name):
        book = _open_book(name, stream)
        for sheet in book.visible:
            book.check(sheet)


@dataclass
class Workbook:
    name: str
    _book: Book
    _cells_read: int = 0

    @property
    def sheets(self) -> tuple[str, ...]:
        return tuple(self._book.visible)

    @property
    def visible(self) -> list[str]:
        return [sheet for sheet, is_visible in self._book.visible.items() if is_visible]

    def main_table(self, choices: Choices) -> Table:
        """Where the main sheet is too large, the next that has rows is read, and its summary says so."""
        main = self._main_sheet(self.visible or self.sheets[:1])
        try:
            return self.table(main, choices)
        except LimitError:
            if others := [sheet for sheet in self.visible if sheet != main]:
                with suppress(InputError):
                    table = self.table(self._main_sheet(others), choices)
                    if table.preview(1):
                        notes = table.shape, f"sheet “{main}” is too large to read"
                        return replace(table, shape="; ".join(filter(None, notes)))
            raise

    def _main_sheet(self, names: Sequence[str]) -> str:
        """The first, passing over any that is small enough to be a cover or a note."""
        if len(names) == 1:
            return names[0]
        with _explained(self.name):
            sizes = self._book.sizes(names)
        least = _COVER_SHARE * max(sizes)
        return next(name for name, size in zip(names, sizes, strict=True) if size >= least)

    def is_empty(self, sheet: str) -> bool:
        with _explained(self.name):
            return self._book.sizes([sheet]) == [0]

    def table(self, sheet: str, choices: Choices) -> Table:
        if (index := find_name(sheet, sheets := self.sheets)) is None:
            raise InputError(f"{self.name} has no sheet “{sheet}”. Choose from {quoted_names(sheets)}.")
        sheet = sheets[index]
        if self._cells_read > MAX_SHEET_CELLS:
            raise LimitError(
                f"The sheets of {self.name} have over the limit of {MAX_SHEET_CELLS:,} cells. Choose one."
            )
        with _explained(self.name):
            rows = self._book.rows(sheet)
        used, edge = _used_columns(rows, choices.header_row or 0)
        check_sheet(self.name, sheet, cells=len(rows) * len(used))
        self._cells_read += len(rows) * len(used)
        everything = range(len(used)) if used and used[-1] == len(used) - 1 else None
        in_order = list(used)

        def grid() -> Iterator[Row]:
            for number, columns, cells in rows:
                if columns != everything and columns != in_order:
                    found = dict(zip(columns, cells, strict=True))
                    cells = [found.get(column, "") for column in used]
                yield Row(number, cells)

        names, header_row, body, in_doubt = read_grid(
            f"sheet “{sheet}” of {self.name}", grid, choices.header_row
        )
        chosen = replace(choices, sheet=sheet, separator=None, header_row=header_row, quotes=None)
        last, strays = rows[-1].number, _left_out(_beyond(rows, edge))
        return Table(self.name, Format.WORKBOOK, names, chosen, body, lambda: last, in_doubt, sheets, strays)


def _used_columns(rows: Sequence[SparseRow], first_row: int) -> tuple[list[int], int]:
    """The columns that the top rows fill, and the last one in which a cell is not a stray."""
    filled = (
        [column for column, cell in zip(row.columns, row.cells, strict=True) if cell.strip()]
        for row in rows
        if row.number >= first_row
    )
    counts = Counter(column for row in islice(filter(None, filled), SAMPLE_ROWS) for column in row)
    last = max((column for column, count in counts.items() if count > 1), default=min(counts, default=0))
    for column in sorted(counts):
        if last < column <= last + _STRAY_GAP:
            last = column
    return sorted(column for column in counts if column <= last), last + _STRAY_GAP


def _beyond(rows: Sequence[SparseRow], edge: int) -> list[Corner]:
    return [
        (number - 1, column)
        for number, columns, cells in rows
        if columns and columns[-1] > edge
        for column, cell in zip(columns, cells, strict=True)
        if column > edge and cell.strip()
    ]


def _left_out(strays: Sequence[Corner]) -> str:
    if not strays:
        return ""
    where = f"{'at' if len(strays) == 1 else 'from'} {xl_rowcol_to_cell(*strays[0])}"
    return f"{counted(len(strays), 'stray cell')} {where} left out"


def _open_book(name: str, stream: BinaryIO) -> Book:
    stream.seek(0)
    if stream.read(len(OLE)) == OLE:
        from tokviz.files.workbook.xls import XlsBook

        book: Book = XlsBook(name, OLE + stream.read())
    else:
        book = _open_zipped(name, stream)
    if not book.visible:
        raise InputError(f"{name} has no sheet of cells. Save the table again as .xlsx or CSV.")
    return book


def _open_zipped(name: str, stream: BinaryIO) -> Book:
    archive = zipfile.ZipFile(stream)
    parts = archive.namelist()
    if what := next((what for part, what in _NOT_WORKBOOKS.items() if part in parts), ""):
        raise InputError(f"{name} {what}.")
    if not {"content.xml", "_rels/.rels", "xl/workbook.xml"} & {part.replace("\\", "/") for part in parts}:
        raise InputError(f"{name} is an archive, not a workbook. Give the table that is in it.")
    # The other methods unpack a whole block at once, however large it turns out to be.
    if any(
        part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in archive.infolist()
    ):
        raise InputError(f"{name} is compressed in a way that is not read. Save it again as .xlsx or CSV.")
    if "content.xml" not in parts or "_rels/.rels" in parts:
        return XlsxBook(name, stream, archive)
    if "mimetype" in parts and b"spreadsheet" not in next(blocks(archive, "mimetype"), b"spreadsheet"):
        raise InputError(f"{name} is a document, not a workbook. Copy its table into a spreadsheet.")
    return OdsBook(name, archive)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (TokvizError, KeyboardInterrupt):
        raise
    except BaseException as error:  # on a damaged file calamine may panic, which is no `Exception`
        raise InputError(
            f"{name} is damaged, or is not a workbook. Save it again as .xlsx or CSV."
        ) from error
