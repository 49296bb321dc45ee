"""`tokviz audit`: tokenizers judged on a file of the user's own."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tokviz.audit import inputs, report, sentences
from tokviz.audit.dataset import Part, Unit, from_table
from tokviz.audit.figures import (
    CAVEAT,
    DEFAULT_LIMIT,
    Figures,
    figure_lines,
    figures,
    migrate,
    most_fragmented,
    over_limit,
)
from tokviz.audit.framing import frames_of
from tokviz.audit.inputs import FileGroup
from tokviz.audit.robustness import NOISES, Effect, robustness
from tokviz.audit.run import Audit, audit
from tokviz.catalog.entries import first_models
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
    until_reader_leaves,
    writing,
)
from tokviz.errors import InputError, UnavailableError
from tokviz.exports import to_csv, to_json, write_csv
from tokviz.files import Choices, File, Kind, Skipped, Table, open_files
from tokviz.files.sources import suffix_of
from tokviz.text import inert, listed
from tokviz.tokenization import LOSS_TO_WARN

_LISTED = 3
_ROWS_NAMED = 5
_WORD_CHARACTERS = 24
_MOST_GROUPS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="a table, dataset, text, document, translation file, folder or zip; - for standard input",
    )
    parser.add_argument(
        "--column",
        metavar="NAME",
        help="one, or a sum such as prompt+completion (default: conversations, text, or the fullest)",
    )
    parser.add_argument(
        "--group",
        metavar="NAME",
        help="a column to break the figures down by; for a folder's files: folder, type or file",
    )
    parser.add_argument(
        "--id-column", metavar="NAME", help="names rows in exports (default: the one called id)"
    )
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
    parser.add_argument("--rows", type=Path, metavar="PATH", help="also write every row's counts as CSV")
    add_table_flags(parser)


def run(options: argparse.Namespace) -> int:
    limit = next(n for n in (options.fail_over, options.limit, DEFAULT_LIMIT) if n is not None)
    _check_outputs(options)
    parts, skipped, unread = _parts(options)
    tokenizers = load_tokenizers(options)
    frames = frames_of(tokenizers) if any(part.has_conversations for part in parts) else {}
    for frame in frames.values():
        if isinstance(frame, UnavailableError) and options.fail_over is not None:
            raise frame  # a check must not pass because a download failed
    with progress_bar("Auditing") as progress:
        done = audit(parts, tokenizers, progress, frames=frames, skipped=skipped + unread)
    if options.html:
        moves = report.moves_from_first(done)
        page = report.html_report(done, limit, options.seed, moves, first_models(done.tallies))
        with _written(options.html, "utf-8") as file:
            file.write(page)
    if options.rows:
        with _written(options.rows, "utf-8-sig") as file:  # Excel needs the mark in order to read UTF-8
            write_csv(file, report.row_records(done, limit), report.row_columns(done))
    with until_reader_leaves():
        _print(done, limit, options)
    for warning in sentences.framing_warnings(done) if options.json or options.csv else []:
        complain(warning)
    return 0 if options.fail_over is None else _status(done, limit, [*unread, *done.rows.too_large])


def _print(done: Audit, limit: int, options: argparse.Namespace) -> None:
    if options.json:
        print(to_json(report.full_record(done, limit, options.seed, report.moves_from_first(done))))
    elif options.csv:
        chosen = sentences.readings(done.rows) if options.column is None else []
        for note in (*chosen, *sentences.left_out(done.rows)):  # CSV has no place for these
            complain(note)
        print(to_csv(report.figure_rows(done, limit), terminal=True), end="")
    else:
        _print_summary(done, limit, options.seed)


def _status(done: Audit, limit: int, unchecked: list[Skipped]) -> int:
    failing = [name for name, tally in done.tallies.items() if tally.tokens.max() > limit]
    for name in failing:
        complain(_longest_rows(done, name, limit))
    if unchecked and not failing:
        files = listed([file.briefly for file in unchecked], _LISTED)
        raise InputError(f"The check lacks the rows of {files}. Mend such files, or leave them out.")
    return int(bool(failing))


def _count(value: str) -> int:
    if not value.isdecimal():
        raise argparse.ArgumentTypeError(f"{value!r} is not a number of tokens, such as 512")
    return int(value)


def _check_outputs(options: argparse.Namespace) -> None:
    taken = {Path(file).resolve(): "the input" for file in options.files}
    for what, path in (("The report", options.html), ("The CSV of rows", options.rows)):
        if path and path.resolve() in taken:
            raise InputError(
                f"{what} would overwrite {path}, which is {taken[path.resolve()]}. Name another file."
            )
        taken |= {path.resolve(): what.lower()} if path else {}


def _parts(options: argparse.Namespace) -> tuple[list[Part], list[Skipped], list[Skipped]]:
    """With the files that are passed over, and a dataset's tables that cannot be read."""
    choices, unit = table_choices(options), options.each and Unit(options.each)
    files = open_files(map(table_source, options.files), choices)
    in_folder = all(file.in_folder for file in files.files)
    by = FileGroup(options.group) if in_folder and options.group in list(FileGroup) else None
    has_flags = bool(options.column or options.id_column or choices != Choices(choices.encoding))
    asked_for_table = has_flags or bool(options.group and not by)
    if unit and asked_for_table:
        raise InputError("--each reads plain text, which has no columns. Leave out it or the table's flags.")
    found = inputs.sort_files(files, as_tables=False if unit else asked_for_table or None)
    columns = options.column, options.group, options.id_column

    def table(file: File) -> Table:
        """A JSON file of translations is a table too, which the table's flags are meant for."""
        is_strings = file.kind is Kind.STRINGS and not (asked_for_table and suffix_of(file.source) == "json")
        return file.table() if is_strings else flagged_table(file.source, options)

    given = [file for file in files.files if not file.in_folder]
    parts = [
        from_table(table(file), *columns) if file in found.tables else inputs.from_file(file, unit)
        for file in given
    ]
    shards, unread = inputs.open_shards(found.shards, table)
    parts = inputs.told_apart(parts, given) + inputs.from_shards(files.name, shards, *columns)
    return parts + inputs.from_folder(files.name, found.documents, unit, by), found.skipped, unread


@contextmanager
def _written(path: Path, encoding: str) -> Iterator[TextIO]:
    with writing(path), path.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
        yield file


def _print_summary(done: Audit, limit: int, seed: int) -> None:
    overall = {name: figures(done, name, limit) for name in done.tallies}
    for note in (*sentences.readings(done.rows), sentences.blank(done.rows), *sentences.left_out(done.rows)):
        print(inert(note), end="\n" * bool(note))

    verdict = sentences.headline(done, overall)
    _heading(f"{verdict} {sentences.conversations(done)}".rstrip())
    for warning in sentences.framing_warnings(done):
        print(inert(warning), end="\n\n")
    lines = [[line.label, *line.values] for line in figure_lines(done, limit)]
    prints = ["Fingerprint", *(tally.tokenizer.fingerprint[:8] for tally in done.tallies.values())]
    bases = [tally.tokenizer.basis for tally in done.tallies.values()]
    print_table(
        ["", *map(done.label, overall)],
        [*lines, prints, *[["Basis", *bases]] * any(basis.mark for basis in bases)],
    )
    if len(done.rows.group_names) > 1:
        _print_groups(done, limit)

    print()
    for name in overall:
        print(inert(_longest_rows(done, name, limit)))
    for old, new in report.moves_from_first(done):
        print(inert(sentences.migration(migrate(done, old, new, limit), overall, done.label)))
    print()
    print_table(["Fragmented", "Rows", "Words (tokens)"], [_fragmented(done, name) for name in overall])

    effects = {name: robustness(done.rows.sample, t.tokenizer, seed) for name, t in done.tallies.items()}
    _heading(sentences.robustness(effects))
    noises = [[noise.label, *(_effect(e[kind]) for e in effects.values())] for kind, noise in NOISES.items()]
    print_table(["Tokens, boundaries changed", *effects], noises)
    print(f"\n{CAVEAT}")


def _longest_rows(done: Audit, name: str, limit: int) -> str:
    """How many rows pass the limit, and where the longest are."""
    places = map(done.rows.place, over_limit(done, name, limit, _ROWS_NAMED))
    rows = listed([f"{place.file}:{place.row}" for place in places])
    found = figures(done, name, limit)
    rest = " --rows lists them all." * (found.over_limit > _ROWS_NAMED)
    return sentences.over_limit(done.label(name), found, limit) + f" See {rows}." * bool(rows) + rest


def _heading(sentence: str) -> None:
    print(f"\n{inert(sentence)}\n")


def _print_groups(done: Audit, limit: int) -> None:
    lines = []
    names = done.rows.group_names
    for group in done.rows.fullest_groups(_MOST_GROUPS) if len(names) > _MOST_GROUPS else range(len(names)):
        found = [figures(done, name, limit, group) for name in done.tallies]
        cells = [_group_cell(each, found[0]) for each in found]
        lines.append([names[group], f"{found[0].rows:,}", *cells])
    print()
    print_table(["Tokens by group", "Rows", *done.tallies], lines)
    if len(names) > _MOST_GROUPS:
        print(f"These are the {_MOST_GROUPS} largest of {len(names):,} groups. --csv has them all.")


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
