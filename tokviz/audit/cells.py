"""What a table's cell is counted as: its text, the strings of a list, or a conversation."""

import ast
import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from tokviz.chat.bodies import Seen
from tokviz.chat.messages import Conversation
from tokviz.chat.tuning import is_turn, read_example
from tokviz.errors import InputError
from tokviz.files.list_cells import ListCell, message_texts, strings_in
from tokviz.limits import MAX_CHARACTERS
from tokviz.text import well_formed

_BESIDE = {
    "system": "system",
    "system_prompt": "system",
    "systeminstruction.parts": "system",
    "system_instruction.parts": "system",
    "tools": "tools",
    "functions": "functions",
    "documents": "documents",
    "enable_thinking": "enable_thinking",
    "prompt": "prompt",
}
"""The columns that are part of a conversation, and the field of a request that each fills."""
_OPTIONS = "chat_template_kwargs."


class Strings(str):
    """A row of several texts, each counted alone. As one text, it has a line break between them."""

    pieces: Sequence[str]

    def __new__(cls, pieces: Iterable[str]) -> Self:
        kept = [well_formed(piece)[0] for piece in pieces if piece]
        row = super().__new__(cls, "\n".join(kept))
        row.pieces = kept
        return row


class Chat(Strings):
    """Its pieces are the messages' reasoning, texts and calls."""

    conversation: Conversation | InputError
    """Or why it cannot be read as one."""
    replies: Sequence[str] = ()
    """The assistant's pieces."""


def pieces_of(text: str) -> Sequence[str]:
    return text.pieces if isinstance(text, Strings) else (text,)


def counted_text(cell: str) -> str:
    return cell if (strings := strings_in(cell)) is None else Strings(strings)


def as_list(cell: str) -> list[Any] | None:
    """A list, or text that spells one as JSON or as pandas writes it to a CSV."""
    if not cell.lstrip().startswith("[") or len(cell) > 2 * MAX_CHARACTERS:
        return json.loads(cell) if isinstance(cell, ListCell) else None
    try:
        value = json.loads(cell, strict=False)
    except (ValueError, RecursionError):
        try:
            with warnings.catch_warnings(action="ignore"):  # they would quote the text
                value = json.loads(json.dumps(ast.literal_eval(cell.strip())))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return None
    return value if isinstance(value, list) else None


def holds_conversations(cells: Sequence[str]) -> bool:
    """By some of a column's cells. Text is read as a list only if most of it spells conversations."""
    filled = [cell for cell in cells if cell.strip() not in ("", "[]")]
    found = [cell for cell in filled if any(map(is_turn, as_list(cell) or ()))]
    return 2 * len(found) > len(filled) or any(isinstance(cell, ListCell) for cell in found)


def columns_beside(columns: Sequence[str], at: int) -> dict[int, str]:
    """The field that each other column adds to a conversation, as `body.tools` does to `body.messages`."""
    prefix = columns[at][: columns[at].rfind(".") + 1]
    names = {
        place: name.removeprefix(prefix) for place, name in enumerate(columns) if name.startswith(prefix)
    }
    return {
        place: name if name.startswith(_OPTIONS) else _BESIDE[name.lower()]
        for place, name in names.items()
        if place != at and (name.lower() in _BESIDE or name.startswith(_OPTIONS))
    }


def read_chat(cell: str, beside: Mapping[str, str], seen: Seen) -> str:
    """A row that cannot be read as a conversation is still counted, by the text that it has."""
    if cell.strip() in ("", "[]"):
        return ""
    turns = as_list(cell)
    try:
        conversation = read_example(_record(turns, beside), seen)
    except InputError as error:
        chat = Chat(list(message_texts(turns or ())) or pieces_of(counted_text(cell)))
        chat.conversation = error.with_traceback(None)
        return chat
    said = [
        (message.role, text)
        for message in conversation.messages
        for text in (message.reasoning, *message.texts, *(text for call in message.calls for text in call))
    ]
    chat = Chat(text for _, text in said)
    chat.conversation, chat.replies = conversation, [text for role, text in said if role == "assistant"]
    return chat


def _record(turns: list[Any] | None, beside: Mapping[str, str]) -> dict[str, Any]:
    if not turns:
        raise InputError("It is not a list of messages. Check its brackets and quotes.")
    record: dict[str, Any] = {"messages": turns, "chat_template_kwargs": {}}
    for field, cell in beside.items():
        if not cell.strip():
            continue
        if field == "system":
            record[field] = json.loads(cell) if isinstance(cell, ListCell) else cell
        elif field == "prompt":  # TRL keeps a conversation's start apart from its `completion` or `chosen`
            if is_turn(turns[0]) and turns[0].get("role") == "assistant":
                record["messages"] = (as_list(cell) or [{"role": "user", "content": cell}]) + turns
        elif field.startswith(_OPTIONS):
            record["chat_template_kwargs"][field.removeprefix(_OPTIONS)] = _value(cell)
        else:
            record[field] = _value(cell)
    if isinstance(record.get("tools"), list):  # Parquet needs one shape, so each is often kept as JSON text
        record["tools"] = [_value(tool) if isinstance(tool, str) else tool for tool in record["tools"]]
    return record


def _value(cell: str) -> Any:
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return as_list(cell) or cell
