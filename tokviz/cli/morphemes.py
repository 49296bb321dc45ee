"""`tokviz morphemes`: how well each tokenizer's boundaries match those between morphemes, as CSV."""

import argparse
import sys

from tokviz.audit.morpheme_lists import read_gold, sample
from tokviz.audit.morphemes import records, score
from tokviz.cli.common import add_encoding, add_tokenizers, complain, load_tokenizers, table_source
from tokviz.exports import to_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument(
        "--gold",
        metavar="FILE",
        help="a word on each line, as un|kind|ness or as in SIGMORPHON (default: a model-written sample)",
    )
    add_encoding(parser)


def run(options: argparse.Namespace) -> None:
    gold = read_gold(table_source(options.gold), options.encoding) if options.gold else sample()
    scores = {name: score(tokenizer, gold) for name, tokenizer in load_tokenizers(options).items()}
    if gold.left_out or not options.gold:
        complain(f"{gold.description}.")
    sys.stdout.write(to_csv(records(gold, scores), terminal=sys.stdout.isatty()))
