"""A conversation as it is billed: a request for each turn, which sends again all that came before.

Its tokens are a table with a row for each turn and a column for each `CostPart`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
import regex
from numpy.typing import NDArray

from tokviz.catalog.models import tokenizer_of
from tokviz.chat import ChatCount, ChatPart, Conversation, Message, count_chat
from tokviz.chat.base import ChatFormat, Sizes, accepted
from tokviz.chat.counting import call_tokens, image_tokens, system_tokens, totals
from tokviz.chat.formats import stand_in_format
from tokviz.chat.messages import Usage
from tokviz.chat.rules import Rule
from tokviz.errors import InputError, LimitError
from tokviz.tokenization import Basis

MAX_TURNS = 500
_MOST_CHARACTERS_TO_RENDER = 20_000_000
"""Over all turns. A longer conversation would keep a template busy for minutes, so a rule estimates it."""

Floats = NDArray[np.float64]


class CostPart(IntEnum):
    SYSTEM = 0
    TOOLS = 1
    MESSAGES = 2
    EARLIER_REPLIES = 3
    TOOL_USE = 4
    IMAGES = 5
    FRAMING = 6
    REPLY = 7
    CALLS = 8
    REASONING = 9


INPUT, OUTPUT = slice(CostPart.REPLY), slice(CostPart.REPLY, None)
FIXED, GROWING = slice(CostPart.MESSAGES), slice(CostPart.MESSAGES, CostPart.REPLY)

BREAKDOWN = {
    "system prompt": [CostPart.SYSTEM],
    "tool definitions": [CostPart.TOOLS],
    "messages": [CostPart.MESSAGES, CostPart.EARLIER_REPLIES],
    "tool calls and results": [CostPart.TOOL_USE, CostPart.CALLS],
    "images": [CostPart.IMAGES],
    "framing": [CostPart.FRAMING],
    "output": [CostPart.REPLY],
    "reasoning": [CostPart.REASONING],
}
"""The parts as a bill shows them."""
TRANSLATABLE = {
    "messages": [CostPart.MESSAGES, CostPart.EARLIER_REPLIES, CostPart.REPLY],
    "system": [CostPart.SYSTEM],
    "tools": [CostPart.TOOLS],
    "results": [CostPart.TOOL_USE, CostPart.CALLS],
    "reasoning": [CostPart.REASONING],
}
"""What may be in the user's language, by its name in links and flags."""
_PART_OF_ROLE = {"user": CostPart.MESSAGES, "assistant": CostPart.EARLIER_REPLIES, "tool": CostPart.TOOL_USE}


def continued(tokens: Floats, turns: int, framing: float = 0) -> Floats:
    """With average turns added, up to this many in all. `framing` is what the format adds for each."""
    last, growth = tokens[-1], np.zeros(len(CostPart))
    growth[GROWING] = last[GROWING]
    growth[[CostPart.EARLIER_REPLIES, CostPart.TOOL_USE]] += last[[CostPart.REPLY, CostPart.CALLS]]
    growth /= len(tokens)
    growth[CostPart.FRAMING] = framing
    further = last + np.outer(np.arange(1, turns - len(tokens) + 1), growth)
    further[:, OUTPUT] = tokens[:, OUTPUT].mean(axis=0)
    return np.vstack([tokens, further])


def repeated(tokens: Floats) -> Floats:
    """What each turn's input shares with an earlier request's, and so a cache may hold.

    The system prompt and the tools are shared even in a first turn, with other conversations.
    """
    shared = np.zeros_like(tokens)
    shared[..., 0, FIXED] = tokens[..., 0, FIXED]
    shared[..., 1:, INPUT] = np.minimum(tokens[..., :-1, INPUT], tokens[..., 1:, INPUT])
    return shared


def first_over(tokens: Floats, context: int | None) -> int | None:
    """The first turn that does not fit with its output, were the last two turns' growth to go on."""
    if not context:
        return None
    sizes = tokens.sum(axis=1).round(6)
    if len(over := np.flatnonzero(sizes > context)):
        return int(over[0]) + 1
    growth = sizes[-1] - sizes[-2]
    return len(sizes) + int((context - sizes[-1]) / growth + 1e-9) + 1 if growth > 0 else None


@dataclass(frozen=True)
class CountedTurns:
    """A pasted conversation under one model. Without a `count`, `problem` says why."""

    tokenizer: str
    """What it was counted with, which for an estimate may not be the model's."""
    basis: Basis
    tokens: Floats = field(default_factory=lambda: np.zeros((1, len(CostPart))), compare=False)
    framing: float = 0
    lacks_reply: bool = False
    count: ChatCount | None = None
    """Of its last request."""
    problem: str = ""


def looks_foreign(chat: Conversation) -> bool:
    """Whether the user's messages are mostly not in Latin letters, and so are surely not English."""
    text = "".join(text for one in chat.messages if one.role == "user" for text in one.texts)[:10_000]
    return 2 * len(regex.findall(r"\p{Latin}", text)) < len(regex.findall(r"\p{L}", text))


def exchanges(chat: Conversation) -> list[tuple[Conversation, Sequence[Message]]]:
    """Each request that the conversation took, with its reply. The last may still lack one."""
    messages = chat.messages
    is_reply = [message.role == "assistant" for message in messages]
    if chat.reply or chat.options.get("continue_final_message"):
        is_reply[-1] = False  # it was sent, as the start of the reply
    options = {key: value for key, value in chat.options.items() if key != "continue_final_message"}
    found: list[tuple[Conversation, Sequence[Message]]] = []
    asked = False
    for at, message in enumerate(messages):
        if is_reply[at] and asked:
            end = next((end for end in range(at, len(messages)) if not is_reply[end]), len(messages))
            found.append((replace(chat, messages=messages[:at], options=options), messages[at:end]))
        asked = not is_reply[at] and (asked or message.open_role != "system")
    if asked or not found:
        found.append((chat, [chat.reply] if chat.reply else []))
    if len(found) > MAX_TURNS:
        raise LimitError(f"That is {len(found):,} turns; the limit is {MAX_TURNS}. Price a part of it.")
    return found


def count_turns(chat: Conversation, form: ChatFormat | Rule, tokenizer: str) -> CountedTurns:
    """`tokenizer` is the name that the form's tokenizer goes by."""
    requests, replies = zip(*exchanges(chat), strict=True)
    characters = sum(len(text) for one in requests for message in one.messages for text in message.texts)
    if isinstance(form, ChatFormat) and characters > _MOST_CHARACTERS_TO_RENDER:
        form = stand_in_format(form.tokenizer, form.model)
    sizes, last = Sizes(form.tokenizer), requests[-1]
    a_turn = (Message("assistant", (".",)), Message("user", (".",)))
    try:
        count = count_chat(last, form, sizes)
        *rows, longer = _inputs(
            [*requests, replace(last, messages=last.messages + a_turn)], form, sizes, count
        )
        tokens = np.array(list(map(accepted, rows)))
    except InputError as error:
        return CountedTurns(tokenizer, form.basis, problem=str(error))
    for row, reply in zip(tokens, replies, strict=True):
        row[CostPart.REPLY] = sum(sizes[text] for message in reply for text in message.texts)
        row[CostPart.CALLS] = call_tokens(reply, sizes)
        row[CostPart.REASONING] = sum(sizes[message.reasoning] for message in reply)
    usage = chat.usage if chat.usage and chat.usage.output and requests[-1] is chat else None
    if usage:
        _as_billed(tokens[-1], usage, chat.thinking, is_own=form.family == tokenizer_of(chat.model))
    # What a turn adds on average: the pasted ones with their calls, and then a plain one.
    added = (tokens[-1] if isinstance(longer, InputError) else longer) - tokens[0]
    framing = max(added[CostPart.FRAMING] / len(tokens), 0)
    return CountedTurns(tokenizer, form.basis, tokens, framing, not (replies[-1] or usage), count)


def _as_billed(turn: Floats, usage: Usage, thinking: bool, *, is_own: bool) -> None:
    """Give a turn the output of its logged usage. A response shows at most a summary of its reasoning."""
    billed, reasoning = usage.output, usage.reasoning
    shown = turn[[CostPart.REPLY, CostPart.CALLS]].sum()
    if not reasoning and shown and (thinking or turn[CostPart.REASONING]):
        reasoning = max(billed - shown, 0)
    turn[CostPart.REASONING] = reasoning
    if not shown:
        turn[CostPart.REPLY] = billed - reasoning
    elif is_own:
        turn[[CostPart.REPLY, CostPart.CALLS]] *= (billed - reasoning) / shown


def _inputs(
    requests: Sequence[Conversation], form: ChatFormat | Rule, sizes: Sizes, whole: ChatCount
) -> Iterator[Floats | InputError]:
    """Each request's total is its own count. `whole` tells which parts the format shows at all."""
    for request, total in zip(requests, totals(requests, form, sizes), strict=True):
        if isinstance(total, InputError):
            yield total
            continue
        row = np.zeros(len(CostPart))
        for message in request.messages:
            if (part := _PART_OF_ROLE.get(message.open_role)) is not None:
                row[part] += sum(map(sizes.__getitem__, message.texts))
        row[CostPart.TOOL_USE] *= bool(whole.parts[ChatPart.RESULTS])
        row[CostPart.TOOL_USE] += call_tokens(request.messages, sizes) * bool(whole.parts[ChatPart.CALLS])
        row[CostPart.SYSTEM] = system_tokens(request, sizes) * bool(whole.system)
        row[CostPart.TOOLS] = whole.parts[ChatPart.TOOLS] + whole.parts[ChatPart.SCHEMA]
        row[CostPart.IMAGES] = sum(filter(None, image_tokens(request, form)))
        row[CostPart.FRAMING] = max(total - row.sum(), 0)
        # A template may trim the texts, or drop some of them, by more than it adds.
        yield row * min(total / row.sum(), 1) if row.any() else row
