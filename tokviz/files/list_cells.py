"""A cell that holds a list, of strings or of messages."""

import json
from collections.abc import Iterable, Iterator
from typing import Any


class ListCell(str):
    """A cell that holds a list, spelled as JSON. Text that merely looks like one is a plain `str`."""

    __slots__ = ()


def strings_in(cell: str) -> list[str] | None:
    """The strings of a cell that is a list of nothing else, however nested. Nulls are left out.

    >>> strings_in(ListCell('["a", null, ["b"]]')), strings_in(ListCell("[1]")), strings_in('["a"]')
    (['a', 'b'], None, None)
    """
    if not isinstance(cell, ListCell):
        return None
    strings: list[str] = []
    waiting: list[Any] = [json.loads(cell)]
    while waiting:
        if isinstance(item := waiting.pop(), str):
            strings.append(item)
        elif isinstance(item, list):
            waiting += reversed(item)
        elif item is not None:
            return None
    return strings


def texts_in(cell: str) -> list[str]:
    """A list's strings or what a list of messages says, or else the cell itself.

    >>> texts_in(ListCell('[{"role": "user", "content": "Hi"}, {"from": "gpt", "value": "Hello"}]'))
    ['Hi', 'Hello']
    """
    if not isinstance(cell, ListCell):
        return [cell]
    strings = strings_in(cell)
    return (list(message_texts(json.loads(cell))) or [cell]) if strings is None else strings


def message_texts(turns: Iterable[Any]) -> Iterator[str]:
    for turn in turns:
        content = turn.get("content", turn.get("value")) if isinstance(turn, dict) else turn
        for part in content if isinstance(content, list) else [content]:
            if isinstance(text := part.get("text") if isinstance(part, dict) else part, str):
                yield text
