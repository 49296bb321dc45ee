"""A file on disk, in memory or in a zip, read as a stream. A gzipped file is read as what it holds."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import IO, BinaryIO, cast

from tokviz.errors import InputError, LimitError
from tokviz.limits import MAX_FILE_BYTES, check_file

ZIP, OLE, GZIP, PARQUET, PDF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1\x15", b"%PDF-"
"""How such files begin. OLE holds the old Office formats, and the new ones if they have a password."""
WORKBOOKS = ("xlsx", "xlsm", "xlsb", "xls", "ods")

_FENCE = re.compile(r"```\w*\s*")
_NOT_TEXT = {
    (GZIP, b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): "compressed in a way that is not read. Unpack it",
    (PARQUET,): "a Parquet table, not a text. Audit it",
    (b"ARROW1\0", b"\xff\xff\xff\xff"): "in Arrow's format, which is not read. Save it as Parquet",
    (PDF,): "a PDF, which has no rows or columns. Open it as a document",
}


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory. Its name may be a path, and its suffix is a hint to its format."""

    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Member:
    """A file that was found in a folder or a zip. Its name is its path, from the folder as it was given."""

    name: str
    size: int
    open: Callable[[], IO[bytes]] = field(repr=False, compare=False)


Source = Path | Upload | Member


def path_of(source: Source) -> str:
    """The name with its folders, as far as they are known."""
    return source.as_posix() if isinstance(source, Path) else source.name


def suffix_of(source: Source) -> str:
    """
    >>> suffix_of(Path("v1.2/Train.JSONL.gz")), suffix_of(Path("v1.2/README"))
    ('jsonl', '')
    """
    _, dot, suffix = source.name.rpartition("/")[2].lower().removesuffix(".gz").rpartition(".")
    return suffix if dot else ""


@contextmanager
def opened(source: Source, *, any_size: bool = False) -> Iterator[BinaryIO]:
    try:
        if not any_size:
            check_file(source.name, size_of(source))
        with _stored(source) as stream:
            is_gzip = stream.read(2) == GZIP
            stream.seek(0)
            yield io.BufferedReader(_Gunzipped(source.name, stream)) if is_gzip else cast(BinaryIO, stream)
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise damaged_archive(source) from error
    except OSError as error:
        raise InputError(f"Cannot read {path_of(source)}: {error.strerror}. Check the path.") from error


def damaged_archive(source: Source) -> InputError:
    return InputError(f"{source.name} is damaged or cut short. Pack or download it again.")


def size_of(source: Source) -> int:
    """In bytes, as it is stored."""
    if isinstance(source, Path):
        return source.stat().st_size
    return len(source.data) if isinstance(source, Upload) else source.size


def _stored(source: Source) -> IO[bytes]:
    if isinstance(source, Path):
        return source.open("rb")
    return io.BytesIO(source.data) if isinstance(source, Upload) else source.open()


class _Gunzipped(gzip.GzipFile):
    """The size that a gzip states can be false, so what comes out is counted too."""

    def __init__(self, name: str, packed: IO[bytes]) -> None:
        super().__init__(name, "rb", fileobj=packed)

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(MAX_FILE_BYTES + 1 if size is None or size < 0 else size)
        if self.tell() > MAX_FILE_BYTES:
            raise LimitError(
                f"{self.name} unpacks to over the limit of {MAX_FILE_BYTES // 10**6} MB a file. Split it."
            )
        return data


def first_bytes(source: Source, count: int) -> bytes:
    with opened(source) as stream:
        return stream.read(count)


def all_bytes(source: Source) -> bytes:
    return first_bytes(source, -1)


def decoded(name: str, data: bytes, encoding: str) -> str:
    """The text exactly as it is: line ends and a byte-order mark are part of it."""
    with _decoding(name, encoding, lambda error: error.start):
        return data.decode(encoding)


def raw_lines(source: Source, encoding: str) -> Iterator[str]:
    """Each line with its line end, and without the file's byte-order mark."""
    opening = first_bytes(source, 8)
    if what := next((what for marks, what in _NOT_TEXT.items() if opening.startswith(marks)), ""):
        raise InputError(f"{source.name} is {what}.")

    def offset(error: UnicodeDecodeError) -> int:  # it counts from the start of the last block read
        return stream.tell() - len(error.object) + error.start

    with opened(source) as stream, _decoding(source.name, encoding, offset):
        text = io.TextIOWrapper(stream, encoding, newline="")
        first = text.readline().removeprefix("\ufeff")
        if "\0" in first[:2]:  # UTF-16 without a byte-order mark can be valid UTF-8
            raise UnicodeError
        yield first
        yield from text


@contextmanager
def _decoding(name: str, encoding: str, offset: Callable[[UnicodeDecodeError], int]) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        where = " text"
        if isinstance(error, UnicodeDecodeError):
            where = f": byte 0x{error.object[error.start]:02X} at offset {offset(error):,}"
        raise InputError(
            f"{name} is not {encoding_name(encoding)}{where}. "
            "Save it as UTF-8, or choose its encoding, such as Windows-1252 or UTF-16."
        ).see("--encoding") from error
    except (LookupError, ValueError) as error:
        raise InputError(
            f"There is no text encoding called “{encoding}”. Try utf-8, utf-16, cp1252 or shift_jis."
        ) from error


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
