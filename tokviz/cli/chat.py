"""`tokviz chat`: the tokens that a request really sends."""

import argparse
from typing import Any

from tokviz.catalog import load, load_entry, resolve
from tokviz.chat import (
    ChatCount,
    Conversation,
    chat_format,
    count_chat,
    explain_gap,
    other_model,
    parse_chat,
    reporter,
)
from tokviz.chat.base import ChatFormat
from tokviz.chat.formats import origin_of, stand_in_for, stand_in_format
from tokviz.chat.gap import Gap, not_explained
from tokviz.chat.messages import image_sizes
from tokviz.chat.rules import Rule
from tokviz.cli.common import add_input, add_tokenizers, complain, load_tokenizers, one_file, table_source
from tokviz.cli.encode import print_tokens
from tokviz.errors import InputError, TokvizError
from tokviz.exports import result_record, to_json
from tokviz.text import counted, inert, listed
from tokviz.tokenization import Basis


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser, required=False)
    parser.add_argument("--reported", type=int, metavar="N", help="explain the count that an API reported")
    parser.add_argument("--json", action="store_true", help="print IDs, pieces and spans as JSON")
    add_request_flags(parser)
    add_input(parser)


def add_request_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="the file's encoding (default: utf-8)")
    parser.add_argument(
        "--image-size",
        action="append",
        default=[],
        metavar="WxH",
        help="the size of a remote image, which is never fetched; repeat it for each, or give one for all",
    )


def read_request(file: str, options: argparse.Namespace) -> Conversation:
    conversation = parse_chat(read_decoded(file, options.encoding))
    return conversation.with_image_sizes(image_sizes(",".join(options.image_size)))


def read_decoded(file: str, encoding: str) -> str:
    return one_file(table_source(file), encoding).document(markup=True).text


def run(options: argparse.Namespace) -> None:
    tokenizers = load_tokenizers(options)
    forms = {name: chat_format(one, origin_of(name), model=name) for name, one in tokenizers.items()}
    conversation = read_request(options.file, options)
    if not forms:
        forms = {conversation.model: _own_format(conversation.model)}
    elif warning := other_model(conversation, [*tokenizers, *(one.name for one in tokenizers.values())]):
        complain(warning)
    counts = {name: count_chat(conversation, form) for name, form in forms.items()}
    if any("remote image" in what for found in counts.values() for what in found.uncounted):
        complain("A remote image is never fetched. Give its size, as in --image-size 1024x768.")
    reported = (
        conversation.usage.input if options.reported is None and conversation.usage else options.reported
    )
    gaps = {}
    if reported is not None:
        gaps = dict.fromkeys(forms, not_explained(reported, conversation))
        if (name := reporter(conversation, forms)) is not None:
            gaps[name] = explain_gap(reported, conversation, forms[name])
    if not options.json:
        for name, found in counts.items():
            _print(name, forms[name].basis, found, gaps.get(name))
        return
    texts = {found.sequence.text for found in counts.values() if found.sequence is not None}
    results = [_record(name, forms[name], counts[name], gaps.get(name)) for name in counts]
    print(to_json({"text": texts.pop() if len(texts) == 1 else None, "results": results}))


def _own_format(model: str) -> ChatFormat | Rule:
    """The name comes from the body, which may be anyone's, so it is never taken for a path."""
    if not model:
        raise InputError('The request names no "model". Add one, or choose it with -t, as in -t gpt-5.')
    try:
        entry = resolve(model)
        return chat_format(load_entry(entry), entry, model=model)
    except TokvizError as error:
        stand_in = stand_in_for(model)
        complain(f"{error} This count is an estimate, made with {stand_in}.")
        return stand_in_format(load(stand_in), model)


def _record(name: str, form: ChatFormat | Rule, found: ChatCount, gap: Gap | None) -> dict[str, Any]:
    record: dict[str, Any] = {"tokenizer": name, **form.tokenizer.identity}
    if found.sequence is not None:
        record |= result_record(name, found.sequence)
        record |= {"text": found.sequence.text, "template": found.template_spans}
    record |= {"count": found.count, "basis": form.basis, "estimate": found.estimate}
    record |= {"overhead": found.overhead, "parts": found.parts, "system": found.system}
    record |= {"not_counted": found.uncounted, "error": found.error and found.error._asdict()}
    return record | ({"reported": gap._asdict()} if gap else {})


def _print(name: str, basis: Basis, found: ChatCount, gap: Gap | None) -> None:
    if found.sequence is None:
        title = inert(name) if basis is Basis.ESTIMATE else basis.marked(inert(name))
        print(f"{title}: about {counted(found.count, 'token')} (an estimate)")
    else:
        print_tokens(name, found.sequence)
    parts = ", ".join(f"{part} {size:,}" for part, size in found.parts.items() if size)
    print(f"  {parts}; by {found.source}")
    if found.sequence is not None and found.count != found.sequence.count:
        print(f"  With its images, that is {found.count:,} in all.")
    if found.error:
        print(f"  On {found.error.requests} recorded requests like it, the error is {found.error}.")
    if found.uncounted:
        print(f"  Not counted: {inert(listed(found.uncounted))}.")
    if gap:
        print(f"  {inert(gap.sentence)}")
