"""What the readers of each workbook format share: a sheet as its filled cells, and the limits on them."""

import datetime
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol
from xml.parsers import expat

from tokviz.errors import InputError, LimitError
from tokviz.limits import MAX_UNPACKED_BYTES

MAX_SHEET_CELLS = 20_000_000
_BLOCK = 1 << 20


class SparseRow(NamedTuple):
    number: int
    """From 1."""
    columns: Sequence[int]
    """Where each cell is, from 0. Empty cells need not be among them."""
    cells: Sequence[str]


class Book(Protocol):
    @property
    def visible(self) -> Mapping[str, bool]:
        """Every worksheet, in order."""

    def sizes(self, sheets: Sequence[str]) -> list[int]:
        """How much each holds, in any one unit. No sheet is refused for it."""

    def check(self, sheet: str) -> None:
        """Refuse a sheet that is past a limit."""

    def rows(self, sheet: str) -> list[SparseRow]: ...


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


def date_text(days: float, since_1904: bool, *, elapsed: bool = False) -> str:
    """Excel keeps a date, a time of day and a duration alike as a number of days.

    >>> date_text(45352, False), date_text(0.75, False), date_text(1.5, False, elapsed=True)
    ('2024-03-01', '18:00:00', '1 day, 12:00:00')
    """
    from xlrd.xldate import xldate_as_datetime

    try:
        if elapsed:
            return cell_text(datetime.timedelta(milliseconds=round(days * 86_400_000)))
        moment = xldate_as_datetime(days, since_1904)
    except (OverflowError, ValueError):
        return cell_text(days)
    return cell_text(moment.time() if days < 1 else moment)


def check_sheet(book: str, sheet: str, *, cells: int = 0, size: int = 0) -> None:
    """`size` is of the sheet's XML, or of its text with every shared or repeated string written out."""
    if cells > MAX_SHEET_CELLS:
        excess = f"has over the limit of {MAX_SHEET_CELLS:,} cells"
    elif size > MAX_UNPACKED_BYTES:
        excess = f"unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**9} GB"
    else:
        return
    raise LimitError(f"Sheet “{sheet[:40]}” of {book} {excess}. Split it, or save it as CSV.")


def blocks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """The library gives no more than the size that a part states, so that size can be trusted."""
    with archive.open(part) as stream:
        while block := stream.read(_BLOCK):
            yield block


def parse(
    book: str,
    data: Iterator[bytes],
    start: Callable[[str, dict[str, str]], None],
    end: Callable[[str], None] | None = None,
    text: Callable[[str], None] | None = None,
) -> None:
    """Stream some XML. A name comes as its namespace, a space and its local part, whatever its prefix."""

    def doctype(_name: str, _system: str | None, _public: str | None, has_declarations: bool) -> None:
        if has_declarations:  # they could multiply the text; expat never fetches those that are elsewhere
            raise InputError(f"{book} declares XML entities, which are not read. Save it again as .xlsx.")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = doctype
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    for block in data:
        parser.Parse(block)
    parser.Parse(b"", True)
