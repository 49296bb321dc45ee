"""What kind of file each is, and which reader takes it. A reader's library loads when it is first needed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tokviz.errors import InputError
from tokviz.files.delimited import open_delimited
from tokviz.files.documents import BinaryFileError, Document, is_document, read_document
from tokviz.files.folders import Skipped, list_files
from tokviz.files.list_cells import texts_in
from tokviz.files.localization.formats import is_translation_file, open_strings
from tokviz.files.records import open_records
from tokviz.files.sources import (
    OLE,
    PARQUET,
    WORKBOOKS,
    ZIP,
    Source,
    first_bytes,
    path_of,
    read_lines,
    suffix_of,
)
from tokviz.files.table import TEXT_NAMES, Choices, Format, Table, named_column, text_column
from tokviz.text import counted

_DELIMITED = ("csv", "tsv", "tab")
_RECORDS = ("jsonl", "ndjson", "json")
SUFFIXES = (*_DELIMITED, "txt", *WORKBOOKS, *_RECORDS, "parquet")
"""Of tables."""

_OPENS_JSON = re.compile(r'\[?\s*\{\s*"')


class Kind(Enum):
    TEXT = auto()
    """Any file that is none of the others. It may yet turn out to be binary."""
    DOCUMENT = auto()
    """PDF, Word or HTML, whose text has to be extracted."""
    TABLE = auto()
    STRINGS = auto()
    """A translation file."""


@dataclass(frozen=True)
class File:
    """One file, of which nothing is read until it is asked for."""

    source: Source
    choices: Choices = Choices()  # noqa: RUF009 (it is frozen)
    in_folder: bool = False
    """It was found in a folder or a zip, and not named itself."""

    @property
    def path(self) -> str:
        return path_of(self.source)

    @cached_property
    def kind(self) -> Kind:
        if is_document(self.source):
            return Kind.DOCUMENT
        if is_translation_file(self.source, self.choices.encoding):
            return Kind.STRINGS
        return Kind.TABLE if is_table(self.source, self.choices) else Kind.TEXT

    def document(self, *, markup: bool = False) -> Document:
        """The whole file as one text. With `markup`, HTML stays as it is written."""
        return read_document(self.source, self.choices.encoding, markup=markup)

    def table(self) -> Table:
        """A translation file's has the columns `key` and `text`."""
        return (open_strings if self.kind is Kind.STRINGS else open_table)(self.source, self.choices)

    def texts(self) -> Iterator[str]:
        """A translation file's strings, the texts in a table's text column, or else the one document."""
        if self.kind in (Kind.TEXT, Kind.DOCUMENT):
            return iter([self.document().text])
        table = self.table()
        return column_texts(table, text_column(table))


def column_texts(table: Table, column: str) -> Iterator[str]:
    rows = table.select([table.column(column)])
    return (text for _, (cell,) in rows for text in texts_in(cell) if text.strip())


class Files(NamedTuple):
    name: str
    """Of the one thing that was given, or of the uploaded folder; else "your files"."""
    files: list[File]
    skipped: list[Skipped]
    """What a folder holds that is no file to read, such as a link."""
    ignored: list[str]
    """The files and folders that a `.gitignore` leaves out."""

    @property
    def left_out(self) -> list[Skipped]:
        return [*self.skipped, *(Skipped(path, "left out by .gitignore") for path in self.ignored)]


def skipped_for(path: str, error: InputError) -> Skipped:
    """Why a file could not be read, for a list in which its path stands beside the reason."""
    if isinstance(error, BinaryFileError):
        return Skipped(path, "binary")
    name = path if str(error).startswith(path) else PurePosixPath(path).name
    return Skipped(path, str(error).removeprefix(f"{name} ").removeprefix("is "))


def open_files(sources: Iterable[Source], choices: Choices = Choices()) -> Files:  # noqa: B008
    """The files that were given, and then those in the folders and zips."""
    sources = list(sources)
    listing = list_files(sources)
    files = [File(source, choices) for source in listing.given]
    files += [File(source, choices, in_folder=True) for source in listing.found]
    names = set(map(_title, sources))
    return Files(names.pop() if len(names) == 1 else "your files", files, listing.skipped, listing.ignored)


def open_one(source: Source, encoding: str, remedy: str) -> File:
    """The file, or the only one in a folder or a zip. `remedy` is the advice where there are more."""
    given = open_files([source], Choices(encoding))
    if len(given.files) != 1:
        raise InputError(f"{given.name} holds {counted(len(given.files), 'file')}. {remedy}")
    return given.files[0]


def _title(source: Source) -> str:
    if isinstance(source, Path):
        return source.resolve().name
    return PurePosixPath(source.name).parts[0] if source.name else ""


def is_table(source: Source, choices: Choices) -> bool:
    """By its suffix; a `.txt` file or a pipe counts if it is plainly not running text."""
    if (suffix := suffix_of(source)) not in ("", "txt"):
        return suffix in SUFFIXES or first_bytes(source, len(PARQUET)) == PARQUET
    try:
        table = open_table(source, choices)
    except InputError:
        return False
    if table.format is not Format.DELIMITED:
        return True
    tabbed = table.chosen.separator == "\t" and table.chosen.header_row == 1
    return len(table.columns) > 1 and (tabbed or named_column(table, TEXT_NAMES) is not None)


def open_table(source: Source, choices: Choices = Choices()) -> Table:  # noqa: B008 (it is frozen)
    r"""Work out whatever `choices` leaves open. Rows are read only when asked for, and cells stay text.

    >>> from tokviz.files import Upload
    >>> table = open_table(Upload("strings.csv", b"Our strings;\n\nKey;English\n007;NA\n"))
    >>> table.summary
    'Separated by semicolons, header in row 3, UTF-8'
    >>> table.columns, table.preview(1)
    (('Key', 'English'), [Row(number=4, cells=['007', 'NA'])])
    """
    start = first_bytes(source, 8)
    if start.startswith((ZIP, OLE)):
        from tokviz.files.workbook import open_workbook

        return open_workbook(source, choices)
    if start.startswith(PARQUET):
        from tokviz.files.parquet import open_parquet

        return open_parquet(source, choices)
    suffix = suffix_of(source)
    opening = "".join(islice(filter(None, map(str.strip, read_lines(source, choices.encoding))), 3))
    if suffix in WORKBOOKS and opening.startswith("<"):
        raise InputError(
            f"{source.name} holds HTML or XML, not a workbook. Open it in a spreadsheet and save it as .xlsx."
        )
    if suffix in _RECORDS or (suffix not in _DELIMITED and _OPENS_JSON.match(opening)):
        return open_records(source, choices)
    return open_delimited(source, choices)
