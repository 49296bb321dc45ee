"""`tokviz chat`: the tokens that a list of messages really sends."""

import argparse
from pathlib import Path
from typing import Any

from tokviz.catalog import Entry, resolve
from tokviz.catalog.loading import names_file
from tokviz.chat import ChatCount, chat_format, count_chat, explain_gap, other_model, parse_chat
from tokviz.chat.counting import Gap
from tokviz.cli.common import add_input, add_tokenizers, complain, load_tokenizers, read_bytes
from tokviz.cli.encode import print_tokens
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.exports import result_record, to_json
from tokviz.text import counted, inert, listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument("--reported", type=int, metavar="N", help="explain the count that an API reported")
    parser.add_argument("--json", action="store_true", help="print IDs, pieces and spans as JSON")
    parser.add_argument("--encoding", default="utf-8", help="the file's encoding (default: utf-8)")
    add_input(parser)


def run(options: argparse.Namespace) -> None:
    tokenizers = load_tokenizers(options)
    forms = {name: chat_format(tokenizer, _origin(name)) for name, tokenizer in tokenizers.items()}
    conversation = parse_chat(_read(options.file, options.encoding))
    if warning := other_model(conversation, [*tokenizers, *(one.name for one in tokenizers.values())]):
        complain(warning)
    counts = {name: count_chat(conversation, form) for name, form in forms.items()}
    gaps = {
        name: explain_gap(options.reported, conversation, form)
        for name, form in forms.items()
        if options.reported is not None
    }
    if not options.json:
        for name, found in counts.items():
            _print(name, tokenizers[name], found, gaps.get(name))
        return
    texts = {found.sequence.text for found in counts.values() if found.sequence is not None}
    results = [_record(name, tokenizers[name], counts[name], gaps.get(name)) for name in counts]
    print(to_json({"text": texts.pop() if len(texts) == 1 else None, "results": results}))


def _origin(name: str) -> Entry | Path | None:
    """Where its chat template may lie. A GGUF file holds its own, so one beside it is another model's."""
    if name.lower().startswith("ollama:"):
        return None
    if not names_file(name):
        return resolve(name)
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    return None if path.suffix.lower() == ".gguf" else path.parent


def _read(file: str, encoding: str) -> str:
    try:
        return read_bytes(file).decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{'The input' if file == '-' else file} cannot be read as {encoding}: {error}. "
            "Save it as UTF-8, or name its encoding with --encoding."
        ) from error


def _record(name: str, tokenizer: Tokenizer, found: ChatCount, gap: Gap | None) -> dict[str, Any]:
    record = {"tokenizer": name, **tokenizer.identity, "count": found.count, "estimate": found.estimate}
    record |= {"overhead": found.overhead, "parts": found.parts, "not_counted": found.uncounted}
    if found.sequence is not None:
        record |= result_record(name, found.sequence)
        record |= {"text": found.sequence.text, "template": found.template_spans}
    return record | ({"reported": gap._asdict()} if gap else {})


def _print(name: str, tokenizer: Tokenizer, found: ChatCount, gap: Gap | None) -> None:
    if found.sequence is None:
        print(f"{tokenizer.basis.marked(inert(name))}: about {counted(found.count, 'token')} (an estimate)")
    else:
        print_tokens(name, found.sequence)
    parts = ", ".join(f"{part} {size:,}" for part, size in found.parts.items() if size)
    print(f"  {parts}; by {found.source}")
    if found.uncounted:
        print(f"  Not counted: {listed(found.uncounted)}.")
    if gap:
        print(f"  {gap.sentence}")
