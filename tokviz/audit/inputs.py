"""Which files are tables and which are texts. A folder is a file to a row, unless it is a dataset."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from tokviz.audit.dataset import Entry, Part, Unit, from_table, from_text, split_text
from tokviz.errors import InputError, LimitError
from tokviz.files import Document, File, Files, Kind, Skipped, Table
from tokviz.files.reading import skipped_for
from tokviz.files.sources import first_bytes, size_of, suffix_of
from tokviz.limits import MAX_CHARACTERS

_SHARDS = ("parquet", "jsonl", "ndjson", "csv", "tsv", "xlsx", "xls", "ods")
_ABOUT_A_DATASET = re.compile(r"[._].*|(readme|licen[sc]e|notice|citation|dataset_info|state\.).*", re.I)
_JSON_RECORDS = re.compile(rb'\A\W{0,3}\s*\[\s*\{|\}\r?\n\{"')
_JSON_LOOKED_AT = 100_000


class FileGroup(StrEnum):
    """What the files of a folder are grouped by."""

    FOLDER = "folder"
    TYPE = "type"
    FILE = "file"


class Inputs(NamedTuple):
    tables: list[File]
    texts: list[File]
    """These two were given themselves."""
    shards: list[File]
    """The tables of a folder that is a dataset."""
    documents: list[File]
    """The files of any other folder."""
    skipped: list[Skipped]


def sort_files(files: Files, *, as_tables: bool | None = None) -> Inputs:
    """Unless `as_tables` says, a folder is a dataset if tables are most of its files and of its bytes."""
    given = [file for file in files.files if not file.in_folder]
    found = [file for file in files.files if file.in_folder]
    are_tables = [
        file.kind in (Kind.TABLE, Kind.STRINGS) if as_tables is None else as_tables for file in given
    ]
    tables, texts = (
        [one for one, kind in zip(given, are_tables, strict=True) if kind is wanted]
        for wanted in (True, False)
    )
    skipped = files.left_out
    data = [file for file in found if not _ABOUT_A_DATASET.fullmatch(PurePosixPath(file.path).name)]
    shards = [] if as_tables is False else [file for file in data if _is_shard(file)]
    if as_tables and found and not shards:
        shards = [file for file in data if suffix_of(file.source) in ("json", "txt", "")]
    if as_tables or (2 * len(shards) >= len(data) and 2 * _size(shards) > _size(data)):
        kept = {file.path for file in shards}
        skipped += [Skipped(file.path, "not one of the tables") for file in found if file.path not in kept]
        return Inputs(tables, texts, shards, [], skipped)
    return Inputs(tables, texts, [], found, skipped)


def _is_shard(file: File) -> bool:
    suffix = suffix_of(file.source)
    try:
        if suffix in _SHARDS or file.kind is Kind.STRINGS:
            return True
        return suffix == "json" and bool(_JSON_RECORDS.search(first_bytes(file.source, _JSON_LOOKED_AT)))
    except InputError:
        return False


def _size(files: Iterable[File]) -> int:
    return sum(size_of(file.source) for file in files)


def open_shards(
    files: Sequence[File], read: Callable[[File], Table] = File.table
) -> tuple[list[Table], list[Skipped]]:
    """One that cannot be opened is skipped, unless none can be."""
    tables, errors = [], {}
    for file in files:
        try:
            tables.append(replace(read(file), name=file.path))
        except InputError as error:
            errors[file.path] = error
    if errors and not tables:
        raise next(iter(errors.values()))
    return tables, [skipped_for(path, error) for path, error in errors.items()]


def from_shards(
    folder: str, tables: Sequence[Table], column: str | None, group: str | None, id_column: str | None
) -> list[Part]:
    """A column that is not named is the first table's, in every table that has it."""
    parts: list[Part] = []
    for table in tables:
        shared = parts[0].column if parts and parts[0].column in table.columns else None
        parts.append(replace(from_table(table, column or shared, group, id_column), folder=folder))
    return parts


def from_file(file: File, unit: Unit | None = None, document: Document | None = None) -> Part:
    """A text file is a row to a line, and a document is one row. `document` saves extracting it again."""
    if file.kind is not Kind.DOCUMENT:
        return from_text(file.source, unit or Unit.LINE, file.choices.encoding)
    extracted, unit = document or file.document(), unit or Unit.FILE
    return Part(
        file.source.name,
        f"{extracted.reading}; the extracted text, one row a {unit}",
        lambda: split_text(extracted.text, unit),
        lambda: 1 if unit is Unit.FILE else extracted.text.count("\n") + 1,
    )


def from_folder(
    folder: str, files: Sequence[File], unit: Unit | None = None, by: FileGroup | None = None
) -> list[Part]:
    """No file is read before its turn. By default they are grouped by folder if that divides them."""
    unit, by = unit or Unit.FILE, by or default_grouping(files)
    reading = f"one row a {unit}, grouped by {by}"
    return [
        Part(file.path, reading, _entries(file, unit, group), lambda: 1, folder=folder)
        for file, group in zip(files, _groups(files, by), strict=True)
    ]


def default_grouping(files: Sequence[File]) -> FileGroup:
    return FileGroup.FOLDER if len(set(_groups(files, FileGroup.FOLDER))) > 1 else FileGroup.TYPE


def _groups(files: Sequence[File], by: FileGroup) -> list[str]:
    if by is FileGroup.FILE:
        return [file.path for file in files]
    if by is FileGroup.TYPE:
        return [f".{suffix}" if (suffix := suffix_of(file.source)) else "(no suffix)" for file in files]
    folders = [PurePosixPath(file.path).parts[:-1] for file in files]
    shared = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False)))
    return [f"{parts[shared]}/" if parts[shared:] else "(top folder)" for parts in folders]


def _entries(file: File, unit: Unit, group: str) -> Callable[[], Iterator[Entry]]:
    def entries() -> Iterator[Entry]:
        text = file.document().text.removeprefix("\ufeff")
        rows = [(number, row, group) for number, row, _ in split_text(text, unit)]
        if any(len(row) > MAX_CHARACTERS for _, row, _ in rows):
            raise LimitError(
                f"{file.path} is over the limit of {MAX_CHARACTERS:,} characters a row. Split it."
            )
        return iter(rows)

    return entries


def told_apart(parts: Sequence[Part], files: Sequence[File]) -> list[Part]:
    """Files of one name, such as `train/data.csv` and `test/data.csv`, go by their paths."""
    uses = Counter(part.name.casefold() for part in parts)
    return [
        replace(part, name=file.path) if uses[part.name.casefold()] > 1 else part
        for file, part in zip(files, parts, strict=True)
    ]
