"""`tokviz audit`: tokenizers judged on a file of the user's own."""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

from tokviz.audit import report, sentences
from tokviz.audit.dataset import Part, Unit, from_table, from_text, is_table
from tokviz.audit.figures import (
    CAVEAT,
    DEFAULT_LIMIT,
    MEASURES,
    Figures,
    figures,
    migrate,
    most_fragmented,
    over_limit,
)
from tokviz.audit.robustness import NOISES, Effect, robustness
from tokviz.audit.run import Audit, audit
from tokviz.cli.common import (
    add_table_flags,
    add_tokenizers,
    complain,
    flagged_table,
    load_tokenizers,
    print_table,
    progress_bar,
    table_choices,
    table_source,
)
from tokviz.errors import InputError
from tokviz.exports import to_csv, to_json
from tokviz.files import Choices
from tokviz.text import counted, inert, listed
from tokviz.tokenization import LOSS_TO_WARN

_LISTED = 3
_ROWS_NAMED = 5
_WORD_CHARACTERS = 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
        _print_summary(done, limit, options.seed)
    if options.html:
        _write_report(options.html, done, limit, options.seed)
    failing = [name for name, tally in done.tallies.items() if tally.tokens.max() > limit]
    if options.fail_over is None or not failing:
        return 0
    for name in failing:
        complain(_longest_rows(done, name, limit))
    return 1


def _count(value: str) -> int:
    if not value.isdecimal():
        raise argparse.ArgumentTypeError(f"{value!r} is not a number of tokens, such as 512")
    return int(value)


def _parts(options: argparse.Namespace) -> list[Part]:
    """Files of one name, such as `train/data.csv` and `test/data.csv`, go by their paths."""
    parts = [_part(file, options) for file in options.files]
    uses = Counter(part.name.casefold() for part in parts)
    return [
        replace(part, name=file) if uses[part.name.casefold()] > 1 else part
        for file, part in zip(options.files, parts, strict=True)
    ]


def _part(file: str, options: argparse.Namespace) -> Part:
    source, choices = table_source(file), table_choices(options)
    asked_for_table = options.column or options.group or choices != Choices(choices.encoding)
    if options.each and asked_for_table:
        raise InputError("--each reads plain text, which has no columns. Leave out it or the table's flags.")
    if asked_for_table or (not options.each and is_table(source, choices)):
        return from_table(flagged_table(source, options), options.column, options.group)
    return from_text(source, Unit(options.each or Unit.LINE), choices.encoding)


def _write_report(path: Path, done: Audit, limit: int, seed: int) -> None:
    page = report.html_report(done, limit, seed, report.moves_from_first(done))
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another file.") from error


def _print_summary(done: Audit, limit: int, seed: int) -> None:
    overall = {name: figures(done, name, limit) for name in done.tallies}
    for part in done.rows.parts:
        print(inert(f"{part.name}: {part.reading}."))
    if done.rows.blank:
        print(f"Left out for having no text: {counted(done.rows.blank, 'row')}.")

    _heading(sentences.verdict(overall))
    lines = [
        [measure.label, *(measure.show(getattr(found, key)) for found in overall.values())]
        for key, measure in MEASURES.items()
    ]
    prints = ["Fingerprint", *(tally.tokenizer.fingerprint[:8] for tally in done.tallies.values())]
    bases = [tally.tokenizer.basis for tally in done.tallies.values()]
    print_table(["", *overall], [*lines, prints, *[["Basis", *bases]] * any(basis.mark for basis in bases)])
    if len(done.rows.group_names) > 1:
        _print_groups(done, limit)

    print()
    for name in overall:
        print(inert(_longest_rows(done, name, limit)))
    for old, new in report.moves_from_first(done):
        print(inert(sentences.migration(migrate(done, old, new, limit), overall)))
    print()
    print_table(["Fragmented", "Rows", "Words (tokens)"], [_fragmented(done, name) for name in overall])

    effects = {name: robustness(done.rows.sample, t.tokenizer, seed) for name, t in done.tallies.items()}
    _heading(sentences.robustness(effects))
    noises = [[noise.label, *(_effect(e[kind]) for e in effects.values())] for kind, noise in NOISES.items()]
    print_table(["Tokens, cuts changed", *effects], noises)
    print(f"\n{CAVEAT}")


def _longest_rows(done: Audit, name: str, limit: int) -> str:
    """How many rows pass the limit, and where the longest are."""
    places = map(done.rows.place, over_limit(done, name, limit, _ROWS_NAMED))
    rows = listed([f"{place.file}:{place.row}" for place in places])
    return sentences.over_limit(name, figures(done, name, limit), limit) + f" See {rows}." * bool(rows)


def _heading(sentence: str) -> None:
    print(f"\n{inert(sentence)}\n")


def _print_groups(done: Audit, limit: int) -> None:
    lines = []
    for group, label in enumerate(done.rows.group_names):
        found = [figures(done, name, limit, group) for name in done.tallies]
        cells = [_group_cell(each, found[0]) for each in found]
        lines.append([label, f"{found[0].rows:,}", *cells])
    print()
    print_table(["Tokens by group", "Rows", *done.tallies], lines)


def _group_cell(found: Figures, first: Figures) -> str:
    notes = [sentences.signed(found.tokens / first.tokens - 1)] if found is not first and first.tokens else []
    notes += [f"{found.lost:.0%} lost"] * (found.lost > LOSS_TO_WARN)
    return f"{found.tokens:,}" + f" ({', '.join(notes)})" * bool(notes)


def _fragmented(done: Audit, name: str) -> list[str]:
    places = map(done.rows.place, most_fragmented(done, name, _LISTED))
    rows = (f"{place.file}:" * (len(done.rows.parts) > 1) + str(place.row) for place in places)
    words = (
        f"{word.text[:_WORD_CHARACTERS]}{'…' * (len(word.text) > _WORD_CHARACTERS)} ({word.tokens:,})"
        for word in done.tallies[name].words[:_LISTED]
    )
    return [name, ", ".join(rows), ", ".join(words)]


def _effect(effect: Effect) -> str:
    return f"{sentences.signed(effect.tokens_change)}, {effect.cuts_changed:.0%}" if effect.rows else "–"
