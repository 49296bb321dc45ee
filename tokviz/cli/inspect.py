"""`tokviz inspect`: why a text costs what it does, what is odd in it, and a clean copy."""

import argparse
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from tokviz.cli.common import (
    add_input,
    add_tokenizers,
    complain,
    load_tokenizers,
    print_table,
    read_bytes,
    write_text,
)
from tokviz.errors import InputError
from tokviz.exports import to_json
from tokviz.limits import check_text
from tokviz.text import counted, inert, listed
from tokviz.unicode import cleaning, escapes, xray
from tokviz.unicode.causes import explanation
from tokviz.unicode.characters import code, labels, name, spelled_out
from tokviz.unicode.confusables import compare_strings, same_tokens
from tokviz.unicode.findings import Finding
from tokviz.unicode.inspection import Inspection

_MOST_FINDINGS = 20
_MOST_CODE_POINTS = 40
_LONGEST_READING = 200
_LEAD = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
        cleaned = inspection.cleaned(fixes)
        write_text(cleaned.text)
        if cleaned.text != cleaned.source:
            complain("Bytes that are not UTF-8 became U+FFFD. `--fix bad_byte` reads them as Windows-1252.")
    elif options.escape:
        print((escapes.as_python if options.escape == "python" else escapes.as_json)(inspection.source))
    elif options.json:
        against = {"against": compare_strings(inspection.source, other.source).record()} if other else {}
        print(to_json(inspection.record() | against))
    elif other:
        _print_comparison(inspection, other)
    else:
        _print_report(inspection, everything=options.full)


def _check(options: argparse.Namespace) -> None:
    if options.fix and not options.clean:
        raise InputError("--fix chooses what --clean fixes. Add --clean.")
    if options.against and (options.clean or options.escape):
        raise InputError("--against compares two texts, and --clean and --escape print one. Leave one out.")
    if options.against == options.file == "-":
        raise InputError("Only one of the two texts can be standard input. Give the other as a file.")


def _print_report(inspection: Inspection, *, everything: bool) -> None:
    _say(inspection.lengths_sentence())
    if inspection.notations:
        _say(f"{inspection.escapes_sentence(next(iter(inspection.results), None))} Try --decode --clean.")
    for label in inspection.decodings.rivals:
        _say(f"Read {label}, it is: {spelled_out(inspection.decodings.texts[label], _LONGEST_READING)}")
    for tokenizer in inspection.results:
        _causes(inspection, tokenizer)
    most = len(inspection.text) if everything else _MOST_FINDINGS
    if inspection.behind_escapes_sentence():
        decoded = inspection.decoded(inspection.decodings.likeliest)
        _findings(decoded, decoded.review.findings, "finding", most, " once it is decoded")
    else:
        _findings(inspection, inspection.review.findings, "finding", most)
    if inspection.review.notes:
        _findings(inspection, inspection.review.notes, "note", most)
    _normalization(inspection)
    if inspection.text:
        _xray(inspection, len(inspection.text) if everything else _MOST_CODE_POINTS)
    if not inspection.results:
        print("\nAdd a tokenizer, as in -t llama3, to see tokens and what each finding costs.")


def _print_comparison(first: Inspection, second: Inspection) -> None:
    comparison = compare_strings(first.source, second.source)
    _say(comparison.verdict)
    for start, end, replacement in comparison.differences:
        ours, theirs = (labels(part, len(part)) for part in (first.source[start:end], replacement))
        _say(f"  at {start:,}: {ours} → {theirs}")
    for tokenizer, one in first.results.items():
        other = second.results[tokenizer]
        same = ", the same ones" if same_tokens(one, other) else ""
        _say(f"{tokenizer}: {counted(one.count, 'token')} and {other.count:,}{same}.")


def _causes(inspection: Inspection, tokenizer: str) -> None:
    counts, costliest = inspection.breakdowns[tokenizer]
    print()
    _say(explanation(inspection.results[tokenizer].basis.marked(tokenizer), counts))
    if len(present := [f"{cause} {count:,}" for cause, count in counts.items() if count]) > 3:
        _say(f"  All causes: {', '.join(present)}")
    for start, end, tokens, cause in costliest:
        _say(f"  {tokens:,} tokens at {start:,} ({cause}): {spelled_out(inspection.text[start:end], 30)}")


def _findings(
    inspection: Inspection, findings: Sequence[Finding], noun: str, most: int, when: str = ""
) -> None:
    print(f"\n{counted(len(findings), noun)}{when}:" if findings else f"\nNo {noun}s.")
    shown = findings[:most]
    costs = {tokenizer: inspection.costs(shown, tokenizer) for tokenizer in inspection.results}
    for index, (found, place) in enumerate(zip(shown, inspection.places(shown), strict=True)):
        _say(f"  {found.kind} at {place}: {found.message}")
        if costs:
            _say("    " + "; ".join(f"{tokenizer}: {column[index]}" for tokenizer, column in costs.items()))
    if len(findings) > most:
        print(f"  … and {len(findings) - most:,} more. Add --full to list them.")


def _normalization(inspection: Inspection) -> None:
    print()
    if all(text == inspection.text for text in inspection.forms.values()):
        _say(f"{listed(list(inspection.forms))} leave the text as it is.")
    else:
        rows = [
            [form, "same" if text == inspection.text else "changed", f"{len(text):,}"]
            + [str(counts[form]) for counts in inspection.form_counts.values()]
            for form, text in inspection.forms.items()
        ]
        print_table(["form", "text", "code points", *inspection.results], rows)
    for tokenizer, own in inspection.normalizers.items():
        decoding = {True: "; decoding gives the text back", False: "; decoding gives another text", None: ""}
        _say(f"{tokenizer} {own.summary}{decoding[own.round_trip]}.")


def _xray(inspection: Inspection, size: int) -> None:
    """A row for each code point, from the start or else from just before the first finding.

    Under a tokenizer are its bytes, with a bar before each token.
    """
    first_finding = min((found.start for found in inspection.review.findings), default=0)
    start, end = xray.window(
        inspection.boundaries, 0 if first_finding < size else first_finding - _LEAD, size
    )
    text = inspection.text[start:end]
    edges = inspection.boundaries[: bisect_right(inspection.boundaries, end) + 1]
    spans = pairwise(edges[edges >= start].tolist())
    clusters = {first: spelled_out(inspection.text[first:last], 8) for first, last in spans}
    columns = [_cut_bytes(text, xray.cells(result, start, end)) for result in inspection.results.values()]
    rows = [
        [at, code(char), char.encode().hex(" ").upper(), *cuts, name(char), clusters.get(at, "")]
        for at, (char, *cuts) in enumerate(zip(text, *columns, strict=True), start)
    ]
    print()
    print_table(["at", "code point", "UTF-8", *inspection.results, "name", "grapheme"], rows)
    if rest := len(inspection.text) - len(text):
        print(f"… and {counted(rest, 'more code point')}. Add --full to list them.")


def _cut_bytes(text: str, cells: Sequence[xray.Cell]) -> list[str]:
    """Each character's bytes. One that reaches no token is `--`, and one in an unknown token `??`."""
    data = text.encode()
    marks = [" --"] * len(data)
    for cell in cells:
        for at in range(cell.start, min(cell.end, len(data))):
            bars = "│" * len(cell.ids) if at == cell.start else " "
            marks[at] = bars + ("??" if cell.unknown else f"{data[at]:02X}")
    rest = iter(marks)
    return ["".join(next(rest) for _ in char.encode()) for char in text]


def _say(line: str) -> None:
    print(inert(line))
