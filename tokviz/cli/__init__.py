"""The `tokviz` command. Each command is one module here, which is imported only when it is chosen."""

import argparse
import errno
import importlib
import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, NoReturn, TextIO

from tokviz.cli import serve
from tokviz.cli.common import complain, explained, until_reader_leaves
from tokviz.errors import InputError, TokvizError

_COMMANDS = {
    "list": ("listing", "show the tokenizers known by name, and which are on disk"),
    "fetch": ("fetch", "download tokenizers for use offline"),
    "encode": ("encode", "cut a text into tokens"),
    "count": ("count", "count the tokens of files and folders, and see which contexts they fit"),
    "decode": ("decode", "turn IDs back into text"),
    "inspect": ("inspect", "explain a strange text, and clean it"),
    "shorten": ("shorten", "offer rewrites of a text that take fewer tokens"),
    "languages": ("languages", "compare the tokens that languages need for one content"),
    "chat": ("chat", "count a request, with its tools, images and template"),
    "cost": ("cost", "price a conversation or a log, by model and language"),
    "audit": ("audit", "measure tokenizers on a table or on text files"),
    "morphemes": ("morphemes", "measure how well tokens follow the morphemes of words"),
    "extend": ("extend", "add tokens to a BPE tokenizer, learnt from a corpus"),
    "undertrained": ("undertrained", "rank the tokens that a model may hardly have seen"),
    "handout": ("handout", "write a course's worksheet and answer key, to print"),
}
"""Each command's module, which has `add_arguments` and `run`, and its summary."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def build_parser(chosen: str | None = None) -> argparse.ArgumentParser:
    """It lists every command, but knows the arguments of only the `chosen` one."""
    parser = _Parser(
        prog="tokviz",
        description="See how language models cut text into tokens. With no command, serve the app.",
    )
    serve.add_arguments(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for name, (module_name, summary) in _COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description, add_help=name == chosen)
        if name == chosen:
            module = importlib.import_module(f"tokviz.cli.{module_name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    for command in (parser, *commands.choices.values()):
        command.allow_abbrev = False  # or a new flag could break a script that shortens an old one
        command.add_argument(
            "--offline", action="store_true", default=argparse.SUPPRESS, help="download nothing"
        )
    return parser


class _Output:
    """A standard stream whose reader may leave, as `head` does. What is written after that goes nowhere.

    Windows reports it as EINVAL, as `subprocess` also allows for. That is caught here and not around a
    command, where it may as well mean a bad file name.
    """

    def __init__(self, stream: TextIO) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
        self._stream = stream
        self.interrupts = False
        """Whether the write that finds the reader gone raises BrokenPipeError, so that the work stops."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            return self._stream.write(text)
        except OSError as error:
            self._lose_reader(error)
            return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._lose_reader(error)

    def _lose_reader(self, error: OSError) -> None:
        if not isinstance(error, BrokenPipeError) and error.errno != errno.EINVAL:
            raise error
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), self._stream.fileno())
        if self.interrupts:
            raise BrokenPipeError from error


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    with redirect_stdout(_Output(sys.stdout)) as output, redirect_stderr(_Output(sys.stderr)):
        try:
            outline, _ = build_parser().parse_known_args(arguments)
            if "offline" in outline:  # before the command's imports: the Hub's client reads it on import
                os.environ["HF_HUB_OFFLINE"] = "1"
            options = build_parser(outline.command).parse_args(arguments)
            output.interrupts = outline.command is not None  # the app is of use without its output
            with until_reader_leaves():
                return options.run(options) or 0
        except TokvizError as error:
            complain(explained(error))
            return 2
        except KeyboardInterrupt:
            return 130
        finally:
            with suppress(BrokenPipeError):
                output.flush()  # or Python would, as it exits, and complain
    return 0
