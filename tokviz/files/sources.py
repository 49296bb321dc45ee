"""A file on disk or in memory, read as a stream."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from tokviz.errors import InputError
from tokviz.limits import check_file

_FENCE = re.compile(r"```\w*\s*")
_NOT_TEXT = {
    (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): "compressed. Unpack it first",
    (b"PAR1\x15",): "a Parquet file, which is not read. Save it as JSON Lines or CSV",
    (b"%PDF-",): "a PDF, which is not read. Copy its text into a table or a text file",
}


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory. Its name's suffix is a hint to its format."""

    name: str
    data: bytes = field(repr=False)


Source = Path | Upload


@contextmanager
def opened(source: Source) -> Iterator[BinaryIO]:
    if isinstance(source, Upload):
        check_file(source.name, len(source.data))
        yield io.BytesIO(source.data)
        return
    try:
        check_file(source.name, source.stat().st_size)
        with source.open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from error


def first_bytes(source: Source, count: int) -> bytes:
    with opened(source) as stream:
        return stream.read(count)


def raw_lines(source: Source, encoding: str) -> Iterator[str]:
    """Each line with its line end, and without the file's byte-order mark."""
    opening = first_bytes(source, 8)
    if what := next((what for marks, what in _NOT_TEXT.items() if opening.startswith(marks)), ""):
        raise InputError(f"{source.name} is {what}.")
    remedy = "Save it as UTF-8, or choose its encoding (--encoding), such as cp1252 or utf-16."
    with opened(source) as stream, _decoded(stream, encoding) as text:
        try:
            first = text.readline().removeprefix("\ufeff")
            if "\0" in first[:2]:  # UTF-16 without a byte-order mark can be valid UTF-8
                raise InputError(f"{source.name} is not {encoding_name(encoding)} text. {remedy}")
            yield first
            yield from text
        except UnicodeError as error:
            where = ""
            if isinstance(error, UnicodeDecodeError):  # it counts from the start of the last block read
                offset = stream.tell() - len(error.object) + error.start
                where = f": byte 0x{error.object[error.start]:02X} at offset {offset:,}"
            raise InputError(f"{source.name} is not {encoding_name(encoding)}{where}. {remedy}") from error


def table_lines(source: Source, encoding: str) -> Iterator[str]:
    """The same, less the code fence around a table that was copied from a chat."""
    lines = raw_lines(source, encoding)
    first = next(lines)
    if not _FENCE.fullmatch(first):
        return chain([first], lines)
    return chain(["\n"], (line for line in lines if line.strip() != "```"))


def count_lines(source: Source) -> int:
    with opened(source) as stream:
        return 1 + sum(block.count(b"\n") for block in iter(lambda: stream.read(1 << 20), b""))


def read_lines(source: Source, encoding: str = "utf-8") -> Iterator[str]:
    """A text file's lines, blank ones too, without their line ends."""
    return (line.rstrip("\r\n") for line in raw_lines(source, encoding) if line)


def encoding_name(encoding: str) -> str:
    return codecs.lookup(encoding).name.upper()


def _decoded(stream: BinaryIO, encoding: str) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(stream, encoding, newline="")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"There is no text encoding called “{encoding}”. Try utf-8, utf-16, cp1252 or shift_jis."
        ) from error
