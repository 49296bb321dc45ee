"""`tokviz shorten`: rewrites of a text that take fewer tokens."""

import argparse

from tokviz.cli.common import (
    add_encoding,
    add_input,
    add_tokenizers,
    load_tokenizers,
    print_table,
    read_text,
    write_text,
)
from tokviz.errors import InputError
from tokviz.exports import to_json
from tokviz.shorten.rewrites import RULES, count_beside, suggest
from tokviz.text import listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    add_encoding(parser)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print every rewrite, with its text, as JSON")
    output.add_argument(
        "--apply", choices=RULES, metavar="NAME", help="print the text of this rewrite instead"
    )
    add_input(parser)


def run(options: argparse.Namespace) -> None:
    tokenizers = load_tokenizers(options)
    before, rewrites = suggest(read_text(options.file, options.encoding), tokenizers)
    if options.json:
        identities = {name: tokenizer.identity for name, tokenizer in tokenizers.items()}
        records = [rewrite.record() for rewrite in rewrites]
        print(to_json({"rewrites": records, "counts": before, "tokenizers": identities}))
    elif options.apply:
        texts = {rewrite.name: rewrite.text for rewrite in rewrites}
        if options.apply not in texts:
            others = f"Those that do: {listed(list(texts))}." if texts else "Nor does any other rewrite."
            raise InputError(f"{options.apply} saves no tokens in this text. {others}")
        write_text(texts[options.apply])
    else:
        rows = [["as it is", *(f"{count:,}" for count in before.values()), ""]]
        for one in rewrites:
            counts = map(count_beside, one.counts.values(), before.values())
            rows.append([one.name, *counts, f"{one.title}. {one.verdict}"])
        print_table(["rewrite", *(one.basis.marked(name) for name, one in tokenizers.items()), ""], rows)
        print("Print one with --apply NAME." if rewrites else "No rewrite saves tokens.")
