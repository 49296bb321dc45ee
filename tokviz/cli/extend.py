"""`tokviz extend`: add tokens to a BPE tokenizer, and write its `tokenizer.json`."""

import argparse
from pathlib import Path

from tokviz.cli.common import add_encoding, add_tokenizers, complain, load_tokenizers, table_source, writing
from tokviz.errors import InputError
from tokviz.languages.identification import likeliest_language
from tokviz.text import inert
from tokviz.training.corpus import from_text
from tokviz.training.extension_report import UNTRAINED, USUAL_WIDTH, report
from tokviz.training.user_files import read_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument("--add", type=int, required=True, metavar="N", help="how many tokens to add")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the tokenizer.json to write")
    parser.add_argument(
        "-l", "--language", metavar="CODE", help="the corpus's language, for the premium (default: a guess)"
    )
    parser.add_argument(
        "--hold-out",
        action="store_true",
        help="leave the held-out lines out of the file too, so that the saving is that very file's",
    )
    parser.add_argument(
        "--width",
        type=int,
        default=USUAL_WIDTH,
        metavar="N",
        help="of the model's embeddings (default: %(default)s)",
    )
    add_encoding(parser)
    parser.add_argument(
        "corpus", nargs="+", metavar="CORPUS", help="files, folders or zips; - for standard input"
    )


def run(options: argparse.Namespace) -> None:
    if len(options.tokenizers) > 1:
        raise InputError("One tokenizer is extended at a time. Give -t once.")
    if options.width < 1:
        raise InputError(f"Embeddings cannot be {options.width} wide. Give the model's hidden size.")
    if options.out.exists() and any(
        Path(given).exists() and options.out.samefile(given)
        for given in (*options.corpus, *options.tokenizers)
    ):
        raise InputError(f"{options.out} is one of the inputs, which would be lost. Name another file.")
    ((name, base),) = load_tokenizers(options).items()
    given = read_files(map(table_source, options.corpus), options.encoding)
    for path, reason in given.skipped:
        complain(f"Skipped {path}: {reason}")
    corpus = from_text(given.text)
    languages = [options.language] if options.language else likeliest_language(corpus.passages)
    found = report(base, corpus, options.add, languages, whole=not options.hold_out)
    if found.premiums and not options.language:
        complain(f"The corpus looks like {found.premiums[0].language}. If it is not, give -l.")
    file, _ = found.extension.build(name, found.sample)
    with writing(options.out):
        options.out.write_bytes(file)
    sentences = [found.sentence(name), found.premium_sentence(), found.embedding_sentence(options.width)]
    for sentence in filter(None, [*sentences, *found.remarks(), UNTRAINED, f"Wrote {options.out}."]):
        print(inert(sentence))
