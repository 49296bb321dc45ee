"""CSV, TSV and their kin. The separator is the one that gives a header, and most rows as wide as it."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from tokviz.errors import InputError
from tokviz.files.sources import Source, count_lines, table_lines
from tokviz.files.table import (
    SAMPLE_ROWS,
    SEPARATORS,
    Choices,
    Format,
    Row,
    Table,
    filled_rows,
    find_header,
    read_grid,
)
from tokviz.limits import MAX_FILE_BYTES

csv.field_size_limit(MAX_FILE_BYTES)  # the default refuses a cell of 131,072 characters

Lines = Callable[[], Iterator[str]]

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_SAMPLE_LINES = 2_000
_NO_SEPARATOR = "\udfff"  # `csv` needs some character, and decoded text never holds this one
_FIT_BELOW_TITLE = 0.8


class _Dialect(NamedTuple):
    separator: str
    quotes: bool = True
    spaced: bool = False
    """A space follows every separator, and is no part of the next cell."""


def open_delimited(source: Source, choices: Choices) -> Table:
    stated = _SEP_LINE.fullmatch(next(table_lines(source, choices.encoding), ""))

    def lines() -> Iterator[str]:  # Excel neither shows nor counts a `sep=` line
        return islice(table_lines(source, choices.encoding), 1 if stated else 0, None)

    head = list(islice(lines(), _SAMPLE_LINES))
    separator = choices.separator
    if separator is None:
        separator = stated[1] if stated else _find_separator(head, choices.header_row)
    if len(separator) > 1 or separator in ('"', "\r", "\n"):
        raise InputError(f"{separator!r} cannot separate cells. Choose one character, such as a comma.")
    quotes = _uses_quotes(lines, separator) if choices.quotes is None else choices.quotes
    dialect = _Dialect(separator, quotes, _is_spaced(head, separator))
    columns, header_row, rows, in_doubt = read_grid(
        source.name, lambda: _parse(source.name, lines(), dialect), choices.header_row
    )
    chosen = replace(choices, sheet=None, separator=separator, header_row=header_row, quotes=quotes)
    return Table(source.name, Format.DELIMITED, columns, chosen, rows, lambda: count_lines(source), in_doubt)


def _parse(name: str, lines: Iterable[str], dialect: _Dialect, *, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(
        lines,
        delimiter=dialect.separator or _NO_SEPARATOR,
        quoting=csv.QUOTE_MINIMAL if dialect.quotes else csv.QUOTE_NONE,
        skipinitialspace=dialect.spaced,
        strict=strict,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            yield Row(number, cells)
    except csv.Error as error:
        raise InputError(
            f"Row {number + 1:,} of {name} has a cell that opens with a quotation mark and does not close "
            'with one. Double each mark inside a cell (""), or keep the quotation marks as text.'
        ).see("--no-quotes") from error


def _find_separator(head: list[str], header_row: int | None) -> str:
    """None, for a single column, if no separator gives a table."""
    scores = {"": (0, 0)}
    for separator in filter(None, SEPARATORS.values()):
        spaced = _is_spaced(head, separator)
        for quotes in (True, False) if separator == "\t" else (True,):
            rows = filled_rows(_parse("", head, _Dialect(separator, quotes, spaced), strict=False))
            sample = list(islice((row for row in rows if row.number >= (header_row or 0)), SAMPLE_ROWS))
            if sample and (score := _score(sample, header_row is not None, spaced)):
                scores[separator] = max(score, scores.get(separator, score))
    return max(scores, key=scores.__getitem__)


def _score(sample: list[Row], header_is_first: bool, spaced: bool) -> tuple[int, int] | None:
    """How many rows are as wide as the header, and then how early the header comes."""
    header = sample[0] if header_is_first else find_header(sample)
    widths = [len(row.cells) for row in sample if row.number > header.number]
    fitting = widths.count(len(header.cells))
    if len(header.cells) < 2 or (widths and max(widths) < 2):
        return None
    # Below a first row with no separator, commas that come and go, or that have a space, are punctuation.
    if len(sample[0].cells) == 1 and (spaced or fitting < _FIT_BELOW_TITLE * max(len(widths), 1)):
        return None
    return fitting + 1, -header.number


def _is_spaced(head: list[str], separator: str) -> bool:
    if separator not in (",", ";", "|"):
        return False
    unquoted = re.sub(r'"[^"]*(?:"|\Z)', '"', "".join(head))
    return f"{separator} " in unquoted and not re.search(rf'{re.escape(separator)}[^\s"]', unquoted)


def _uses_quotes(lines: Lines, separator: str) -> bool:
    """Spreadsheets quote the cells of a TSV file or a single column, but scripts and people do not.

    One stray mark settles it, wherever it is, so this reads the whole file.
    """
    if separator not in ("\t", ""):
        return True
    cell = rf'(?:"(?:[^"]|"")*+"|[^"{separator}]*+)'
    well_quoted = re.compile(rf"{cell}(?:\t{cell})*+" if separator else cell)
    widths: Counter[int] = Counter()
    unclosed: set[int] = set()
    stray = False
    for line in lines():
        width = line.count("\t") if separator else 0
        widths[width] += 1
        if '"' in line and not well_quoted.fullmatch(line.rstrip("\r\n")):
            stray = True
            if line.count('"') % 2:
                unclosed.add(width)
    if not stray:
        return True
    # A cell that really runs over several lines leaves one of them short of tabs.
    if unclosed and (not separator or min(unclosed) < max(widths)):
        with suppress(InputError):
            deque(_parse("", lines(), _Dialect(separator)), maxlen=0)
            return True
    return False
