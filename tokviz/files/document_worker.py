"""The calls of PDFium and Mammoth, as a process that reads one file from its input and answers in JSON.

PDFium is not thread-safe, Mammoth would keep the server's other threads waiting, and a small PDF can unpack
to any size without saying so. A process can be held to a limit. It imports nothing of tokviz, to start soon.
"""

import io
import json
import os
import sys
import threading
import time
from contextlib import closing
from enum import IntEnum


class Fault(IntEnum):
    """The statuses that it exits with. Any other failure means a damaged file."""

    LOCKED = 10
    PAGES = 11
    CHARACTERS = 12
    NESTING = 13
    MEMORY = 14
    TIME = 15


def pdf_pages(data: bytes, most_pages: int, most_characters: int) -> list[str]:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            sys.exit(Fault.LOCKED)
        raise
    if len(pdf) > most_pages:
        sys.exit(Fault.PAGES)
    pages, characters = [], 0
    for page in pdf:
        with closing(page):
            text: str = page.get_textpage().get_text_range()
        # PDFium puts U+FFFE for a hyphen and the line end after it. Nothing tells whether the word needs it.
        pages.append(text.replace("\r\n", "\n").replace("\ufffe", "-\n").strip())
        if (characters := characters + len(pages[-1])) > most_characters:
            sys.exit(Fault.CHARACTERS)
    return pages


def word_html(data: bytes) -> str:
    """Mammoth's own plain text lacks the footnotes and line breaks that its HTML has."""
    import mammoth

    try:
        result = mammoth.convert_to_html(
            io.BytesIO(data),
            convert_image=lambda image: [],
            include_embedded_style_map=False,
            external_file_access=False,
        )
    except RecursionError:
        sys.exit(Fault.NESTING)
    return str(result.value)


def watch(most_bytes: int, most_seconds: float) -> None:
    """The time is the processor's, so that a busy machine refuses no more than an idle one."""
    import psutil

    process = psutil.Process()
    while process.memory_info().rss <= most_bytes and time.process_time() <= most_seconds:
        time.sleep(0.02)
    os._exit(Fault.TIME if time.process_time() > most_seconds else Fault.MEMORY)


if __name__ == "__main__":
    kind, (pages, characters, *resources) = sys.argv[1], map(int, sys.argv[2:])
    threading.Thread(target=watch, args=resources, daemon=True).start()
    given = sys.stdin.buffer.read()
    json.dump(pdf_pages(given, pages, characters) if kind == "PDF" else [word_html(given)], sys.stdout)
