"""What is audited: rows of text, each with a number and a group, from tables or text files."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from itertools import groupby, islice

from tokviz.audit.cells import (
    Strings,
    as_list,
    columns_beside,
    counted_text,
    holds_conversations,
    pieces_of,
    read_chat,
)
from tokviz.audit.columns import all_prose, default_column, default_id_column, other_prose, places_of
from tokviz.chat.bodies import Seen
from tokviz.errors import InputError
from tokviz.files import Format, Row, Source, Table, open_table, read_lines
from tokviz.files.list_cells import ListCell, strings_in
from tokviz.files.reading import is_table as is_table
from tokviz.files.sources import count_lines, encoding_name, raw_lines
from tokviz.files.table import SAMPLE_ROWS, named_column, quoted_names
from tokviz.files.table import text_column as text_column
from tokviz.paths import asset
from tokviz.text import well_formed

_GROUP_NAMES = ("group", "language", "lang", "locale", "category")

Entry = tuple[int, str, str | None]
"""A row's number in its file, its text and its group; with none, the file is its group."""


class Unit(StrEnum):
    """What makes a row in a text file."""

    LINE = "line"
    PARAGRAPH = "paragraph"
    FILE = "file"


@dataclass(frozen=True)
class Part:
    """One file."""

    name: str
    reading: str
    """How it is read, in one line."""
    entries: Callable[[], Iterator[Entry]] = field(repr=False)
    rough_length: Callable[[], int] = field(repr=False)
    folder: str = ""
    """The folder or zip that it was found in. There, a file whose `entries()` raises is skipped."""
    sheet: str = ""
    """The sheet that is counted, of a workbook with several."""
    column: str = ""
    has_conversations: bool = False
    has_remarks: bool = False
    """`reading` says more than which columns were chosen."""
    id_column: str = ""
    ids: Callable[[], Iterator[Row]] | None = field(default=None, repr=False)
    """The rows again, each with its ID as the one cell."""

    @property
    def title(self) -> str:
        return f"{self.name}, sheet “{self.sheet}”" if self.sheet else self.name


def from_table(
    table: Table, column: str | None = None, group: str | None = None, id_column: str | None = None
) -> Part:
    """The text's column and the IDs' are found unless they are given. An `id_column` of "" is none.

    A `column` such as "prompt + completion" counts the cells of each.
    """
    top = table.preview(SAMPLE_ROWS)
    at, *more = places = places_of(table, default_column(table, top) if column is None else column)
    column = " + ".join(table.columns[place] for place in places)
    by = [] if group is None else [table.column(group)]
    id_column = default_id_column(table, top, column) if id_column is None else id_column
    ids = [table.column(id_column)] if id_column else []
    cells = [row.cells[place] for row in top for place in places]
    is_chat = not more and holds_conversations(cells)
    beside = columns_beside(table.columns, at) if is_chat else {}

    def texts() -> Iterator[Entry]:
        for number, cells in table.select([at, *by]):
            text = cells[0]
            yield number, counted_text(text) if isinstance(text, ListCell) else text, cells[1] if by else None

    def sums() -> Iterator[Entry]:
        for number, cells in table.select([*places, *by]):
            pieces = (piece for cell in cells[: len(places)] for piece in pieces_of(counted_text(cell)))
            yield number, Strings(pieces), cells[-1] if by else None

    def chats() -> Iterator[Entry]:
        seen: Seen = []
        for number, cells in table.select([at, *beside, *by]):
            fields = dict(zip(beside.values(), cells[1:], strict=False))
            yield number, read_chat(cells[0], fields, seen), cells[-1] if by else None

    reading = f"{table.summary}; {'conversations' if is_chat else 'text'} from “{column}”"
    if others := [table.columns[place] for place, name in beside.items() if name != "prompt"]:
        reading += f" with {quoted_names(others)}"
    reading += "".join(f", grouped by “{table.columns[place]}”" for place in by)
    remarks = "" if is_chat else _about_lists(cells)
    if unread := [table.columns[place] for place in other_prose(table, top, [*places, *beside, *by, *ids])]:
        remarks += f"; the text in {quoted_names(unread)} is not counted"
        remarks += f" unless you choose “{whole}”" if (whole := all_prose(table, top, places)) else ""
    reading += remarks
    reading += "; the header reads like data" * table.header_in_doubt
    return Part(
        table.name,
        reading,
        chats if is_chat else sums if more else texts,
        table.rough_length,
        sheet=table.chosen.sheet or "" if table.format is Format.WORKBOOK and table.sheets[1:] else "",
        column=column,
        has_conversations=is_chat,
        has_remarks=is_chat or bool(remarks),
        id_column=table.columns[ids[0]] if ids else "",
        ids=(lambda: table.select(ids)) if ids else None,
    )


def _about_lists(cells: Sequence[str]) -> str:
    lists = [strings_in(cell) for cell in cells if isinstance(cell, ListCell)]
    about = "; a list of strings counts as those strings" * any(lists)
    about += "; lists of other values are counted as JSON" * (None in lists)
    if not lists and 2 * sum(as_list(cell) is not None for cell in cells) > len(cells):
        about += "; its cells look like lists but are text, so brackets and quotes are counted"
    return about


def from_text(source: Source, unit: Unit = Unit.LINE, encoding: str = "utf-8") -> Part:
    def entries() -> Iterator[Entry]:
        if unit is Unit.FILE:
            return split_text("".join(raw_lines(source, encoding)), unit)
        return _from_lines(read_lines(source, encoding), unit)

    next(raw_lines(source, encoding))  # a wrong path or encoding is refused at once
    return Part(
        source.name,
        f"Text, one row a {unit}, {encoding_name(encoding)}",
        entries,
        lambda: count_lines(source),
    )


def split_text(text: str, unit: Unit) -> Iterator[Entry]:
    if unit is Unit.FILE:
        return iter([(1, text, None)])
    return _from_lines((line.rstrip("\r\n") for line in io.StringIO(text, newline="")), unit)


def _from_lines(lines: Iterable[str], unit: Unit) -> Iterator[Entry]:
    numbered = enumerate(lines, start=1)
    if unit is Unit.LINE:
        yield from ((number, line, None) for number, line in numbered if line.strip())
        return
    for filled, run in groupby(numbered, key=lambda item: bool(item[1].strip())):
        if filled:
            numbers, texts = zip(*run, strict=True)
            yield numbers[0], "\n".join(texts), None


def group_column(table: Table) -> str | None:
    return named_column(table, _GROUP_NAMES)


@cache
def sample() -> Part:
    """Model-written rows that mix languages, code, identifiers and noisy text."""
    part = from_table(open_table(asset("audit", "sample.csv")), "text", "group")
    reading = "model-written rows in six languages, with code, identifiers and noisy text"
    return Part("The sample", reading, part.entries, part.rough_length)


def texts_at(parts: Sequence[Part], indices: Iterable[int]) -> dict[int, str]:
    """Read some rows again, by their places in the audit, which keeps no text."""
    wanted = set(indices)
    texts = (text for part in parts for _, text, _ in readable_entries(part) if text and not text.isspace())
    top = islice(texts, max(wanted, default=-1) + 1)
    return {
        index: text if isinstance(text, Strings) else well_formed(text)[0]
        for index, text in enumerate(top)
        if index in wanted
    }


def readable_entries(part: Part) -> Iterator[Entry]:
    """None, of a folder's file that cannot be read."""
    try:
        return part.entries()
    except InputError:
        if not part.folder:
            raise
        return iter(())
