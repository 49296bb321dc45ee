"""What is audited: rows of text, each with a number and a group, from tables or text files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from itertools import groupby, islice

from tokviz.files import Source, Table, open_table, read_lines
from tokviz.files.reading import is_table as is_table
from tokviz.files.sources import count_lines, encoding_name, raw_lines
from tokviz.files.table import named_column
from tokviz.files.table import text_column as text_column
from tokviz.paths import asset
from tokviz.text import well_formed

_GROUP_NAMES = ("group", "language", "lang", "locale", "category")
_ROWS_TO_JUDGE_BY = 200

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


def from_table(table: Table, column: str | None = None, group: str | None = None) -> Part:
    at = table.column(text_column(table) if column is None else column)
    by = None if group is None else table.column(group)

    def entries() -> Iterator[Entry]:
        return ((number, cells[at], None if by is None else cells[by]) for number, cells in table.rows())

    grouping = "" if by is None else f", grouped by “{table.columns[by]}”"
    reading = f"{table.summary}; text from “{table.columns[at]}”{grouping}"
    if any(row.cells[at].startswith('[{"') for row in table.preview(_ROWS_TO_JUDGE_BY)):  # such as chat logs
        reading += "; lists are counted as JSON, keys and all"
    reading += "; the header reads like data" * table.header_in_doubt
    return Part(table.name, reading, entries, table.rough_length)


def from_text(source: Source, unit: Unit = Unit.LINE, encoding: str = "utf-8") -> Part:
    def entries() -> Iterator[Entry]:
        lines = enumerate(read_lines(source, encoding), start=1)
        if unit is Unit.FILE:
            yield 1, "".join(raw_lines(source, encoding)), None
        elif unit is Unit.LINE:
            yield from ((number, line, None) for number, line in lines if line.strip())
        else:
            for filled, run in groupby(lines, key=lambda item: bool(item[1].strip())):
                if filled:
                    numbers, texts = zip(*run, strict=True)
                    yield numbers[0], "\n".join(texts), None

    next(raw_lines(source, encoding))  # a wrong path or encoding is refused at once
    return Part(
        source.name,
        f"Text, one row a {unit}, {encoding_name(encoding)}",
        entries,
        lambda: count_lines(source),
    )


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
    texts = (text for part in parts for _, text, _ in part.entries() if text and not text.isspace())
    top = islice(texts, max(wanted, default=-1) + 1)
    return {index: well_formed(text)[0] for index, text in enumerate(top) if index in wanted}
