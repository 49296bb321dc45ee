"""`tokviz count`: the tokens of files and folders, and the context windows that they fit."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from tokviz.cli.common import (
    add_tokenizers,
    complain,
    load_tokenizers,
    progress_bar,
    table_source,
    until_reader_leaves,
)
from tokviz.count import FileCounts, Window, count_files
from tokviz.errors import InputError
from tokviz.exports import to_json
from tokviz.files import Choices, Files, Source, Upload, open_files
from tokviz.files.documents import check_encoding, is_document
from tokviz.limits import check_tokenizers
from tokviz.text import counted, inert, listed

_MOST_NAMED = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser, required=False)
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="files, folders and zips; - for standard input")
    add("--fail-over", type=int, metavar="N", help="exit with 1 if a total is over N tokens")
    add("--markup", action="store_true", help="count HTML as it is written, not its text")
    add("--encoding", default="utf-8", metavar="NAME", help="of text files, such as cp1252 (default: utf-8)")
    output = parser.add_mutually_exclusive_group().add_argument
    output("--json", action="store_true", help="print the counts as JSON")
    output("--extracted", action="store_true", help="print the text of PDF, Word and HTML files instead")


def run(options: argparse.Namespace) -> int:
    _check(options)
    files = open_files(map(_source, dict.fromkeys(options.paths)), Choices(options.encoding))
    if options.extracted:
        return _print_extracted(files)
    tokenizers = load_tokenizers(options)
    with progress_bar("Counting") as progress:
        found = count_files(files, tokenizers, markup=options.markup, progress=progress)
    with until_reader_leaves():
        if options.json:
            print(to_json(found.record()))
        else:
            _print_report(found)
    if found.skipped and not found.files:
        path, reason = found.skipped[0]
        raise InputError(f"No file could be counted. {path}: {reason.removesuffix('.')}.")
    return 0 if options.fail_over is None else _status(found, options.fail_over)


def _check(options: argparse.Namespace) -> None:
    if options.extracted and (options.markup or options.fail_over is not None):
        raise InputError("--extracted prints texts and counts nothing. Leave out --markup and --fail-over.")
    if not (options.tokenizers or options.extracted):
        raise InputError("Choose a tokenizer or a model with -t, as in -t gpt-5.")
    if (options.fail_over or 0) < 0:
        raise InputError("--fail-over takes a number of tokens. Give 0 or more.")
    if "" in options.paths:  # as from a variable that is not set, and Python would take it for "."
        raise InputError("One of the paths is empty. Give . for the current folder.")
    check_tokenizers(len(set(options.tokenizers)))
    check_encoding(options.encoding)


def _source(path: str) -> Source:
    source = table_source(path)
    return replace(source, name="-") if path == "-" and isinstance(source, Upload) else source


def _status(found: FileCounts, limit: int) -> int:
    over = {name: total for name, total in found.totals.items() if total > limit}
    for name, total in over.items():
        complain(f"{_marked(found, name)}: {counted(total, 'token')}, {total - limit:,} over {limit:,}.")
    if found.too_large and not over:
        raise InputError(
            f"The total cannot be checked: it lacks {listed(found.too_large, _MOST_NAMED)}, "
            "past the limits for one file. Split such files, or leave them out."
        )
    return int(bool(over))


def _print_extracted(files: Files) -> int:
    documents = [file for file in files.files if is_document(file.source)]
    if not documents:
        raise InputError("There is no PDF, Word or HTML file here. Other files count as they are stored.")
    status = 0
    for file in documents:
        try:
            text = file.document().text
        except InputError as error:
            complain(str(error))
            status = 2
            continue
        if documents[1:]:
            print(f"==> {inert(file.path)} <==")
        print("\n".join("\t".join(map(inert, line.split("\t"))) for line in text.split("\n")))
    return status


def _marked(found: FileCounts, name: str) -> str:
    return found.tokenizers[name].basis.marked(name)


def _print_report(found: FileCounts) -> None:
    totals = found.totals
    header = [inert(_marked(found, name)) for name in totals]
    widths = [max(len(name), len(f"{total:,}")) for name, total in zip(header, totals.values(), strict=True)]

    def row(cells: Sequence[str], name: str) -> str:
        return "  ".join([*map(str.rjust, cells, widths), inert(name)])

    print(row(header, "file"))
    for path, counts, extracted in found.files:
        about = f"  [text extracted from {extracted}]" if extracted else ""
        print(row([f"{count:,}" for count in counts.values()], path + about))
    print(row([f"{total:,}" for total in totals.values()], f"total, in {counted(len(found.files), 'file')}"))
    _print_left_out(found)
    if found.files:
        print("\nContext windows, which must hold the request's framing and the reply too:")
        for name, total in totals.items():
            _print_windows(_marked(found, name), total, found.windows[name])


def _print_left_out(found: FileCounts) -> None:
    if found.skipped:
        print(f"\nSkipped {counted(len(found.skipped), 'file')}:")
    for reason, group in groupby(sorted(found.skipped, key=lambda one: one.reason), lambda one: one.reason):
        print(inert(f"  {listed([one.path for one in group], _MOST_NAMED)}: {reason}"))
    if found.ignored:
        many = counted(len(found.ignored), "file or folder", "files and folders")
        print(f"\nIgnored {many}, by .gitignore: {inert(listed(found.ignored, _MOST_NAMED))}")
    if any(file.extracted for file in found.files):
        print("\nAdd --extracted to see the text that was extracted, or --markup to count HTML as written.")


def _print_windows(name: str, total: int, windows: Sequence[Window]) -> None:
    unknown = "" if windows[0].model else ", for which no listed model's window is known"
    print(f"  {inert(name)}{unknown}:")
    width = len(f"{windows[-1].tokens:,}")
    for size, model in windows:
        verdict = f"fits, with {size - total:,} left" if total <= size else f"over by {total - size:,}"
        print(f"    {size:>{width},}  {f'{model}: ' if model else ''}{verdict}")
