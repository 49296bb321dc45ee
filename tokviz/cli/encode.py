"""`tokviz encode`: coloured tokens, or JSON."""

import argparse
from itertools import cycle

from tokviz.catalog.entries import with_companions
from tokviz.cli.common import add_encoding, add_input, add_tokenizers, console, load_tokenizers, read_text
from tokviz.exports import tokens_json
from tokviz.limits import check_text
from tokviz.text import counted, inert, readable
from tokviz.tokenization import Kind, Tokenization

# Black on these five of the 256 terminal colours reads on light and dark backgrounds alike.
_TINTS = ("16;48;5;153", "16;48;5;223", "16;48;5;158", "16;48;5;225", "16;48;5;229")
_STYLES = {Kind.SPECIAL: "231;48;5;238", Kind.UNKNOWN: "231;48;5;124"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument(
        "--special", action="store_true", help="read text such as <|endoftext|> as that token"
    )
    parser.add_argument("--bos-eos", action="store_true", help="add the tokenizer's start and end tokens")
    parser.add_argument("--json", action="store_true", help="print IDs, pieces and spans as JSON")
    parser.add_argument(
        "--markup",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="whether an HTML file is cut as it is written (the default), or only its text",
    )
    add_encoding(parser)
    add_input(parser)


def run(options: argparse.Namespace) -> None:
    options.tokenizers = with_companions(options.tokenizers)
    tokenizers = load_tokenizers(options)
    text = read_text(options.file, options.encoding, markup=options.markup)
    check_text(text)
    results = {
        name: tokenizer.encode(text, special=options.special, bos_eos=options.bos_eos)
        for name, tokenizer in tokenizers.items()
    }
    if options.json:
        print(tokens_json(text, results))
        return
    for name, result in results.items():
        print_tokens(name, result)
        if not result.has_ids and tokenizers[name].caveat:
            print(f"  {tokenizers[name].caveat}")


def print_tokens(name: str, result: Tokenization) -> None:
    """A heading and the tokens, with bars between them, and tinted on a terminal."""
    loss = f", {result.lost:.1%} of the text lost" if result.lost else ""
    print(f"{result.basis.marked(inert(name))}: {counted(result.count, 'token')}{loss}")
    terminal = console()
    coloured = terminal.color_system is not None and not (terminal.no_color or terminal.legacy_windows)
    cells = []
    for token, tint in zip(result, cycle(_TINTS)):
        text = readable(result.vocabulary.token_bytes(token.id))
        # WordPiece's ##, and a mark that stands alone, say something that the bytes do not.
        cell = inert(token.piece if token.piece == f"##{text}" or not text else text)
        cell = f"\x1b[38;5;{_STYLES.get(token.kind, tint)}m{cell}\x1b[0m" if coloured else cell
        cells.append(f"{cell}│\n" if text.endswith("\n") else f"{cell}│")
    print("".join(cells).removesuffix("\n"))
