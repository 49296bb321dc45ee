"""`tokviz languages`: each language's token premium, as CSV."""

import argparse
from dataclasses import replace
from pathlib import Path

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
from tokviz.files import open_table
from tokviz.files.long_form import by_language
from tokviz.files.translations import column_for, from_folder, from_table, language_columns
from tokviz.languages.checks import gaps, translated_only
from tokviz.languages.corpus import BUNDLED, Corpus
from tokviz.languages.counts import TokenCounter, shipped
from tokviz.languages.premium import premiums
from tokviz.text import listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument(
        "--corpus",
        default="udhr",
        metavar="CORPUS",
        help="udhr (the default), flores200, everyday, a table of translations "
        "(- for standard input), or a folder: FLORES, NTREX or a text file for each language",
    )
    parser.add_argument("--pivot", metavar="CODE", help="the language to compare with; default: English")
    parser.add_argument(
        "-l",
        "--language",
        dest="languages",
        action="append",
        default=[],
        metavar="CODE",
        help="only this language or column, and the pivot; may be repeated",
    )
    parser.add_argument("--as-is", action="store_true", help="count the text as stored, not in NFC")
    parser.add_argument("--joined", action="store_true", help="count each language as one string")
    parser.add_argument(
        "--translated-only",
        action="store_true",
        help="in your own corpus, leave out placeholders such as TODO, and text that equals the pivot's",
    )
    add_table_flags(parser)


def run(options: argparse.Namespace) -> None:
    corpus = _corpus(options)
    pivot = corpus.find(options.pivot) if options.pivot else corpus.english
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
    print(to_csv(found.records(), terminal=True), end="")
    if found.caveat:
        complain(found.caveat)
    if not corpus.is_bundled:
        sentences, untranslated = gaps(corpus, found.languages, found.pivot)
        for line in sentences + ["To leave out what is untranslated, add --translated-only."] * bool(
            untranslated
        ):
            complain(line)


def _shipped_or_loaded(name: str, pattern: str | None) -> TokenCounter:
    return (None if names_file(name) else shipped(name)) or load(name, pattern=pattern)


def _corpus(options: argparse.Namespace) -> Corpus:
    if bundled := BUNDLED.get(options.corpus.lower()):
        return bundled()
    path = Path(options.corpus).expanduser()
    try:
        is_folder, exists = path.is_dir(), path.exists()
    except OSError:  # such as a name that is too long
        is_folder = exists = False
    if is_folder:
        return from_folder(path, table_choices(options).encoding)
    if not exists and options.corpus != "-":
        raise InputError(
            f"There is no corpus {options.corpus!r}. Give {', '.join(BUNDLED)}, a table or a folder."
        )
    return _table(options)


def _table(options: argparse.Namespace) -> Corpus:
    table = by_language(open_table(table_source(options.corpus), table_choices(options)))
    if table.shape:
        complain(f"{table.name}: {table.summary}.")
    usual = language_columns(table)
    asked = [column_for(table, name) for name in filter(None, [options.pivot, *options.languages])]
    corpus = from_table(table, [*usual, *asked])
    if options.languages or not (others := [name for name in table.columns if name not in corpus.languages]):
        return corpus
    return replace(corpus, caveat=f"Not taken for languages: {listed(others)}. Choose the columns with -l.")
