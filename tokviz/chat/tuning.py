"""A dataset's conversations, and their tokens as a fine-tuning run would see them.

>>> chat = read_example({"messages": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]})
>>> [message.label for message in chat.messages]
['message 1 (user)', 'message 2 (assistant)']
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tokviz.chat.base import ChatFormat, Sizes
from tokviz.chat.bodies import Seen, read_record
from tokviz.chat.counting import image_tokens, totals
from tokviz.chat.messages import Conversation, Json, Message, spaced
from tokviz.chat.rules import Rule
from tokviz.chat.template import TemplateFormat
from tokviz.errors import InputError

_SHAREGPT_ROLES = dict.fromkeys(("gpt", "chatgpt", "bard", "bing", "bot"), "assistant")
_SHAREGPT_ROLES |= dict.fromkeys(("observation", "function_response", "function-response"), "tool")
_SHAREGPT_CALLS = ("function_call", "function-call", "tool_call")
_END_OF_THINKING = "</think>"


class ExampleCount(NamedTuple):
    tokens: int
    assistant: int
    """The assistant's texts, calls and reasoning that are in the sequence, each counted alone."""


def is_turn(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    return {"from", "value"} <= value.keys() or (
        "role" in value and bool(value.keys() & {"content", "parts", "tool_calls", "value"})
    )


def read_example(record: Json, seen: Seen | None = None) -> Conversation:
    """`record` has `messages`, in an API's form or ShareGPT's, and may have `system` and `tools`."""
    turns = list(map(_as_message, record["messages"]))
    has_system = any(isinstance(turn, dict) and turn.get("role") == "system" for turn in turns[:1])
    chat = read_record({**record, "messages": turns, **({"system": None} if has_system else {})}, seen=seen)
    return replace(chat, options={**chat.options, "add_generation_prompt": False})


def _as_message(turn: Any) -> Any:
    if not isinstance(turn, dict):
        return turn
    given, content = turn.get("role") or turn.get("from"), turn.get("content", turn.get("value"))
    if not isinstance(given, str):
        return turn
    if (role := _SHAREGPT_ROLES.get(name := given.strip().lower(), name)) in _SHAREGPT_CALLS:
        try:
            calls = json.loads(content) if isinstance(content, str) else content
        except ValueError:  # it is still what the assistant writes
            return {"role": "assistant", "content": content}
        return {"role": "assistant", "tool_calls": calls}
    if role == "tool" and not isinstance(content, str | None) and not _is_parts(content):
        content = spaced(content)
    rest = {key: value for key, value in turn.items() if key not in ("from", "value")}
    return rest | {"role": role} | ({} if content is None and "value" not in turn else {"content": content})


def _is_parts(content: Any) -> bool:
    return isinstance(content, list) and all(isinstance(one, dict) and "text" in one for one in content)


def count_examples(
    chats: Sequence[Conversation], form: ChatFormat | Rule, sizes: Sizes
) -> Iterator[ExampleCount | InputError]:
    """Images are among the tokens where the model has a rule for them. A refusal stands in its place."""
    if isinstance(form, TemplateFormat):
        return _in_template(chats, form, sizes)
    return _in_format(chats, form, sizes)


def _in_format(
    chats: Sequence[Conversation], form: ChatFormat | Rule, sizes: Sizes
) -> Iterator[ExampleCount | InputError]:
    for chat, total in zip(chats, totals(chats, form, sizes), strict=True):
        if isinstance(total, InputError):
            yield total
            continue
        said = sum(sizes[text] for reply in _replies(chat) for text in form.written(reply))
        yield ExampleCount(total - (form.reply_prompt(chat) if isinstance(form, Rule) else 0), said)


def _in_template(
    chats: Sequence[Conversation], form: TemplateFormat, sizes: Sizes
) -> Iterator[ExampleCount | InputError]:
    for chat, text in zip(chats, form.texts(chats), strict=True):
        if isinstance(text, InputError):
            yield text
            continue
        total = len(form.tokenizer.ids(text, special=True)) + sum(filter(None, image_tokens(chat, form)))
        said = sum(sizes[piece] for reply in _replies(chat) for piece in _kept(reply, text))
        yield ExampleCount(total, min(said, total))


def _replies(chat: Conversation) -> Iterator[Message]:
    return (message for message in chat.messages if message.role == "assistant")


def _kept(message: Message, sequence: str) -> Iterator[str]:
    """Templates trim texts, and many drop reasoning, whether it is a field or opens the text."""
    for text in (message.reasoning, *message.texts):
        thought, _, answer = text.rpartition(_END_OF_THINKING)
        if found := next((one for one in (text, text.strip()) if one in sequence), ""):
            yield found
        elif thought:
            parts = thought.strip().removeprefix("<think>").strip(), answer.strip()
            yield from (part for part in parts if part in sequence)
    yield from (text for call in message.calls if call[0] in sequence for text in call)
