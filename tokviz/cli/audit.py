"""`tokviz audit`: tokenizers judged on a file of the user's own."""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tokviz.cli.common import (
    Commands,
    add_command,
    add_table_flags,
    add_tokenizers,
    complain,
    flagged_table,
    load_tokenizers,
    progress_bar,
    table_choices,
    table_source,
)
from tokviz.errors import InputError
from tokviz.exports import to_csv, to_json

if TYPE_CHECKING:
    from tokviz.audit.dataset import Part
    from tokviz.audit.run import Audit


def register(commands: Commands) -> None:
    parser = add_command(commands, "audit", "measure tokenizers on a table or on text files", run)
    add_tokenizers(parser)
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="CSV, TSV, Excel, JSON Lines or text; - for standard input"
    )
    parser.add_argument("--column", metavar="NAME", help="default: the column called text, or the fullest")
    parser.add_argument("--group", metavar="NAME", help="a column to break the figures down by")
    parser.add_argument(
        "--each", choices=("line", "paragraph", "file"), help="read as plain text, with one of these a row"
    )
    limits = parser.add_mutually_exclusive_group()
    limits.add_argument(
        "--limit",
        type=_count,
        metavar="N",
        help="name the rows over N tokens, start and end tokens aside (default: 128)",
    )
    limits.add_argument("--fail-over", type=_count, metavar="N", help="the same, and exit with 1 if any is")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="for the noise that tests robustness"
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print everything as JSON")
    formats.add_argument("--csv", action="store_true", help="print the figures as CSV")
    parser.add_argument("--html", type=Path, metavar="PATH", help="also write a self-contained report")
    add_table_flags(parser)


def run(options: argparse.Namespace) -> int:
    from tokviz.audit import report
    from tokviz.audit.figures import DEFAULT_LIMIT
    from tokviz.audit.run import audit
    from tokviz.cli.audit_summary import longest_rows, print_summary

    limit = next(n for n in (options.fail_over, options.limit, DEFAULT_LIMIT) if n is not None)
    if options.html and options.html.resolve() in [Path(file).resolve() for file in options.files]:
        raise InputError(f"The report would overwrite {options.html}, which is the input. Name another file.")
    parts = _parts(options)
    tokenizers = load_tokenizers(options)
    with progress_bar("Auditing") as progress:
        done = audit(parts, tokenizers, progress)
    if options.json:
        print(to_json(report.full_record(done, limit, options.seed, report.moves_from_first(done))))
    elif options.csv:
        for part in parts if options.column is None else []:  # CSV has no place to say what was chosen
            complain(f"{part.name}: {part.reading}.")
        print(to_csv(report.figure_rows(done, limit), terminal=True), end="")
    else:
        print_summary(done, limit, options.seed)
    if options.html:
        _write_report(options.html, done, limit, options.seed)
    failing = [name for name, tally in done.tallies.items() if tally.tokens.max() > limit]
    if options.fail_over is None or not failing:
        return 0
    for name in failing:
        complain(longest_rows(done, name, limit))
    return 1


def _count(value: str) -> int:
    if not value.isdecimal():
        raise argparse.ArgumentTypeError(f"{value!r} is not a number of tokens, such as 512")
    return int(value)


def _parts(options: argparse.Namespace) -> list["Part"]:
    """Files of one name, such as `train/data.csv` and `test/data.csv`, go by their paths."""
    parts = [_part(file, options) for file in options.files]
    uses = Counter(part.name.casefold() for part in parts)
    return [
        replace(part, name=file) if uses[part.name.casefold()] > 1 else part
        for file, part in zip(options.files, parts, strict=True)
    ]


def _part(file: str, options: argparse.Namespace) -> "Part":
    from tokviz.audit.dataset import Unit, from_table, from_text, is_table
    from tokviz.files import Choices

    source, choices = table_source(file), table_choices(options)
    asked_for_table = options.column or options.group or choices != Choices(choices.encoding)
    if options.each and asked_for_table:
        raise InputError("--each reads plain text, which has no columns. Leave out it or the table's flags.")
    if asked_for_table or (not options.each and is_table(source, choices)):
        return from_table(flagged_table(source, options), options.column, options.group)
    return from_text(source, Unit(options.each or Unit.LINE), choices.encoding)


def _write_report(path: Path, done: "Audit", limit: int, seed: int) -> None:
    from tokviz.audit.report import html_report, moves_from_first

    report = html_report(done, limit, seed, moves_from_first(done))
    try:
        path.write_text(report, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another file.") from error
