"""A table, whatever the file's format, and how its header is found among rows of cells."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice, pairwise
from statistics import median_high
from typing import NamedTuple

from tokviz.errors import InputError
from tokviz.files.sources import encoding_name
from tokviz.text import listed

# In the order that settles a tie: commas come last, because they are the likeliest to be part of the text.
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "none": ""}
SAMPLE_ROWS = 200
TEXT_NAMES = ("text", "content", "prompt", "message", "body", "sentence")

_MOST_LISTED = 12
_MOST_TITLES = 20
_LONGEST_NAME = 80
_NAME = re.compile(r"[^\W\d][\w-]*(?: [\w-]+)?")
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ TZ-]*")
_NUMBERS = re.compile(r"[-+\d\s.,e\[\]]*")
_ASIDE = re.compile(r"\([^()]*\)")
# Five words, or the end of a sentence of two, or a long run in a script that has no spaces.
SENTENCE = re.compile(r"(?:\S+\s+){4}\S|\s\S+[.?!]$|[。？！।؟]$|[\u0e00-\u0eff\u3040-\u9fff]{9}")


class Format(Enum):
    DELIMITED = auto()
    WORKBOOK = auto()
    RECORDS = auto()
    PARQUET = auto()
    STRINGS = auto()
    """A translation file: a row for each key."""


@dataclass(frozen=True)
class Choices:
    """How to read a file. What is `None` is worked out from the file, or does not apply to it."""

    encoding: str = "utf-8"
    sheet: str | None = None
    separator: str | None = None
    """One character, or none for a single column."""
    header_row: int | None = None
    """Counted from 1, as in a spreadsheet. 0 means that there is no header."""
    quotes: bool | None = None
    """Whether quotation marks enclose cells, rather than being part of them."""


class Row(NamedTuple):
    number: int
    """As a spreadsheet would number it: titles, the header and empty rows count."""
    cells: Sequence[str]


@dataclass(frozen=True)
class Table:
    name: str
    format: Format
    columns: tuple[str, ...]
    chosen: Choices
    rows: Callable[[], Iterator[Row]] = field(repr=False)
    """Each call reads from the top. Empty rows are left out, and every row has a cell for each column."""
    rough_length: Callable[[], int] = field(repr=False)
    """About what the last row's number is: enough for a progress bar, and quick."""
    header_in_doubt: bool = False
    sheets: tuple[str, ...] = ()
    shape: str = ""
    """How the rows were made, where they are not simply the file's."""
    read_columns: Callable[[Sequence[int]], Iterator[Row]] | None = field(default=None, repr=False)
    """Where the format can read some columns without the rest."""

    def select(self, columns: Sequence[int]) -> Iterator[Row]:
        """The rows, with the cells of these columns only."""
        if self.read_columns:
            return self.read_columns(columns)
        return (Row(number, [cells[at] for at in columns]) for number, cells in self.rows())

    def preview(self, count: int) -> list[Row]:
        return list(islice(self.rows(), count))

    def column(self, name: str) -> int:
        """The index of a column, whatever its case and outer spaces."""
        index = find_name(name, self.columns)
        if index is None:
            raise InputError(
                f"{self.name} has no column “{name}”. Choose from {quoted_names(self.columns)}, "
                f"or change how it is read ({self.summary})."
            )
        return index

    @property
    def warning(self) -> str:
        """Empty, unless a row of data may have been taken for the header."""
        if not self.header_in_doubt:
            return ""
        return f"Row {self.chosen.header_row} of {self.name} reads like data, but is left out as the header."

    @property
    def summary(self) -> str:
        """What was chosen, in one line."""
        return f"{self._layout}; {self.shape}" if self.shape else self._layout

    @property
    def _layout(self) -> str:
        chosen = self.chosen
        if self.format is Format.RECORDS:
            return f"JSON records, {encoding_name(chosen.encoding)}"
        if self.format in (Format.PARQUET, Format.STRINGS):
            return "Parquet" if self.format is Format.PARQUET else "Translations"
        header = f"header in row {chosen.header_row}" if chosen.header_row else "no header"
        if self.format is Format.WORKBOOK:
            among = f" (one of {len(self.sheets)})" if len(self.sheets) > 1 else ""
            return f"Sheet “{chosen.sheet}”{among}, {header}"
        names = {separator: f"{name}s" for name, separator in SEPARATORS.items()}
        layout = "One column"
        if chosen.separator:
            layout = f"Separated by {names.get(chosen.separator, f'“{chosen.separator}”')}"
        quotes = "" if chosen.quotes else ", quotation marks kept as text"
        return f"{layout}{quotes}, {header}, {encoding_name(chosen.encoding)}"


def text_column(table: Table) -> str:
    """The column called Text or the like, or else the one with the most text."""
    if named := named_column(table, TEXT_NAMES):
        return named
    rows = table.preview(SAMPLE_ROWS)

    def size(at: int) -> tuple[bool, int]:
        cells = [row.cells[at] for row in rows]
        return not all(map(_NUMBERS.fullmatch, cells)), sum(map(len, cells))  # an embedding is no text

    return table.columns[max(range(len(table.columns)), key=size)]


def named_column(table: Table, names: Sequence[str]) -> str | None:
    found = (find_name(name, table.columns) for name in names)
    return next((table.columns[index] for index in found if index is not None), None)


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def find_name(name: str, names: Sequence[str]) -> int | None:
    """An exact match, or else the first that differs only in case and spaces."""
    if name in names:
        return names.index(name)
    return next((index for index, other in enumerate(names) if folded(other) == folded(name)), None)


def quoted_names(names: Sequence[str]) -> str:
    return listed([f"“{name[:40]}”" for name in names], _MOST_LISTED)


def unique_names(names: Iterable[str]) -> tuple[str, ...]:
    """
    >>> unique_names([" en", "", "en"])
    ('en', 'Column 2', 'en (2)')
    """
    unique: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for position, given in enumerate(names, start=1):
        name = base = " ".join(given.split()) or f"Column {position}"
        while name in unique:
            repeats[base] = repeats.get(base, 1) + 1
            name = f"{base} ({repeats[base]})"
        unique[name] = None
    return tuple(unique)


Grid = Callable[[], Iterator[Row]]
"""A file's rows of cells from the top, before any is taken for a title or a header."""


class Layout(NamedTuple):
    columns: tuple[str, ...]
    header_row: int
    body: Grid
    header_in_doubt: bool


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row.cells)))


def find_header(sample: Sequence[Row]) -> Row:
    """The first row that is not a title. The sample has no empty rows.

    A title fills a single cell, or under half as many as a usual row. A row that is merely narrower than
    the rest is a title only if an empty row sets it off from them.
    """
    top = sample[:_MOST_TITLES]
    usual = median_high(len(_filled(row)) for row in sample)
    widths = [len(_filled(row)) for row in top]
    if usual == 1 and max(widths[:3]) == 1:
        return _single_header(top)
    full = next((index for index, width in enumerate(widths) if width >= max(usual, 2)), 0)
    for row, width in zip(top[:full], widths, strict=False):
        set_off = top[full].number - row.number > full - top.index(row)
        over_index = _filled(row) == _filled(top[full])[1:]  # pandas and R leave the first name out
        if over_index or not (width == 1 or 2 * width < usual or set_off or _is_note(row)):
            return row
    return top[full]


def read_grid(name: str, grid: Grid, header_row: int | None) -> Layout:
    if header_row is not None and header_row < 0:
        raise InputError("The header row is counted from 1, with 0 for none. Choose 0 or more.")
    rows = (row for row in filled_rows(grid()) if row.number >= (header_row or 0))
    sample = list(islice(rows, SAMPLE_ROWS))
    if header_row and (not sample or sample[0].number != header_row):
        raise InputError(f"Row {header_row} of {name} is empty, so it is no header. Choose another row.")
    if not sample:
        raise InputError(f"{name} is empty. Choose a file with a header and some rows.")
    if header_row == 0:
        header = Row(0, [""] * max(len(row.cells) for row in sample))
    else:
        header = sample[0] if header_row else find_header(sample)
    width = len(header.cells)
    below = [header, *(row for row in sample if row.number > header.number)]
    kept = sorted({index for row in below for index in _filled(row) if index < width})

    def body() -> Iterator[Row]:
        for row in filled_rows(grid()):
            number, cells = row
            if number <= header.number:
                continue
            if len(cells) == width == len(kept):
                yield row
                continue
            if any(map(str.strip, cells[width:])):
                raise InputError(
                    f"Row {number:,} of {name} has {len(cells)} cells, but the header has {width}. Put "
                    "quotation marks around text that holds the separator, or choose another separator "
                    "or header row."
                ).see("--separator", "--header-row")
            yield Row(number, [cells[index] if index < len(cells) else "" for index in kept])

    in_doubt = header_row is None and _reads_as_data(header, below[1:])
    return Layout(unique_names(header.cells[index] for index in kept), header.number, body, in_doubt)


def _reads_as_data(header: Row, body: Sequence[Row]) -> bool:
    """Whether a column's name is a number, a sentence, or a value of that column.

    A real header can be any of these, so this is grounds for a warning and no more.
    """
    others = [row for row in body if row.cells != header.cells]  # joined files repeat their header
    for index in _filled(header):
        name = header.cells[index].strip()
        if len(name) > _LONGEST_NAME or _NUMBER.fullmatch(name) or SENTENCE.search(_ASIDE.sub("", name)):
            return True
        if any(header.cells[index] in row.cells[index : index + 1] for row in others):
            return True
    return False


def _filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row.cells) if cell.strip()]


def _first(row: Row) -> str:
    return folded(row.cells[_filled(row)[0]])


def _is_note(row: Row) -> bool:
    """`# exported by hand, twice`, or `Exported:` beside a date."""
    return _first(row).startswith("# ") or _first(row).endswith(":")


def _single_header(top: Sequence[Row]) -> Row:
    """In one column, widths tell nothing: look for a name below the empty row that follows a title."""
    if _first(top[0]).isidentifier():
        return top[0]
    for above, row in pairwise(top[:5]):
        if (row.number > above.number + 1 or _is_note(above)) and _NAME.fullmatch(_first(row)):
            return row
    return top[0]
