"""`tokviz languages`: each language's token premium, as CSV."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import replace

from tokviz.catalog import load
from tokviz.catalog.loading import names_file
from tokviz.cli.common import (
    add_table_flags,
    add_tokenizers,
    complain,
    load_tokenizers,
    progress_bar,
    table_choices,
    table_source,
)
from tokviz.errors import InputError
from tokviz.exports import to_csv
from tokviz.files import Choices, open_files
from tokviz.files.corpora import only_table, read_corpus
from tokviz.files.sheets import whole_workbook
from tokviz.files.translations import column_for, from_table, language_columns
from tokviz.languages.checks import gaps, translated_only
from tokviz.languages.corpus import BUNDLED, Corpus
from tokviz.languages.counts import TokenCounter, shipped
from tokviz.languages.premium import premiums
from tokviz.languages.segments import costliest_segments, segment_records
from tokviz.text import listed

_STRINGS_NAMED = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    add_corpus(parser, "udhr")
    parser.add_argument(
        "--pivot", metavar="CODE", help="the baseline language; default: English, or else the source"
    )
    parser.add_argument(
        "--strings",
        type=int,
        metavar="N",
        help="print the N strings with the highest premium under each tokenizer, in place of the languages",
    )
    parser.add_argument(
        "-l",
        "--language",
        dest="languages",
        action="append",
        default=[],
        metavar="CODE",
        help="only this language or column, and the baseline; may be repeated",
    )
    parser.add_argument("--as-is", action="store_true", help="count the text as stored, not in NFC")
    parser.add_argument("--joined", action="store_true", help="count each language as one string")
    parser.add_argument(
        "--translated-only",
        action="store_true",
        help="in your own corpus, leave out placeholders such as TODO, and text that equals the baseline's",
    )
    add_table_flags(parser)


def add_corpus(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--corpus",
        nargs="+",
        action="extend",
        metavar="CORPUS",
        help=f"{', '.join(BUNDLED)} (default: {default}), or your own translations: a project's folder, "
        "a zip of it, translation files, text files or a table (- for standard input)",
    )


def run(options: argparse.Namespace) -> None:
    columns = list(filter(None, [options.pivot, *options.languages]))
    corpus = chosen_corpus(options.corpus or ["udhr"], table_choices(options), columns)
    if options.strings is not None and (options.strings < 1 or not corpus.texts):
        raise InputError("--strings takes a number from 1, and a corpus that has its text, such as your own.")
    pivot = corpus.find(options.pivot) if options.pivot else corpus.default_pivot
    if options.translated_only and pivot and not corpus.is_bundled:
        corpus = translated_only(corpus, pivot)
    chosen = [*filter(None, [pivot]), *map(corpus.find, options.languages)] if options.languages else None
    counters: dict[str, TokenCounter] = (
        dict(load_tokenizers(options))
        if corpus.texts
        else {name: _shipped_or_loaded(name, options.pattern) for name in options.tokenizers}
    )
    with progress_bar("Counting") as progress:
        found = premiums(
            corpus, counters, chosen, pivot, as_is=options.as_is, joined=options.joined, progress=progress
        )
    records = found.records()
    if options.strings:
        records = [
            record
            for name, counter in counters.items()
            for record in segment_records(
                found, name, costliest_segments(found, name, counter, options.strings)
            )
        ]
    print(to_csv(records, terminal=True), end="")
    if found.caveat:
        complain(found.caveat)
    if not corpus.is_bundled:
        sentences, untranslated = gaps(corpus, found.languages, found.pivot)
        for line in sentences + ["To leave out what is untranslated, add --translated-only."] * bool(
            untranslated
        ):
            complain(line)
    if corpus.keys and not options.strings:
        name, counter = next(iter(counters.items()))
        if top := costliest_segments(found, name, counter, _STRINGS_NAMED):
            named = listed([f"“{one.key[:60]}” in {one.language.code} ({one.premium:.1f}×)" for one in top])
            complain(f"The highest premiums under {name}: {named}. For more, add --strings 20.")


def _shipped_or_loaded(name: str, pattern: str | None) -> TokenCounter:
    return (None if names_file(name) else shipped(name)) or load(name, pattern=pattern)


def chosen_corpus(paths: Sequence[str], choices: Choices, columns: Sequence[str] = ()) -> Corpus:
    """What `--corpus` names. Of a table, `columns` are taken too, whatever they are called."""
    if bundled := BUNDLED.get(paths[-1].lower()):
        return bundled()
    paths = [os.path.expanduser(path) for path in paths]  # noqa: PTH111 (`Path` raises for an unknown user)
    if missing := [path for path in paths if path != "-" and not os.path.lexists(path)]:
        raise InputError(
            f"There is no corpus {missing[0]!r}. Give {', '.join(BUNDLED)}, or a table, folder, zip or files."
        )
    given = open_files(map(table_source, paths), choices)
    if not (file := only_table(given)):
        return read_corpus(given)
    table = whole_workbook(file.source, choices)
    if table.shape:
        complain(f"{table.name}: {table.summary}.")
    corpus = from_table(table, [*language_columns(table), *(column_for(table, name) for name in columns)])
    others = [name for name in table.columns if name not in corpus.languages]
    if columns or not others:
        return corpus
    return replace(corpus, caveat=f"Not taken for languages: {listed(others)}. Choose the columns with -l.")
