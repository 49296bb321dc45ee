"""What the commands share: the `-t` option, reading the input and its tables, and printing."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tokviz.catalog import load
from tokviz.catalog.formats import PATTERNS
from tokviz.engines import Tokenizer
from tokviz.errors import InputError, TokvizError
from tokviz.limits import MAX_FILE_BYTES, check_file
from tokviz.paths import read_file
from tokviz.text import decode_utf8, inert, listed

if TYPE_CHECKING:
    from rich.console import Console

    from tokviz.files import Choices, File, Source, Table


def add_tokenizers(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "-t",
        "--tokenizer",
        dest="tokenizers",
        action="append",
        default=[],
        required=required,
        metavar="T",
        help="a model as any host spells it, a name from `tokviz list`, a Hub repo, a path or ollama:NAME",
    )
    parser.add_argument("--pattern", choices=PATTERNS, help="how a .tiktoken file splits text before merging")


def load_tokenizers(options: argparse.Namespace) -> dict[str, Tokenizer]:
    """The tokenizers of `-t`, by the names as given."""
    return {name: load(name, pattern=options.pattern) for name in options.tokenizers}


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="default: standard input")


def add_encoding(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--encoding", default="utf-8", metavar="NAME", help="such as cp1252 (default: utf-8)")


def read_bytes(file: str) -> bytes:
    if file != "-":
        return read_file(Path(file))
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    check_file("The input", len(data))
    return data


def one_file(source: "Source", encoding: str) -> "File":
    from tokviz.files.reading import open_one

    return open_one(source, encoding, "Give one, or use `tokviz count`.")


def read_text(file: str, encoding: str = "utf-8", *, markup: bool = True) -> str:
    """PDF and Word are extracted, and without `markup` so is HTML. Other UTF-8 is as it is, NULs and all."""
    from tokviz.files import Upload
    from tokviz.files.documents import is_document
    from tokviz.files.sources import all_bytes

    is_piped_page = file == "-" and not markup  # only a suffix tells HTML from text
    source = Upload("input.html", read_bytes(file)) if is_piped_page else table_source(file)
    one = one_file(source, encoding)
    if encoding == "utf-8" and not is_document(one.source, markup=markup):
        return decode_utf8(all_bytes(one.source), one.path)
    text, reading, extracted = one.document(markup=markup)
    if extracted:
        complain(f"The text was extracted: {reading}.")
    return text


@contextmanager
def until_reader_leaves() -> Iterator[None]:
    """A reader such as `head` may have seen enough. What follows, such as a check, still runs."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def write_text(text: str) -> None:
    """Exactly, to a file or pipe; to a terminal, with any control shown and not acted on."""
    if sys.stdout.isatty():
        text = "\n".join(map(inert, text.removesuffix("\n").split("\n"))) + "\n"
    sys.stdout.write(text)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another file.") from error


def complain(message: str) -> None:
    """One line on standard error."""
    print(f"tokviz: {inert(message)}", file=sys.stderr)


def explained(error: TokvizError) -> str:
    """The message, with the flags that follow its advice."""
    return f"{error} See {listed(error.flags)}." if error.flags else str(error)


def console() -> "Console":
    """A console that prints text as it is, and in colour only to a terminal."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Aligned columns that are never cut or wrapped, so that they can be piped."""
    from rich.cells import cell_len

    table = [[inert(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        print("  ".join(cells).rstrip())


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float, float], None]]:
    """A bar on standard error, if that is a terminal. It yields a function of the work done and the total."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(escape(inert(description)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


def add_table_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a table", "All but the encoding are worked out if left out.")
    add_encoding(group)
    group.add_argument("--sheet", metavar="NAME", help="a workbook's sheet")
    group.add_argument(
        "--separator", metavar="SEP", help="comma, semicolon, tab, pipe, none or one character"
    )
    group.add_argument("--header-row", type=int, metavar="N", help="counted from 1; 0 if there is no header")
    group.add_argument(
        "--quotes",
        action=argparse.BooleanOptionalAction,
        help="whether quotation marks enclose cells, or are part of them",
    )


def table_choices(options: argparse.Namespace) -> "Choices":
    from tokviz.files import SEPARATORS, Choices

    separator = options.separator
    if separator is not None:
        separator = {**SEPARATORS, r"\t": "\t"}.get(separator.lower(), separator)
    return Choices(options.encoding, options.sheet, separator, options.header_row, options.quotes)


def table_source(file: str) -> "Source":
    """A file is streamed. A pipe can be read only once, so it is held in memory."""
    from tokviz.files import Upload

    path = Path(file)
    if file == "-":
        return Upload("The input", read_bytes(file))
    with suppress(OSError):  # whoever opens it says what is wrong
        if path.is_fifo() or path.is_char_device():
            return Upload(path.name, read_bytes(file))
    return path


def flagged_table(source: "Source", options: argparse.Namespace) -> "Table":
    """The table as the flags say to read it, with any doubt about its header on standard error."""
    from tokviz.files import open_table

    table = open_table(source, table_choices(options))
    if table.warning:
        complain(
            f"{table.warning} Add --header-row 0 if there is none, or {table.chosen.header_row} if it is."
        )
    return table
