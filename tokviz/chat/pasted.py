"""The JSON in what people paste: bare, in a code fence or in a `curl` command. An error names its place."""

import codecs
import json
import re
import shlex
from typing import Any, NamedTuple

from tokviz.errors import InputError

_FENCE = re.compile(r"^[ \t]*(```+|~~~+)[^\n`]*\n(.*?)(?:^[ \t]*\1|\1\s*\Z|\Z)", re.DOTALL | re.MULTILINE)
_CURL = re.compile(r"^[ \t]*(?:[$>] *)?curl(?:\.exe)?\s", re.MULTILINE)
_HERE_DOCUMENT = re.compile(r"<<-? *['\"]?(\w+)['\"]?[^\n]*\n(.*?)^[ \t]*\1\b", re.DOTALL | re.MULTILINE)
_BASH_STRING = re.compile(r"\s(?:-d|--data[\w-]*|--json)[ =]\$'((?:[^'\\]++|\\.)*+)'", re.DOTALL)
_BEFORE_RESPONSE = re.compile(
    r"""(?:(?!\n[ \t]*\{)[^'"\\]|\\.|'[^']*+'|"(?:[^"\\]++|\\.)*+")*+(?=\n[ \t]*\{)""", re.DOTALL
)
_DATA_FLAG = re.compile(r"(?:--data(?:-raw|-binary|-ascii)?|--json)(?:=|$)|-d")
_KEY = re.compile(r"(?:bearer|api-key:|[?&]key=) *(?![$<{]|your)[\w-]{20}", re.IGNORECASE)
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]', re.DOTALL)
_SPACE = re.compile(r"\s*")
_LISTS = ('"messages"', '"input"', '"contents"')
_REMEDIES = {
    ("//", "/*", "#"): "Remove the comment: JSON has none.",
    ("'", "True", "False", "None"): "This looks like Python: print it with json.dumps.",
    ("“", "”"): "Use straight quotes.",
}


class Pasted(NamedTuple):
    values: list[Any]
    """One, or a request and then its response."""
    command: str = ""
    """The rest of a `curl` command, whose address may name the model."""


def unwrap(source: str) -> Pasted:
    """
    >>> unwrap('''curl http://localhost/v1/responses -d '{"input": "Hi"}' ''').values
    [{'input': 'Hi'}]
    """
    source = source.removeprefix("\ufeff")
    if source.lstrip().startswith(("{", "[")):
        return Pasted(_values(source))
    source = source.replace("\r\n", "\n")
    blocks = [unwrap(fence[2]) for fence in _FENCE.finditer(source)]
    if blocks:
        return Pasted([value for block in blocks for value in block.values], blocks[0].command)
    if curl := _CURL.search(source):
        command = source[curl.end() :]
        end = None if _HERE_DOCUMENT.search(command) else _BEFORE_RESPONSE.match(command)
        body, address = _curl(end[0] if end else command)
        return Pasted(_values(body) + (_values(command[end.end() :]) if end else []), address)
    return Pasted(_values(source))


def holds_key(source: str) -> bool:
    """Whether a command seems to have an API key in it, and not a variable's name."""
    return bool(_CURL.search(source) and _KEY.search(source))


def _curl(command: str) -> tuple[str, str]:
    if document := _HERE_DOCUMENT.search(command):
        return document[2], command[: document.start()]
    if quoted := _BASH_STRING.search(command):  # as a browser's "Copy as cURL" writes it
        escaped = quoted[1].encode("latin-1", "backslashreplace")
        return codecs.decode(escaped, "unicode_escape", "replace"), command[: quoted.start()]
    try:
        words = shlex.split(re.sub(r"[\\^`]\n", " ", command))
    except ValueError as error:
        raise InputError(
            "A quotation mark in the curl command is never closed, as after an apostrophe in a message. "
            "Paste the JSON alone."
        ) from error
    for at, word in enumerate(words):
        if flag := _DATA_FLAG.match(word):
            body = word[flag.end() :] or "".join(words[at + 1 : at + 2])
            if body.startswith("@"):
                raise InputError(f"The curl command reads its body from {body[1:60]}. Paste that file.")
            return body, " ".join(word for word in words if "://" in word and word != body)
    raise InputError("The curl command has no body. Paste one with -d or --json, or the JSON alone.")


def _values(source: str) -> list[Any]:
    values, at, decoder = [], 0, json.JSONDecoder()
    try:
        while (at := _SPACE.match(source, at).end()) < len(source):  # type: ignore[union-attr]
            value, at = decoder.raw_decode(source, at)
            values.append(value)
    except json.JSONDecodeError as error:
        if not _STRING_OR_BRACKET.search(source):
            raise InputError(
                'This is not a request. Paste its JSON, such as [{"role": "user", "content": "Hello"}].'
            ) from error
        raise InputError(
            f"The JSON is malformed{_place(source[: error.pos])}, at line {error.lineno}, "
            f"column {error.colno}: {error.msg.removesuffix(' at')}. {_remedy(source, error.pos)}"
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError("The JSON nests too deeply, or holds too long a number. Simplify it.") from error
    return values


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
            if token == "[" and (depth == 1 or (depth == 2 and key in _LISTS)):
                list_depth = depth
            number += bool(list_depth) and depth == list_depth + 1
        elif token in "]}":
            depth -= 1
            if depth < list_depth:
                return ""
        key = token
    return f" {'in' if depth > list_depth else 'after'} message {number}" if number else ""
