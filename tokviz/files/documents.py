"""A whole file as one text: plain text as it is stored, and what PDF, Word and HTML files say."""

import codecs
import io
import json
import re
import subprocess
import sys
import threading
import zipfile
from typing import NamedTuple

from tokviz.errors import InputError, LimitError
from tokviz.files import document_worker
from tokviz.files.document_worker import Fault
from tokviz.files.sources import (
    OLE,
    PARQUET,
    PDF,
    WORKBOOKS,
    ZIP,
    Source,
    all_bytes,
    decoded,
    encoding_name,
    first_bytes,
    opened,
    size_of,
    suffix_of,
)
from tokviz.limits import check_file
from tokviz.text import counted, well_formed

MAX_PAGES = 5_000
MAX_WORD_BYTES = 15_000_000
"""What a Word file's XML may unpack to. Its pictures are never unpacked."""
MAX_EXTRACTED_CHARACTERS = 20_000_000
MAX_MEMORY_BYTES = 1_000_000_000
MAX_SECONDS = 120
"""These two bound the extraction of one PDF or Word file, whatever it states of itself."""

_HTML = ("html", "htm", "xhtml")
_WORD = ("docx", "docm", "dotx")
_WORD_TEXT = re.compile(r"word/document\d*\.xml")
_WORD_XML = re.compile(r"word/(document\d*|footnotes|endnotes|comments|styles|numbering)\.xml")
_LINK_BACK = re.compile(r' <a href="#(foot|end)note-ref-[^"]*">↑</a>')
"""What Mammoth adds to each note."""
_RTF = b"{\\rtf"
_OTHER_DOCUMENTS = ("odt", "odp", "pptx", "ppt", "pages", "epub")
_UTF16 = re.compile(rb"\xff\xfe(?!\0\0)|\xfe\xff|(?:[\t-~]\0){8}|(?:\0[\t-~]){8}")
BINARY_WITHIN = 8_000
"""Git calls a file binary if it has a NUL among this many bytes."""

_workers = threading.BoundedSemaphore(2)


class BinaryFileError(InputError):
    """A file that holds no text, such as a picture. A folder is expected to have some."""


class Document(NamedTuple):
    text: str
    reading: str
    """How the text was got, in a few words."""
    extracted: bool = False
    """Whether the text is something else than the file's own characters."""


def is_document(source: Source, *, markup: bool = False) -> bool:
    """Whether `read_document` extracts it. PDF and Word are known without a suffix too, as in a pipe."""
    return _format(source, first_bytes(source, 8)) in ("PDF", "Word", *["HTML"] * (not markup))


def read_document(source: Source, encoding: str = "utf-8", *, markup: bool = False) -> Document:
    r"""With `markup`, HTML stays as it is written.

    >>> from tokviz.files import Upload
    >>> read_document(Upload("menu.html", b"<meta charset=latin1><h1>Caf\xe9</h1>Fish &amp; chips"))
    Document(text='Café\n\nFish & chips', reading='HTML, CP1252', extracted=True)
    """
    name, data = source.name, _unless_binary(source, encoding)
    match _format(source, data):
        case "PDF":
            document = _pdf(name, data)
        case "Word":
            document = _word(name, data)
        case "HTML" if not markup:
            document = _html(name, data, encoding)
        case _:
            return Document(_plain(name, data, encoding), f"Text, {encoding_name(encoding)}")
    if len(document.text) > MAX_EXTRACTED_CHARACTERS:
        raise _refusal(name, Fault.CHARACTERS)
    return document


def _format(source: Source, start: bytes) -> str:
    suffix = suffix_of(source)
    if suffix == "pdf" or start.startswith(PDF):
        return "PDF"
    if suffix in _WORD or (suffix == "doc" and start.startswith((OLE, _RTF))):
        return "Word"
    if start.startswith(ZIP) and suffix not in WORKBOOKS and _holds_word_text(source):
        return "Word"
    return "HTML" if suffix in _HTML else ""


def _holds_word_text(source: Source) -> bool:
    try:
        return any(map(_WORD_TEXT.fullmatch, zipfile.ZipFile(io.BytesIO(all_bytes(source))).namelist()))
    except (zipfile.BadZipFile, ValueError, NotImplementedError, LimitError):
        return False


def _unless_binary(source: Source, encoding: str) -> bytes:
    """The file's bytes. A film is known by its start, and is read no further."""
    with opened(source, any_size=True) as stream:
        start = stream.read(BINARY_WITHIN)
        is_binary = b"\0" in start and not _UTF16.match(start) and not _is_wide(encoding)
        is_binary = is_binary or start.startswith((ZIP, OLE, PARQUET))
        if not is_binary or _format(source, start) in ("PDF", "Word"):
            check_file(source.name, size_of(source))
            return start + stream.read()
    name, suffix = source.name, suffix_of(source)
    if start.startswith(PARQUET) or suffix in WORKBOOKS:
        raise InputError(f"{name} is a table, not one text. Audit it.")
    if suffix in _OTHER_DOCUMENTS:
        raise InputError(f"{name} is in a format that is not read. Save it as PDF.")
    if suffix == "zip":
        raise InputError(f"{name} is a zip inside a folder or a zip. Give it by itself.")
    raise _binary(name)


def _binary(name: str) -> BinaryFileError:
    return BinaryFileError(
        f"{name} is binary, not text. Choose a text, PDF, Word or HTML file. The Unicode page opens any file."
    )


def check_encoding(encoding: str) -> None:
    """Refuse a name that is no text encoding's."""
    decoded("A text", b"\0" * 4, encoding)


def _is_wide(encoding: str) -> bool:
    """Whether NUL bytes are usual in it."""
    check_encoding(encoding)
    return encoding_name(encoding).startswith(("UTF-16", "UTF-32"))


def _plain(name: str, data: bytes, encoding: str) -> str:
    if _UTF16.match(data) and not _is_wide(encoding):  # without a byte-order mark, it may be valid UTF-8
        raise InputError(
            f"{name} is UTF-16, not {encoding_name(encoding)}. Save it as UTF-8, or choose its encoding."
        ).see("--encoding")
    text = decoded(name, data, encoding)
    if "\0" in text[:BINARY_WITHIN]:
        raise _binary(name)
    return text


def _html(name: str, data: bytes, encoding: str) -> Document:
    """As in a browser, a byte-order mark comes first, then a chosen encoding, then the page's own."""
    from w3lib.encoding import html_body_declared_encoding, read_bom

    from tokviz.files.html_text import html_text

    is_chosen = _is_wide(encoding) or codecs.lookup(encoding).name != "utf-8"
    encoding = read_bom(data)[0] or (None if is_chosen else html_body_declared_encoding(data)) or encoding
    text = html_text(name, _plain(name, data, encoding).removeprefix("\ufeff"))
    return Document(text, f"HTML, {encoding_name(encoding)}", extracted=True)


def _pdf(name: str, data: bytes) -> Document:
    pages = _extracted(name, "PDF", data)
    if not any(pages):
        raise InputError(f"{name} has no text: its pages are scanned, or blank. Run it through OCR first.")
    reading = f"PDF, {counted(len(pages), 'page')}"
    if empty := pages.count(""):
        reading += f", {empty:,} with no text (scanned or blank)"
    return Document(well_formed("\n\n".join(filter(None, pages)))[0], reading, extracted=True)


def _word(name: str, data: bytes) -> Document:
    from tokviz.files.html_text import html_text

    if data.startswith(OLE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise _refusal(name, Fault.LOCKED)
    if data.startswith((OLE, _RTF)):
        raise InputError(f"{name} is in an old format of Word's, which is not read. Save it as .docx.")
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise _damaged(name, "Word") from error
    if sum(part.file_size for part in parts if _WORD_XML.fullmatch(part.filename)) > MAX_WORD_BYTES:
        raise LimitError(
            f"{name} unpacks to over the limit of {MAX_WORD_BYTES // 10**6} MB of XML for a Word file. "
            "Split it, or save it as PDF."
        )
    (html,) = _extracted(name, "Word", data)
    if not (text := html_text(name, _LINK_BACK.sub("", html), keep_spaces=True)):
        raise InputError(f"{name} has no text that can be read. If it holds scans, run it through OCR first.")
    return Document(text, "Word, without headers, footers and comments", extracted=True)


def _extracted(name: str, kind: str, data: bytes) -> list[str]:
    limits = MAX_PAGES, MAX_EXTRACTED_CHARACTERS, MAX_MEMORY_BYTES, MAX_SECONDS
    command = [sys.executable, "-P", document_worker.__file__, kind, *map(str, limits)]
    with _workers:  # a library's warning or traceback could quote the text
        done = subprocess.run(command, input=data, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    if done.returncode in list(Fault):
        raise _refusal(name, Fault(done.returncode))
    if done.returncode:
        raise _damaged(name, kind)
    parts: list[str] = json.loads(done.stdout)
    return parts


def _damaged(name: str, kind: str) -> InputError:
    return InputError(f"{name} is damaged, or is not a {kind} file. Save or download it again.")


def _refusal(name: str, fault: Fault) -> InputError:
    if fault is Fault.LOCKED:
        return InputError(f"{name} is locked with a password. Save a copy without one.")
    if fault is Fault.NESTING:
        return LimitError(f"{name} has its tables or boxes nested too deep to be read. Save it as PDF.")
    limit = {
        Fault.PAGES: f"{MAX_PAGES:,} pages",
        Fault.CHARACTERS: f"{MAX_EXTRACTED_CHARACTERS:,} characters",
        Fault.MEMORY: f"{MAX_MEMORY_BYTES // 10**6:,} MB of memory",
        Fault.TIME: f"{MAX_SECONDS} seconds of work",
    }[fault]
    return LimitError(f"{name} is over the limit of {limit} for a document. Split it, or save it as text.")
