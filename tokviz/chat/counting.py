"""A chat's count, divided into the user's text and the template's, and why a provider's count differs."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import combinations, count, takewhile
from typing import NamedTuple

import numpy as np

from tokviz.catalog.models import tokenizer_of
from tokviz.chat.formats import ChatFormat, Rule
from tokviz.chat.messages import TOOL_CALLS, Conversation, Message
from tokviz.errors import InputError
from tokviz.text import Mask, counted, listed, runs
from tokviz.tokenization import Tokenization

_MARK = re.compile(r"tokviz(\d+)text")
_SYSTEM = "your system prompt"

Terms = dict[str, int]
"""Parts of a count, by the words that a sentence names them with."""


class ChatPart(StrEnum):
    TEXT = "text"
    """Each message's content, counted alone."""
    START = "start token"
    TEMPLATE = "template"
    DEFAULT_SYSTEM = "default system prompt"
    SEAMS = "seams"
    """The change in the text's own count from being trimmed, joined or cut differently in place."""


@dataclass(frozen=True)
class ChatCount:
    parts: Mapping[ChatPart, int]
    source: str
    uncounted: tuple[str, ...]
    sequence: Tokenization | None = None
    """None for an estimate."""
    template_spans: Sequence[tuple[int, int]] = ()
    """The stretches of the sequence's text that are not the user's."""

    @property
    def count(self) -> int:
        return sum(self.parts.values())

    @property
    def overhead(self) -> int:
        return self.count - self.parts[ChatPart.TEXT]

    @property
    def estimate(self) -> bool:
        return self.sequence is None


def count_chat(conversation: Conversation, form: ChatFormat | Rule) -> ChatCount:
    messages, tokenizer = conversation.messages, form.tokenizer
    texts = [text for message in messages for text in message.texts]
    parts = dict.fromkeys(ChatPart, 0) | {ChatPart.TEXT: sum(map(len, tokenizer.batch_ids(texts)))}
    if isinstance(form, Rule):
        parts[ChatPart.TEMPLATE] = form.framing(messages)
        return ChatCount(parts, form.source, conversation.uncounted)

    sequence = form.serialise(messages)
    marked = _marked(messages)
    skeleton = form.serialise(marked).text
    users = _users_text(sequence.text, skeleton, texts)
    own = _tokens_touching(sequence, users)
    starts = len(list(takewhile(tokenizer.bos_ids.__contains__, sequence.ids)))
    default = _default_system_tokens(form, marked, skeleton)
    parts[ChatPart.START], parts[ChatPart.DEFAULT_SYSTEM] = starts, default
    parts[ChatPart.TEMPLATE] = sequence.count - own - starts - default
    parts[ChatPart.SEAMS] = own - parts[ChatPart.TEXT]
    uncounted = (what for what in conversation.uncounted if what != TOOL_CALLS or not form.counts_tool_calls)
    spans = [(start, end) for start, end in runs(~users).tolist()]
    return ChatCount(parts, form.source, tuple(uncounted), sequence, spans)


def _marked(messages: Sequence[Message]) -> list[Message]:
    """The same chat with a numbered mark for each text. Its sequence shows where the template puts them.

    Searching for the texts themselves would not do: a message may well say "user", or "[INST]".
    """
    numbers = count()
    return [
        replace(message, texts=tuple(f"tokviz{next(numbers)}text" * bool(text) for text in message.texts))
        for message in messages
    ]


def _users_text(text: str, skeleton: str, texts: Sequence[str]) -> Mask:
    """Which characters of a sequence came from the messages."""
    opening, *rest = _MARK.split(skeleton)
    mask, at = np.zeros(len(text), dtype=bool), _matched(text, 0, opening)
    for number, frame in zip(rest[::2], rest[1::2], strict=True):
        given = texts[int(number) % len(texts)]
        spellings = (given, given.rstrip(" "), given.strip())
        end = next((at + len(found) for found in spellings if text.startswith(found + frame, at)), None)
        if end is None:  # the template rewrote the text, so it runs until the template's own resumes
            frame = frame.lstrip('"')  # a tool's result is quoted only if it is not JSON
            end = found if frame and (found := text.find(frame, at)) >= 0 else min(at + len(given), len(text))
        mask[at:end] = True
        at = end + _matched(text, end, frame)
    return mask


def _matched(text: str, at: int, frame: str) -> int:
    """How much of `frame` the text repeats from `at`."""
    return next((i for i, char in enumerate(frame) if not text.startswith(char, at + i)), len(frame))


def _tokens_touching(sequence: Tokenization, mask: Mask) -> int:
    before = np.r_[0, np.cumsum(mask)]
    return int(np.count_nonzero(before[sequence.ends] > before[sequence.starts]))


def _default_system_tokens(form: ChatFormat, marked: Sequence[Message], skeleton: str) -> int:
    """The size of what the template puts in the place of a missing system message."""
    if any(message.open_role == "system" for message in marked):
        return 0
    try:
        with_one = form.serialise([Message("system", ("tokvizsystem",)), *marked]).text
    except InputError:  # some templates allow none
        return 0
    before, _, after = with_one.partition("tokvizsystem")
    if not (skeleton.startswith(before) and skeleton.endswith(after)):
        return 0
    return len(form.tokenizer.ids(skeleton[len(before) : len(skeleton) - len(after)]))


def other_model(conversation: Conversation, names: Collection[str]) -> str:
    """A warning if the request names a model that none of these tokenizers is known to belong to.

    >>> other_model(Conversation((), model="gpt-4"), ["o200k"])
    'This request is for gpt-4, whose tokenizer is cl100k. Choose that to match its count.'
    """
    model = conversation.model
    own = tokenizer_of(model)
    if not model or {model, f"ollama:{model}", f"ollama:{model}:latest", own} & set(names):
        return ""
    if own:
        return f"This request is for {model}, whose tokenizer is {own}. Choose that to match its count."
    return (
        f"This request is for {model}, whose tokenizer is not known to tokviz. "
        "Another model's tokenizer gives another count."
    )


class Gap(NamedTuple):
    terms: Terms
    """What adds up to the reported count; empty if nothing known does."""
    sentence: str


def explain_gap(reported: int, conversation: Conversation, form: ChatFormat | Rule) -> Gap:
    """Find the known overheads that, with the text, come to exactly `reported`."""
    if reported < 0:
        raise InputError(f"A reported count cannot be negative ({reported:,}). Give the API's input tokens.")
    whole = count_chat(conversation, form)
    explanations = list(_explanations(conversation, form, whole))
    if (terms := next((terms for terms in explanations if sum(terms.values()) == reported), None)) is None:
        return Gap({}, _unexplained(reported, whole))
    sentence = f"{reported:,} is {listed([f'{name} ({size:,})' for name, size in terms.items()])}"
    missing = [name for name in explanations[0] if name not in terms]
    return Gap(terms, f"{sentence}, without {listed(missing)}." if missing else f"{sentence}.")


def _explanations(conversation: Conversation, form: ChatFormat | Rule, whole: ChatCount) -> Iterator[Terms]:
    """What a provider may have counted, the likeliest first: the whole sequence, then more, then less."""
    messages, tokenizer = conversation.messages, form.tokenizer
    system = [text for message in messages if message.open_role == "system" for text in message.texts]
    text, overheads = _terms(whole, sum(map(len, tokenizer.batch_ids(system))))
    extras = {"a second start token": whole.parts[ChatPart.START]}
    if isinstance(form, ChatFormat):
        extras["the host's date lines"] = len(tokenizer.ids(form.host_preamble(messages), special=True))
    for extra in _subsets({name: size for name, size in extras.items() if size}):
        yield text | overheads | extra
    for kept in reversed(list(_subsets(overheads))):
        yield text | kept
    if system and (others := tuple(message for message in messages if message.open_role != "system")):
        with suppress(InputError):
            text, overheads = _terms(count_chat(Conversation(others), form), 0)
            yield from (text | overheads, text)


def _terms(found: ChatCount, system: int) -> tuple[Terms, Terms]:
    parts = found.parts
    text = {"your messages' text": parts[ChatPart.TEXT] - system} | ({_SYSTEM: system} if system else {})
    overheads = {
        "the start token": parts[ChatPart.START],
        "the template": parts[ChatPart.TEMPLATE] + parts[ChatPart.SEAMS],
        "the template's default system prompt": parts[ChatPart.DEFAULT_SYSTEM],
    }
    return text, {name: size for name, size in overheads.items() if size}


def _subsets(terms: Terms) -> Iterator[Terms]:
    for size in range(len(terms) + 1):
        yield from map(dict, combinations(terms.items(), size))


def _unexplained(reported: int, whole: ChatCount) -> str:
    excess = reported - whole.count
    if excess < 0:
        hint = "Check the model, and whether the API lists cached tokens apart."
    elif whole.uncounted:
        hint = f"The rest may be what is not counted here: {listed(whole.uncounted)}."
    else:
        hint = "Look for tools, images, earlier turns, or a system prompt that the host adds."
    return (
        f"No known overhead accounts for {reported:,}: it is {counted(abs(excess), 'token')} "
        f"{'more' if excess > 0 else 'fewer'} than the whole request ({whole.count:,}). {hint}"
    )
