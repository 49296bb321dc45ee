"""A text with its code blocks and its JSON found, so that a rewrite of one part spares the others."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

from tokviz.text import Mask, spans_mask
from tokviz.unicode.findings import Review, review

Span = tuple[int, int]

MAX_DEPTH = 100

JSON_STRING = r'"(?:[^"\\\n]++|\\.)*+"'

_FENCE = re.compile(
    r"^ {0,3}(?P<mark>`{3,}+(?![^\n]*`)|~{3,}+)[ \t]*(?P<language>[^\s]*)[^\n]*\n"
    r"(?P<body>(?s:.*?))(?:^ {0,3}(?P=mark)[`~]*[ \t]*\r?$|\Z)",
    re.MULTILINE,
)
_JSON_LANGUAGES = ("", "json", "json5", "jsonc", "jsonl", "ndjson", "text")
_JSON_START = re.compile(r'\{\s*+"|\[\s*+(?:[\[{"]|-?\d|true\b|false\b|null\b)')
# The next bracket outside a string. JSON that is never closed ends at a fence, or where a paragraph begins.
_NEXT_BRACKET = re.compile(
    rf'(?:[^][{{}}"\\`\n]++|{JSON_STRING}|\\.?|"|\n(?!\r?\n[^\s"\][{{}}\d-]))*+(?P<end>(?s:.)|\Z)'
)
_LONG_STRING = re.compile(r"= ?[bfr]?(\"{3}|'{3})(?s:.*?)(?:\1|\Z)")  # in code that has no fence
_OPEN_QUOTE = re.compile(r"(?<!\w)[bfr]?'[^']*\Z")
_DEPTHS = {"[": 1, "{": 1, "]": -1, "}": -1}


class Number(str):
    """A number as it is spelled: `1.10` is not `1.1`, and a float cannot hold every integer."""


class Fence(NamedTuple):
    start: int
    end: int
    language: str
    body: Span


class Document:
    """Valid JSON over a span of a text. JSON Lines are one array."""

    def __init__(self, text: str, spans: list[Span]) -> None:
        self.start, self.end, self.is_lines = spans[0][0], spans[-1][1], len(spans) > 1
        self.source = ",".join(text[start:end] for start, end in spans)
        self.source = f"[{self.source}]" if self.is_lines else self.source
        self.numbers: set[str] = set()
        self.keys: set[tuple[str, ...]] = set()
        """Those of each object in it, in order."""
        self.repeats_a_key = False
        self.value = json.loads(
            self.source, parse_int=self._number, parse_float=self._number, object_pairs_hook=self._object
        )

    def _number(self, spelling: str) -> Number:
        self.numbers.add(spelling)
        return Number(spelling)

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        self.keys.add(tuple(found))
        self.repeats_a_key |= len(found) < len(pairs)
        return found


@dataclass(frozen=True)
class Prompt:
    text: str

    @cached_property
    def fences(self) -> list[Fence]:
        found = _FENCE.finditer(self.text) if "```" in self.text or "~~~" in self.text else ()
        return [Fence(*fence.span(), fence["language"].lower(), fence.span("body")) for fence in found]

    @cached_property
    def json(self) -> list[Span]:
        """Not what only looks like it: part of broken JSON, a citation such as `[1, 2]`, code or a string."""
        code = self.code_except(_JSON_LANGUAGES)
        found = []
        for start, end in _bracketed(self.text):
            source, (before, after) = self.text[start:end], self.beside(start, end)
            is_data = '"' in source or "\n" in source or not (before + after).strip("\ufeff \t\r")
            is_quoted = before.endswith('"') or ("'" in after and _OPEN_QUOTE.search(before))
            if is_data and not (code[start] or is_quoted) and _is_json(source):
                found.append((start, end))
        return found

    @cached_property
    def documents(self) -> list[Document]:
        groups: list[list[Span]] = []
        for start, end in self.json:
            if groups and self.text[groups[-1][-1][1] : start].strip(" \r") == "\n":
                groups[-1].append((start, end))
            else:
                groups.append([(start, end)])
        return [Document(self.text, spans) for spans in groups]

    @cached_property
    def code(self) -> Mask:
        """Code blocks, and strings of several lines."""
        return self.code_except(())

    @cached_property
    def in_json(self) -> Mask:
        return spans_mask(self.json, len(self.text))

    @cached_property
    def verbatim(self) -> Mask:
        """Where layout carries meaning, or another rewrite's business."""
        return self.code | self.in_json

    @cached_property
    def review(self) -> Review:
        return review(self.text)

    @cached_property
    def _long_strings(self) -> list[Span]:
        return [string.span() for string in _LONG_STRING.finditer(self.text)]

    def code_except(self, languages: Collection[str]) -> Mask:
        fences = [fence[:2] for fence in self.fences if fence.language not in languages]
        return spans_mask(fences + self._long_strings, len(self.text))

    def beside(self, start: int, end: int) -> tuple[str, str]:
        """What shares a line with a span, before and after it, up to some length."""
        before, after = self.text[max(start - 80, 0) : start], self.text[end : end + 80]
        return before.rpartition("\n")[2], after.partition("\n")[0]


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"JSON has no {constant}")


_STRICT = json.JSONDecoder(parse_int=str, parse_constant=_refuse)  # `int` would refuse a very long number


def _is_json(source: str) -> bool:
    try:
        _STRICT.decode(source)
    except ValueError:
        return False
    return True


def _bracketed(text: str) -> Iterator[Span]:
    """The outermost stretches that start as JSON does, close their brackets, and are not nested too deep."""
    at = 0
    while opening := _JSON_START.search(text, at):
        depth = deepest = 0
        for bracket in _NEXT_BRACKET.finditer(text, opening.start()):
            depth += _DEPTHS.get(bracket["end"], 0)
            deepest, at = max(deepest, depth), bracket.end()
            if not depth or bracket["end"] not in _DEPTHS:
                break
        if not depth and deepest <= MAX_DEPTH:
            yield opening.start(), at
