"""`tokviz undertrained`: the entries that a model may hardly have seen, as CSV."""

import argparse
import os
import sys

from tokviz.catalog.embeddings import Embeddings
from tokviz.cli.common import add_tokenizers, complain, load_tokenizers, progress_bar
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.exports import to_csv
from tokviz.vocabulary.search import id_ranges
from tokviz.vocabulary.undertrained import (
    COLUMNS,
    TOP,
    Ranking,
    gpt2_ranking,
    in_file,
    is_shipped,
    names_path,
    on_hub,
    rank,
    reference_ids,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument("--top", type=int, default=100, metavar="N", help="how many to print (default: 100)")
    parser.add_argument(
        "--model",
        default="",
        help="a Hub repo, a .safetensors file or a model's folder (default: where the tokenizer came from)",
    )
    parser.add_argument(
        "--reference", default="", metavar="IDS", help="tokens that the model never saw, such as 3,10-16"
    )
    parser.add_argument("--tensor", default="", metavar="NAME", help="which tensor holds the embeddings")


def run(options: argparse.Namespace) -> None:
    if len(options.tokenizers) > 1:
        raise InputError("A model has one tokenizer. Give -t once.")
    if options.top < 1:
        raise InputError(f"--top is {options.top}. Give 1 or more.")
    ranking = _ranking(options)
    print(to_csv(ranking.rows()[: options.top], COLUMNS, terminal=sys.stdout.isatty()), end="")
    if sys.stdout.isatty():
        complain(f"{ranking.source} These are candidates: only prompting the model confirms one.")


def _ranking(options: argparse.Namespace) -> Ranking:
    as_shipped = not (options.model or options.reference or options.tensor) and options.top <= TOP
    if as_shipped and is_shipped(options.tokenizers[0]):
        return gpt2_ranking()
    given = id_ranges(options.reference)
    [tokenizer] = load_tokenizers(options).values()
    references = reference_ids(tokenizer, given)  # first, so that no download is in vain
    return rank(tokenizer, _embeddings(tokenizer, options), references, options.top)


def _embeddings(tokenizer: Tokenizer, options: argparse.Namespace) -> Embeddings:
    own_folder = tokenizer.name if os.path.isdir(tokenizer.name) else ""  # noqa: PTH112 - Path's may raise
    if names_path(path := options.model or own_folder):
        return in_file(tokenizer, path, options.tensor)
    if not (model := on_hub(tokenizer, options.model, options.tensor)):
        raise InputError(
            f"{tokenizer.name} comes without a model. Name a Hub repo or a .safetensors file with --model."
        )
    if embeddings := model.on_disk():
        return embeddings
    download = model.look_up()
    complain(f"Downloading {download}.")
    with progress_bar(model.repo) as progress:
        return download.run(progress)
