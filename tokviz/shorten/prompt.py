"""A text with its code blocks and its JSON found, so that a rewrite of one part spares the others."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

from tokviz.text import Mask, spans_mask
from tokviz.unicode.findings import Review, review

MAX_DEPTH = 100

JSON_STRING = r'"(?:[^"\\\n]++|\\.)*+"'

_FENCE = re.compile(
    r"^ {0,3}(?P<mark>`{3,}+(?![^\n]*`)|~{3,}+)[ \t]*(?P<language>[^\s]*)[^\n]*\n"
    r"(?P<body>(?s:.*?))(?:^ {0,3}(?P=mark)[`~]*[ \t]*\r?$|\Z)",
    re.MULTILINE,
)
_JSON_LANGUAGES = ("", "json", "jsonl", "ndjson", "text")
_JSON_START = re.compile(r'\{\s*+"|\[\s*+(?:[\[{"]|-?\d|true\b|false\b|null\b)')
# The next bracket outside a string. JSON that is never closed ends at a fence, or where a paragraph begins.
_NEXT_BRACKET = re.compile(
    rf'(?:[^][{{}}"\\`\n]++|{JSON_STRING}|\\.?|"|\n(?!\r?\n[^\s"\][{{}}\d-]))*+(?P<end>(?s:.)|\Z)'
)
_DEPTHS = {"[": 1, "{": 1, "]": -1, "}": -1}


class Number(str):
    """A number as it is spelled: `1.10` is not `1.1`, and a float cannot hold every integer."""


class Fence(NamedTuple):
    start: int
    end: int
    language: str
    body: tuple[int, int]


@dataclass
class Json:
    """One valid object or array in a text."""

    start: int
    source: str
    value: Any = None
    numbers: set[str] = field(default_factory=set)
    keys: set[tuple[str, ...]] = field(default_factory=set)
    """Those of each object in it, in order, and with any that repeat."""

    def __post_init__(self) -> None:
        def number(spelling: str) -> Number:
            self.numbers.add(spelling)
            return Number(spelling)

        def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            self.keys.add(tuple(key for key, _ in pairs))
            return dict(pairs)

        def refuse(constant: str) -> NoReturn:
            raise ValueError(f"JSON has no {constant}")

        self.value = json.loads(
            self.source,
            parse_int=number,
            parse_float=number,
            parse_constant=refuse,
            object_pairs_hook=mapping,
        )

    @property
    def end(self) -> int:
        return self.start + len(self.source)


@dataclass(frozen=True)
class Prompt:
    text: str

    @cached_property
    def fences(self) -> list[Fence]:
        found = _FENCE.finditer(self.text) if "```" in self.text or "~~~" in self.text else ()
        return [Fence(*fence.span(), fence["language"].lower(), fence.span("body")) for fence in found]

    @cached_property
    def json(self) -> list[Json]:
        """Not what only looks like it: part of broken JSON, a citation such as `[1, 2]`, code or a string."""
        code = self.mask(lambda language: language not in _JSON_LANGUAGES, with_json=False)
        found = []
        for start, end in _bracketed(self.text):
            source, before = self.text[start:end], self.text[start - 1 : start]
            is_data = '"' in source or "\n" in source or self.stands_alone(start, end)
            if is_data and not code[start] and before not in ("'", '"'):
                try:
                    found.append(Json(start, source))
                except ValueError:
                    continue
        return found

    @cached_property
    def documents(self) -> list[tuple[int, int, Json, bool]]:
        """The same, each with its span, but JSON Lines as one array, and marked as such."""
        groups: list[list[Json]] = []
        for one in self.json:
            if groups and self.text[groups[-1][-1].end : one.start].strip(" \r") == "\n":
                groups[-1].append(one)
            else:
                groups.append([one])
        return [
            (first.start, rest[-1].end, Json(0, f"[{','.join(one.source for one in (first, *rest))}]"), True)
            if rest
            else (first.start, first.end, first, False)
            for first, *rest in groups
        ]

    @cached_property
    def verbatim(self) -> Mask:
        """Where layout carries meaning, or another rewrite's business: code blocks and JSON."""
        return self.mask(lambda language: True)

    @cached_property
    def review(self) -> Review:
        return review(self.text)

    def mask(self, has_language: Callable[[str], bool], *, with_json: bool = True) -> Mask:
        spans = [fence[:2] for fence in self.fences if has_language(fence.language)]
        spans += [(one.start, one.end) for one in self.json] if with_json else []
        return spans_mask(spans, len(self.text))

    def stands_alone(self, start: int, end: int) -> bool:
        return not "".join(self.beside(start, end)).strip("\ufeff \t\r")

    def beside(self, start: int, end: int) -> tuple[str, str]:
        """What shares a line with a span, before and after it, up to some length."""
        return self.text[max(start - 80, 0) : start].rpartition("\n")[2], self.text[end : end + 80].partition(
            "\n"
        )[0]


def _bracketed(text: str) -> Iterator[tuple[int, int]]:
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
