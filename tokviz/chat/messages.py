"""Messages, read from a JSON list of them or from a whole request body."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tokviz.errors import InputError, LimitError
from tokviz.limits import check_text
from tokviz.text import listed, well_formed

ROLES = ("system", "developer", "user", "assistant", "tool")
MAX_MESSAGES = 5_000
TOOL_CALLS = "tool calls"

_EXAMPLE = '[{"role": "user", "content": "Hello"}]'
_UNCOUNTED_FIELDS = {"tools": "tool definitions", "functions": "tool definitions"} | dict.fromkeys(
    ("response_format", "text"), "the response format"
)
_UNCOUNTED_PARTS = {
    "image": "images",
    "audio": "audio",
    "tool_use": TOOL_CALLS,
    "tool_result": "tool results",
}
_UNCOUNTED_ITEMS = {"_call": "calls of tools", "_call_output": "tool results", "reasoning": "reasoning items"}
_REMEDIES = {
    ("```",): "Remove the code fence (```) around it.",
    ("//", "/*", "#"): "Remove the comment: JSON has none.",
    ("'", "True", "False", "None"): "This looks like Python: print it with json.dumps.",
    ("“", "”"): "Use straight quotes.",
}
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]', re.DOTALL)


@dataclass(frozen=True)
class Message:
    role: str
    texts: tuple[str, ...]
    """Its content: one text, or the text parts of a list."""
    name: str = ""
    number: int = 0
    """Its place in the user's list, from 1; 0 for a system prompt given beside the list."""
    tool_calls: tuple[Mapping[str, Any], ...] = ()
    tool_call_id: str = ""

    @property
    def content(self) -> str:
        return "\n".join(self.texts)

    @property
    def open_role(self) -> str:
        """The role as open models know it: `developer` is OpenAI's word for `system`."""
        return "system" if self.role == "developer" else self.role

    @property
    def label(self) -> str:
        return f"message {self.number} ({self.role})" if self.number else "the system prompt"


@dataclass(frozen=True)
class Conversation:
    messages: tuple[Message, ...]
    uncounted: tuple[str, ...] = ()
    """What else the request holds that a provider would charge for."""
    model: str = ""
    """The model that a request body names."""


def parse_chat(source: str) -> Conversation:
    """Read a list of messages, or a body in the shape of OpenAI's two APIs or of Anthropic's.

    >>> chat = parse_chat('{"system": "Be brief.", "messages": [{"role": "user", "content": "Hi"}]}')
    >>> [message.label for message in chat.messages]
    ['the system prompt', 'message 1 (user)']
    """
    check_text(source)
    body = _loads(source.removeprefix("\ufeff"))
    if not isinstance(body, dict) or "role" in body:
        body = {"messages": [body] if isinstance(body, dict) else body}
    items = body.get("messages", body.get("input"))
    if isinstance(items, str) and "messages" not in body:
        items = [{"role": "user", "content": items}]
    if not isinstance(items, list) or not items:
        raise InputError(f'There are no messages. Give a list such as {_EXAMPLE}, or a body with "messages".')
    if len(items) > MAX_MESSAGES:
        raise LimitError(f"That is {len(items):,} messages; the limit is {MAX_MESSAGES:,}. Split the chat.")
    uncounted = [what for key, what in _UNCOUNTED_FIELDS.items() if body.get(key)]
    messages = []
    for number, item in enumerate(items, start=1):
        if what := _roleless(item):
            uncounted.append(what)
        else:
            messages.append(_message(item, number, uncounted))
    if not messages:
        raise InputError(f"There are only {listed(list(dict.fromkeys(uncounted)))} here. Add the messages.")
    if system := body.get("system") or body.get("instructions"):
        messages.insert(0, Message("system", _texts(system, "The system prompt", uncounted)))
    model = well_formed(named[:100])[0] if isinstance(named := body.get("model"), str) else ""
    return Conversation(tuple(messages), tuple(dict.fromkeys(uncounted)), model)


def _loads(source: str) -> Any:
    try:
        return json.loads(source) if source.strip() else []
    except json.JSONDecodeError as error:
        raise InputError(
            f"The JSON is malformed{_place(source[: error.pos])}, at line {error.lineno}, "
            f"column {error.colno}: {error.msg.removesuffix(' at')}. {_remedy(source, error.pos)}"
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError("The JSON nests too deeply, or holds too long a number. Simplify it.") from error


def _remedy(source: str, at: int) -> str:
    """JSON is often copied out of a program or a chat, with some of that around it."""
    rest = source[at:].lstrip(", \t\r\n")
    if rest.startswith(("]", "}")) and source[: at + 1].rstrip("]}").rstrip().endswith(","):
        return "Remove the comma before the closing bracket."
    remedies = (remedy for starts, remedy in _REMEDIES.items() if rest.startswith(starts))
    return next(remedies, "Check its quotes, commas and brackets.")


def _place(before: str) -> str:
    """Which message the JSON had reached, from the part of it that could be read."""
    depth, list_depth, number, key = 0, 0, 0, ""
    for token in _STRING_OR_BRACKET.findall(before):
        if token in "[{":
            depth += 1
            if token == "[" and (depth == 1 or (depth == 2 and key in ('"messages"', '"input"'))):
                list_depth = depth
            number += bool(list_depth) and depth == list_depth + 1
        elif token in "]}":
            depth -= 1
            if depth < list_depth:
                return ""
        key = token
    return f" {'in' if depth > list_depth else 'after'} message {number}" if number else ""


def _roleless(item: Any) -> str:
    """What an item of OpenAI's Responses API is, if it is not a message."""
    kind = str(item.get("type")) if isinstance(item, dict) and "role" not in item else ""
    return next((what for ending, what in _UNCOUNTED_ITEMS.items() if kind.endswith(ending)), "")


def _message(item: Any, number: int, uncounted: list[str]) -> Message:
    where = f"Message {number}"
    if not isinstance(item, dict):
        raise InputError(f"{where} is not an object. Write it as {_EXAMPLE[1:-1]}.")
    if (role := item.get("role")) not in ROLES:
        fault = "no role" if role is None else f"the unknown role {role!r:.40}"
        raise InputError(f"{where} has {fault}. Use one of {', '.join(ROLES)}.")
    name, call_id, calls = (
        item.get("name") or "",
        item.get("tool_call_id") or "",
        item.get("tool_calls") or [],
    )
    if not (isinstance(name, str) and isinstance(call_id, str) and isinstance(calls, list)):
        raise InputError(f'{where}: "name" and "tool_call_id" must be strings, and "tool_calls" a list.')
    if calls or item.get("function_call"):
        uncounted.append(TOOL_CALLS)
    elif item.get("content") is None:
        raise InputError(f'{where} has no "content". Add one, even if it is "".')
    texts = _texts("" if item.get("content") is None else item["content"], where, uncounted)
    return Message(role, texts, well_formed(name)[0], number, tuple(calls), call_id)


def _texts(content: Any, where: str, uncounted: list[str]) -> tuple[str, ...]:
    texts = []
    for part in content if isinstance(content, list) else [content]:
        text = part.get("text") if isinstance(part, dict) else part
        if isinstance(text, str):
            texts.append(well_formed(text)[0])
        elif isinstance(part, dict) and isinstance(kind := part.get("type"), str) and "text" not in kind:
            named = (what for word, what in _UNCOUNTED_PARTS.items() if word in kind)
            uncounted.append(next(named, "parts that are not text"))
        else:
            raise InputError(
                f'{where} has content that is not text. Give a string, or parts such as {{"type": "text", '
                '"text": "Hello"}.'
            )
    return tuple(texts) or ("",)
