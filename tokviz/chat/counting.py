"""A request's count, divided into named parts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, takewhile

import numpy as np

from tokviz.chat.base import ChatFormat, Form, Sizes, accepted
from tokviz.chat.images import image_rule
from tokviz.chat.messages import NO_TOOLS, TOOL_CALLS, ChatPart, Conversation, Message, tool_call
from tokviz.chat.rules import MeasuredError, Rule
from tokviz.errors import InputError
from tokviz.text import Mask, counted, runs
from tokviz.tokenization import Tokenization

_MARK = re.compile(r"tokviz(\d+)text")
_CALL_MARK, _SYSTEM_MARK = "tokvizcall", "tokvizsystem"
_image_rule = lru_cache(256)(image_rule)

Parts = dict[ChatPart, int]


@dataclass(frozen=True)
class ChatCount:
    parts: Mapping[ChatPart, int]
    source: str
    uncounted: tuple[str, ...]
    sequence: Tokenization | None = None
    """None for an estimate. It has no tokens for images."""
    template_spans: Sequence[tuple[int, int]] = ()
    """The stretches of the sequence's text that are not the user's."""
    system: int = 0
    """How much of the text is the system prompt."""
    error: MeasuredError | None = None
    """For an estimate, how far its rule is from the API's counts of such requests."""

    @property
    def count(self) -> int:
        return sum(self.parts.values())

    @property
    def overhead(self) -> int:
        return self.count - self.parts[ChatPart.TEXT]

    @property
    def estimate(self) -> bool:
        return self.sequence is None


def count_chat(conversation: Conversation, form: ChatFormat | Rule, sizes: Sizes | None = None) -> ChatCount:
    """`sizes` keeps the counts of texts for the next call."""
    sizes = Sizes(form.tokenizer) if sizes is None else sizes
    if isinstance(form, Rule):
        parts, error = form.tally(conversation, sizes).parts, form.error(conversation)
        system = system_tokens(conversation, sizes)
        found = ChatCount(parts, form.source, (), system=system, error=error)
    else:
        found = _count_sequence(conversation, form, sizes)
    images = image_tokens(conversation, form)
    parts = {**found.parts, ChatPart.IMAGES: sum(filter(None, images))}
    left_out = (*conversation.uncounted, *found.uncounted, *_left_out(conversation, form, parts, images))
    return replace(found, parts=parts, uncounted=tuple(dict.fromkeys(left_out)))


def totals(
    chats: Sequence[Conversation], form: ChatFormat | Rule, sizes: Sizes
) -> Iterator[int | InputError]:
    """The counts alone, of many requests. A refusal stands in its request's place."""
    if isinstance(form, Rule):
        lengths: Iterator[int | InputError] = (sum(form.tally(one, sizes).parts.values()) for one in chats)
    else:
        lengths = form.lengths(chats, sizes)
    for chat, length in zip(chats, lengths, strict=True):
        yield length + sum(filter(None, image_tokens(chat, form))) if isinstance(length, int) else length


def system_tokens(chat: Conversation, sizes: Sizes) -> int:
    return sum(sizes[text] for one in chat.messages if one.open_role == "system" for text in one.texts)


def call_tokens(messages: Sequence[Message], sizes: Sizes) -> int:
    return sum(sizes[text] for message in messages for call in message.calls for text in call)


def image_tokens(chat: Conversation, form: Form) -> list[int | None]:
    """None for an image that cannot be counted."""
    images = chat.images
    rule = _image_rule(form.model_for(chat)) if images else None
    return [rule.tokens(*image) if rule else None for image in images]


def _left_out(chat: Conversation, form: Form, parts: Parts, images: Sequence[int | None]) -> Iterator[str]:
    if unknown := images.count(None):
        if _image_rule(form.model_for(chat)):
            yield f"{counted(unknown, 'remote image')} of unknown size"
        else:
            yield "images"
    if chat.tools and not parts[ChatPart.TOOLS]:
        yield ChatPart.TOOLS.value
    if chat.schema and not parts[ChatPart.SCHEMA]:
        yield "the response schema"
    if any(message.reasoning for message in chat.messages) and not parts[ChatPart.REASONING]:
        yield "earlier reasoning"
    yield from (f"the option {option:.40}" for option in chat.options if not form.reads(option))


def _count_sequence(chat: Conversation, form: ChatFormat, sizes: Sizes) -> ChatCount:
    """Besides the request, it renders skeletons: the same with a numbered mark for each text.

    Those show where the template puts the texts, and which it drops. Searching for the texts themselves would
    not do: a message may well say "user", or "[INST]".
    """
    owners = [(one, part, text) for one in chat.messages for part, text in _contents(one)]
    marked = _marked(chat)
    bare = replace(marked, tools=NO_TOOLS)
    has_system = any(message.open_role == "system" for message in chat.messages)
    with_system = (
        bare if has_system else replace(bare, messages=(Message("system", (_SYSTEM_MARK,)), *bare.messages))
    )
    renamed = replace(bare, messages=tuple(map(_renamed_calls, bare.messages)))
    wanted = [chat, marked, bare, with_system, renamed]
    distinct = [one for at, one in enumerate(wanted) if one not in wanted[:at]]  # most have no tools or calls
    rendered = list(form.sequences(distinct))
    outcomes = [rendered[distinct.index(one)] for one in wanted]
    sequence, skeleton, toolless = map(accepted, outcomes[:3])
    system_probe, calls_probe = (one.text if isinstance(one, Tokenization) else "" for one in outcomes[3:])

    parts, system, dropped = dict.fromkeys(ChatPart, 0), 0, []
    shown = set(map(int, _MARK.findall(skeleton.text)))
    for number, (message, part, text) in enumerate(owners):
        if number in shown:
            parts[part] += sizes[text]
            system += sizes[text] * (message.open_role == "system")
        elif text and part is not ChatPart.REASONING:
            dropped.append(f"the text of {message.label}")
    users = _users_text(sequence.text, skeleton.text, [text for *_, text in owners])
    parts[ChatPart.SEAMS] = _tokens_touching(sequence, users) - sum(parts.values())

    if _CALL_MARK in calls_probe:
        parts[ChatPart.CALLS] = call_tokens(chat.messages, sizes)
    elif any(message.tool_calls for message in chat.messages):
        dropped.append(TOOL_CALLS)
    parts[ChatPart.TOOLS] = skeleton.count - toolless.count
    parts[ChatPart.START] = len(list(takewhile(form.tokenizer.bos_ids.__contains__, sequence.ids)))
    if not has_system:
        default = _default_system(toolless.text, system_probe)
        parts[ChatPart.DEFAULT_SYSTEM] = sizes[default] * (default in skeleton.text)
    parts[ChatPart.TEMPLATE] = sequence.count - sum(parts.values())
    spans = [(start, end) for start, end in runs(~users).tolist()]
    return ChatCount(parts, form.source, tuple(dropped), sequence, spans, system)


def _contents(message: Message) -> list[tuple[ChatPart, str]]:
    return [(ChatPart.REASONING, message.reasoning), *((message.part, text) for text in message.texts)]


def _marked(chat: Conversation) -> Conversation:
    numbers, messages = count(), []
    for message in chat.messages:
        reasoning, *texts = (f"tokviz{next(numbers)}text" * bool(text) for _, text in _contents(message))
        messages.append(replace(message, texts=tuple(texts), reasoning=reasoning))
    return replace(chat, messages=tuple(messages))


def _renamed_calls(message: Message) -> Message:
    calls = (tool_call(_CALL_MARK, {}, call["id"]) for call in message.tool_calls)
    return replace(message, tool_calls=tuple(calls))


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


def _default_system(without: str, with_one: str) -> str:
    """What the template puts in the place of a missing system message. Some templates allow none."""
    before, found, after = with_one.partition(_SYSTEM_MARK)
    is_in_place = found and without.startswith(before) and without.endswith(after)
    return without[len(before) : len(without) - len(after)] if is_in_place else ""
