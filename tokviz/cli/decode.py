"""`tokviz decode`: IDs back to text."""

import argparse
import sys

from tokviz.cli.common import add_tokenizers, load_tokenizers, read_text
from tokviz.errors import InputError
from tokviz.pipeline.decoding import parse_ids
from tokviz.text import inert


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument(
        "ids",
        nargs="*",
        metavar="ID",
        help="numbers, a list or a tensor's print-out; default: standard input",
    )


def run(options: argparse.Namespace) -> None:
    if len(options.tokenizers) > 1:
        raise InputError("IDs belong to one tokenizer. Give -t once.")
    if not options.ids and sys.stdin.isatty():
        raise InputError("There are no IDs to decode. Give them after the options, or on standard input.")
    ids = parse_ids(read_text("-") if options.ids in ([], ["-"]) else " ".join(options.ids))
    (tokenizer,) = load_tokenizers(options).values()
    text = tokenizer.decode(ids)
    if sys.stdout.isatty():
        print("\n".join(map(inert, text.split("\n"))))
    else:  # exactly the text, so that it can be compared with the original
        sys.stdout.write(text)
