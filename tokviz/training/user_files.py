"""A user's files as one text to train on, with a record of how each was read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tokviz.errors import InputError, LimitError
from tokviz.files import Choices, File, Kind, Skipped, Source, open_files, read_lines
from tokviz.files.documents import BINARY_WITHIN
from tokviz.files.reading import column_texts, skipped_for
from tokviz.files.sources import encoding_name, first_bytes
from tokviz.files.table import text_column
from tokviz.text import counted, well_formed
from tokviz.training.corpus import MAX_BYTES


class FileRead(NamedTuple):
    path: str
    reading: str
    size: int
    """Of its text, in bytes."""
    extracted: bool
    """Whether its text is something else than its own characters."""


class FilesText(NamedTuple):
    text: str
    read: list[FileRead]
    skipped: list[Skipped]


def read_files(sources: Iterable[Source], encoding: str = "utf-8") -> FilesText:
    r"""Reading stops as soon as the text passes the limit. In a folder, what cannot be read is skipped.

    >>> from tokviz.files import Upload
    >>> read_files([Upload("a.txt", b"one\r\ntwo\r\n"), Upload("b.csv", b"id,text\n1,three")]).text
    'one\ntwo\nthree'
    """
    given = open_files(sources, Choices(encoding))
    texts: list[str] = []
    read, size = list[FileRead](), 0
    skipped = given.left_out
    for file in given.files:
        try:
            reading, pieces = _opened(file)
            text = _at_most(pieces, MAX_BYTES - size)
        except InputError as error:
            if not file.in_folder:
                raise
            skipped.append(skipped_for(file.path, error))
            continue
        own = len(text.encode())
        if size + own > MAX_BYTES:
            raise LimitError(
                f"With {file.path}, the text passes the limit for training of {MAX_BYTES:,} bytes. "
                "Use a part of it, or fewer files."
            )
        size += own + 1
        texts.append(text)
        read.append(FileRead(file.path, reading, own, file.kind is not Kind.TEXT))
    if not any(map(str.strip, texts)):
        why = f" {counted(len(skipped), 'file')} skipped; {': '.join(skipped[0])}" if skipped else ""
        raise InputError(f"There is no text in {given.name}. Choose files with text to learn from.{why}")
    return FilesText("\n".join(texts), read, skipped)


def _opened(file: File) -> tuple[str, Iterator[str]]:
    """How a file is read, and its lines, strings or cells."""
    encoding = file.choices.encoding
    if file.kind is Kind.STRINGS:
        return "Translations, without their keys", file.texts()
    if file.kind is Kind.TABLE:
        column = text_column(table := file.table())
        return f"Column “{column}”; {table.summary}", column_texts(table, column)
    # A document is read whole, so plain text is streamed unless it may be binary.
    if file.kind is Kind.TEXT and b"\0" not in first_bytes(file.source, BINARY_WITHIN):
        return f"Text, {encoding_name(encoding)}", read_lines(file.source, encoding)
    document = file.document()
    text = document.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return document.reading, iter([text.removesuffix("\n")])


def _at_most(pieces: Iterator[str], room: int) -> str:
    """The pieces as lines, up to the first that has no room."""
    taken = []
    for piece in pieces:
        taken.append(well_formed(piece[: room + 2])[0])
        if (room := room - len(taken[-1].encode()) - 1) < -1:
            break
    return "\n".join(taken)
