"""`tokviz decode`: IDs back to text."""

import argparse
import re
import sys

from tokviz.cli.common import add_tokenizers, complain, load_tokenizers, read_text, write_text
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.pipeline.decoding import broken_characters, decode_labels
from tokviz.pipeline.id_lists import IdList, find_ids
from tokviz.text import inert, listed

_MOST_NAMED = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument(
        "ids",
        nargs="*",
        metavar="ID",
        help="numbers, a list, a tensor's print-out or a log line; default: standard input",
    )
    parser.add_argument(
        "--all", action="store_true", help="also decode the lists beside a record's input_ids, such as labels"
    )
    # argparse takes `-100` for a number, but `-100,` for an option.
    parser._negative_number_matcher = re.compile(r"-[0-9]")


def run(options: argparse.Namespace) -> int:
    if len(options.tokenizers) > 1:
        raise InputError("IDs belong to one tokenizer. Give -t once.")
    if not options.ids and sys.stdin.isatty():
        raise InputError("There are no IDs to decode. Give them after the options, or on standard input.")
    found, left_out = find_ids(read_text("-") if options.ids in ([], ["-"]) else " ".join(options.ids))
    lists = [one for one in found if options.all or not one.is_extra]
    (tokenizer,) = load_tokenizers(options).values()
    status = 0
    if len(lists) == 1:
        write_text(_decoded(tokenizer, lists[0]))
    for one in lists if lists[1:] else ():
        try:
            text = _decoded(tokenizer, one)
        except InputError as error:  # such as another model's stop tokens, beside a prompt that decodes
            complain(str(error))
            text, status = "", 2
        print(inert(f"{one.name}: {text}" if sys.stdout.isatty() else text))
    if left_out and sys.stdout.isatty():
        complain(f"Not read as IDs: {listed(left_out, _MOST_NAMED)}.")
    if len(lists) < len(found):
        extra = listed([one.name for one in found if one.is_extra], _MOST_NAMED)
        complain(f"Add --all to decode {extra} too.")
    return status


def _decoded(tokenizer: Tokenizer, one: IdList) -> str:
    """What may be wrong with the text goes to standard error."""
    where = f"{one.name}: " if one.name else ""
    try:
        text = decode_labels(tokenizer, one.ids)
    except InputError as error:
        raise InputError(f"{where}{error}") from error
    for warning in filter(None, [one.warning, broken_characters(tokenizer, one.ids)]):
        complain(where + warning)
    return text
