"""`tokviz inspect`: why a text costs what it does, what is odd in it, and a clean copy."""

import argparse
import sys

from tokviz.cli.common import Commands, add_command, add_input, add_tokenizers, load_tokenizers, read_bytes
from tokviz.errors import InputError
from tokviz.exports import to_json
from tokviz.limits import check_text
from tokviz.text import inert


def register(commands: Commands) -> None:
    parser = add_command(commands, "inspect", "explain a strange text, and clean it", run)
    add_tokenizers(parser, required=False)
    parser.add_argument(
        "--decode",
        action="count",
        default=0,
        help=r"first decode escapes such as \n and %%20; twice for two layers",
    )
    parser.add_argument("--against", metavar="FILE", help="say how the text differs from this one")
    parser.add_argument(
        "--full", action="store_true", help="list every finding and code point, not the first few"
    )
    parser.add_argument(
        "--fix",
        action="append",
        default=[],
        metavar="KIND",
        help="with --clean: fix only this kind, or `all`",
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the analysis as JSON")
    output.add_argument("--clean", action="store_true", help="print a clean copy of the text instead")
    output.add_argument(
        "--escape", choices=("python", "json"), help="print the text as a string in ASCII instead"
    )
    add_input(parser)


def run(options: argparse.Namespace) -> None:
    from tokviz.cli import inspect_report
    from tokviz.unicode import cleaning, escapes
    from tokviz.unicode.confusables import compare_strings
    from tokviz.unicode.inspection import Inspection

    _check(options)
    fixes = cleaning.kinds_named(options.fix) if options.fix else cleaning.USUAL_FIXES
    tokenizers = load_tokenizers(options)

    def inspected(file: str) -> Inspection:
        source = read_bytes(file).decode("utf-8", "surrogateescape")
        check_text(source)
        for _ in range(options.decode):
            source = escapes.unescape(source)
        return Inspection(source, tokenizers)

    inspection = inspected(options.file)
    other = inspected(options.against) if options.against else None
    if options.clean:
        _write(inspection.cleaned(fixes).text)
    elif options.escape:
        print((escapes.as_python if options.escape == "python" else escapes.as_json)(inspection.source))
    elif options.json:
        against = {"against": compare_strings(inspection.source, other.source).record()} if other else {}
        print(to_json(inspection.record() | against))
    elif other:
        inspect_report.print_comparison(inspection, other)
    else:
        inspect_report.print_report(inspection, everything=options.full)


def _check(options: argparse.Namespace) -> None:
    if options.fix and not options.clean:
        raise InputError("--fix chooses what --clean fixes. Add --clean.")
    if options.against and (options.clean or options.escape):
        raise InputError("--against compares two texts, and --clean and --escape print one. Leave one out.")
    if options.against == options.file == "-":
        raise InputError("Only one of the two texts can be standard input. Give the other as a file.")


def _write(text: str) -> None:
    """Exactly, to a file or pipe; to a terminal, with any control that is left shown and not acted on."""
    if sys.stdout.isatty():
        text = "\n".join(map(inert, text.removesuffix("\n").split("\n"))) + "\n"
    sys.stdout.write(text)
