"""Excel and OpenDocument workbooks. Their formats cannot be streamed: one sheet is held in memory."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, BinaryIO
from xml.parsers import expat

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.files.sources import Source, opened
from tokviz.files.table import Choices, Format, Row, Table, find_name, quoted_names, read_grid

_COVER_SHARE = 0.2
_MAX_UNPACKED_BYTES = 1_000_000_000
_MAX_CELLS = 20_000_000
_EXCEL_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^>/]{0,100}>')

Corner = tuple[int, int]
"""The last row and the last column with a filled cell, from 0."""


def open_workbook(source: Source, choices: Choices) -> Table:
    with opened(source) as stream, _explained(source.name):
        check_extent(source.name, stream)
        stream.seek(0)
        with CalamineWorkbook.from_filelike(stream) as book:
            sheets = tuple(s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)
            index = find_name(_main_sheet(book) if choices.sheet is None else choices.sheet, sheets)
            if index is None:
                raise InputError(
                    f"{source.name} has no sheet “{choices.sheet}”. Choose from {quoted_names(sheets)}."
                )
            values = book.get_sheet_by_name(sheets[index]).to_python(skip_empty_area=False)

    def grid() -> Iterator[Row]:
        return (Row(number, list(map(cell_text, row))) for number, row in enumerate(values, start=1))

    name = f"sheet “{sheets[index]}” of {source.name}"
    columns, header_row, rows, in_doubt = read_grid(name, grid, choices.header_row)
    chosen = replace(choices, sheet=sheets[index], separator=None, header_row=header_row, quotes=None)
    return Table(source.name, Format.WORKBOOK, columns, chosen, rows, lambda: len(values), in_doubt, sheets)


def cell_text(value: object) -> str:
    """A value as a spreadsheet shows it when the cell has no format.

    >>> [cell_text(value) for value in (7.0, 0.1 + 0.2, True, datetime.datetime(2024, 3, 1))]
    ['7', '0.3', 'TRUE', '2024-03-01']
    """
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e17 else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def _main_sheet(book: CalamineWorkbook) -> str:
    """The first visible sheet, passing over any that is small enough to be a cover or a note."""
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    if len(names) < 2:
        return names[0] if names else worksheets[0].name
    sizes = [sheet.height * sheet.width for sheet in map(book.get_sheet_by_name, names)]
    return next(name for name, size in zip(names, sizes, strict=True) if size >= _COVER_SHARE * max(sizes))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (TokvizError, KeyboardInterrupt):
        raise
    except PasswordError as error:
        raise InputError(f"{name} has a password. Save a copy without one.") from error
    except BaseException as error:  # on a damaged file the library may panic, which is no `Exception`
        raise InputError(
            f"{name} is damaged, or is not a workbook. Save it again as .xlsx or CSV."
        ) from error


def check_extent(name: str, stream: BinaryIO) -> None:
    """Refuse a sheet that is too large, before the library opens it.

    The library sets aside memory for a sheet's whole rectangle, however few cells are filled, and ends the
    process if there is too little. The old `.xls` format cannot pass the limit.
    """
    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise LimitError(f"{name} unpacks to over the limit of 1 GB. Save the sheet as CSV.")
        members = archive.namelist()
        if "xl/workbook.bin" in members:
            raise InputError(f"{name} is a binary workbook, which is not read. Save it as .xlsx or CSV.")
        if "content.xml" not in members and not any(member.startswith("xl/") for member in members):
            raise InputError(
                f"{name} is an archive or a document, not a workbook. Give the table that is in it."
            )
        corners = [_excel_corner(archive.open(sheet)) for sheet in filter(_EXCEL_SHEET.fullmatch, members)]
        if "content.xml" in members:
            corners += _open_document_corners(archive.open("content.xml"))
    for row, column in corners:
        if (row + 1) * (column + 1) > _MAX_CELLS:
            raise LimitError(
                f"A sheet of {name} reaches cell {xl_rowcol_to_cell(row, column)}, over the limit of "
                f"{_MAX_CELLS:,} cells. Delete the stray cells, or save the sheet as CSV."
            )


def _excel_corner(sheet: IO[bytes]) -> Corner:
    """A sheet's own record of its size is no use: it also counts cells that only have a format."""
    columns, height, overlap = {b"A"}, 1, b""
    while block := sheet.read(1 << 20):
        cells, overlap = _FILLED_CELL.findall(overlap + block), block[-200:]
        columns.update(letters for letters, _ in cells)
        height = max(height, int(cells[-1][1]) if cells else 0)
    last = max(columns, key=lambda letters: (len(letters), letters))
    return height - 1, xl_cell_to_rowcol(f"{last.decode()}1")[1]


def _open_document_corners(content: IO[bytes]) -> list[Corner]:
    """Cells have no addresses here: each follows the last, and may stand for a run of equal ones."""
    corners: list[Corner] = []
    rows = columns = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal rows, columns
        if tag == "table:table":
            corners.append((0, 0))
            rows = 0
        elif tag == "table:table-row":
            rows, columns = rows + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            columns += int(attributes.get("table:number-columns-repeated", 1))
            if any(key.startswith(("office:", "table:formula")) for key in attributes):
                corners[-1] = rows - 1, max(corners[-1][1], columns - 1)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(content)
    return corners
