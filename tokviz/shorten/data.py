"""JSON, alone or inside a prompt, written in other ways."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache, lru_cache, partial
from itertools import chain, filterfalse
from typing import Any, NamedTuple

from tokviz.shorten.prompt import JSON_STRING, Document, Number, Prompt
from tokviz.text import well_formed
from tokviz.unicode.characters import UNSEEN
from tokviz.unicode.edits import replaced


class Rewritten(NamedTuple):
    text: str
    losses: tuple[str, ...] = ()
    """What is given up, each as a phrase. With none, the text reads back as the same data."""


_TOKEN = re.compile(rf'(?:{JSON_STRING}|[^\s"]++)++')
_ESCAPE = re.compile(r"(\\(?:[\\/]|u[dD][89abAB]..\\u[dD][c-fC-F]..|u....))")
_CODE_BESIDE = re.compile(r"[=(|`]\s*\Z|\w\(|\A\s*return\s*\Z")

# What starts with a letter is no number or date, in either version of YAML.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)(?:[^\W\d]|/)(?:(?!: | #).)*+(?<![ :])")
_NO_FLOAT_IN_YAML_1_1 = re.compile(r"-?\d+[eE]|.*[eE]\d")
_LONGEST_YAML_KEY = 160  # the limit is 1,024 characters, with escapes

_PLAIN_NUMBER = re.compile(r"\d+|-[1-9]\d*|-?(?!0\.0{6})\d{1,21}\.\d*[1-9]")  # TOON spells these as they are
_TO_QUOTE = re.compile(r'[",\r\n]')

_LINES_JOINED = "the lines become one list"


def minified(prompt: Prompt) -> Rewritten:
    r"""
    >>> print(minified(Prompt('Use {"a b": 1.10,\n  "c": "\\u00e9"}.')).text)
    Use {"a b":1.10,"c":"é"}.
    """
    text = prompt.text
    edits = (
        (start, end, _written_out("".join(_TOKEN.findall(text, start, end)))) for start, end in prompt.json
    )
    return Rewritten(replaced(text, edits))


def _written_out(source: str) -> str:
    parts = _ESCAPE.split(source)
    parts[1::2] = map(_spelling, parts[1::2])
    return "".join(parts)


@lru_cache(4096)
def _spelling(escape: str) -> str:
    """An escape stays where JSON needs it, and where the character could not be seen."""
    char: str = json.loads(f'"{escape}"')
    return escape if char in '"\\' or (UNSEEN.match(char) and char not in "\u200c\u200d") else char


def _converted(language: str, write: Callable[[Document], Rewritten | None], prompt: Prompt) -> Rewritten:
    """These formats need lines of their own, so within other text they go into a code block."""
    text, edits, losses = prompt.text, [], []
    fences = {_stripped(text, *fence.body): fence for fence in prompt.fences}
    whole = _stripped(text, 0, len(text))
    for document in prompt.documents:
        start, end = document.start, document.end
        before, after = prompt.beside(start, end)
        fence = fences.get((start, end))
        is_code = not fence and (prompt.code[start] or _CODE_BESIDE.search(before) or after.startswith(")"))
        if is_code or document.repeats_a_key:
            continue
        if (written := write(document)) is None:
            continue
        block = written.text if (start, end) == whole else f"```{language}\n{written.text}\n```"
        if fence:
            start, end = fence.start, fence.end
        else:
            block = "\n" * bool(before.strip("\ufeff")) + block + "\n" * bool(after.strip())
        if len(block) < end - start or len(prompt.documents) == 1:
            edits.append((start, end, block))
            losses += [*written.losses, *[_LINES_JOINED] * document.is_lines]
    return Rewritten(replaced(text, edits), tuple(dict.fromkeys(losses)))


def _stripped(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return end - len(part.lstrip("\ufeff \t\r\n")), start + len(part.rstrip())


def _yaml(document: Document) -> Rewritten | None:
    """PyYAML respells numbers, and takes longer than all the counting."""
    if any(len(key) > _LONGEST_YAML_KEY for keys in document.keys for key in keys):
        return None

    @cache
    def string(text: str) -> str:
        if text.isprintable() and _PLAIN.fullmatch(text):
            return text
        quoted = json.dumps(text, ensure_ascii=False)
        return UNSEEN.sub(lambda char: ascii(char[0])[1:-1] if char[0] != "\u200d" else char[0], quoted)

    def written(value: Any, new_line: str) -> str:
        """`new_line` has the indentation of the value's later lines."""
        if type(value) is str:
            return string(value)
        if not _has_members(value):
            return _literal(value)
        deeper = f"{new_line}  "
        if type(value) is list:
            return new_line.join([f"- {written(item, deeper)}" for item in value])
        members = []
        for key, item in value.items():
            inner = deeper if type(item) is dict else new_line
            members.append(f"{string(key)}:{inner if _has_members(item) else ' '}{written(item, inner)}")
        return new_line.join(members)

    odd = sorted(filter(_NO_FLOAT_IN_YAML_1_1.match, document.numbers))[:1]
    losses = tuple(f"the type of numbers such as {number[:20]}, in older YAML readers" for number in odd)
    return Rewritten(written(document.value, "\n"), losses)


def _has_members(value: Any) -> bool:
    return type(value) in (dict, list) and bool(value)


def _literal(value: Any) -> str:
    """A number, `true`, `false`, `null`, `[]` or `{}`."""
    return value if type(value) is Number else "null" if value is None else str(value).lower()


def _csv(document: Document) -> Rewritten | None:
    """For a list of flat objects or of flat lists, by itself or as an object's one member."""
    rows, losses = document.value, ['types: 1 and "1" look alike, and null is an empty cell']
    if isinstance(rows, dict) and len(rows) == 1:
        (rows,) = rows.values()
        losses.append("the name of the list")
    if not isinstance(rows, list) or len(rows) < 2 or set(map(type, rows)) not in ({dict}, {list}):
        return None
    if isinstance(rows[0], dict):
        columns = list(dict.fromkeys(key for row in rows for key in row))
        if len(columns) * len(rows) > len(document.source):  # hardly any two have a key in common
            return None
        rows = [columns, *(list(map(row.get, columns)) for row in rows)]
    if not rows[0] or {dict, list} & set(map(type, chain.from_iterable(rows))):
        return None
    text = "\n".join(",".join(map(_cell, row)) or '""' for row in rows)
    # CSV has no escapes, for half of a surrogate pair or for what would end its code block.
    return None if well_formed(text)[1] or "```" in text else Rewritten(text, tuple(losses))


def _cell(value: Any) -> str:
    """The `csv` module quotes a carriage return only if its rows end in one, which costs tokens."""
    if type(value) is not str:
        return "" if value is None else _literal(value)
    return '"' + value.replace('"', '""') + '"' if _TO_QUOTE.search(value) else value


def _toon(document: Document) -> Rewritten | None:
    import toon_format

    try:
        text = toon_format.dumps(json.loads(document.source, parse_float=Decimal))
        others = sorted(filterfalse(_PLAIN_NUMBER.fullmatch, document.numbers))
        respelled = next((number for number in others if toon_format.dumps(Decimal(number)) != number), None)
    except (ValueError, ArithmeticError):  # half of a surrogate pair, or a number of thousands of digits
        return None
    losses = [f"the spelling of numbers such as {respelled[:20]}"] if respelled else []
    # A table's rows all take the order of its first.
    losses += ["the order of keys"] * (len(set(map(frozenset, document.keys))) < len(document.keys))
    return Rewritten(text, tuple(losses))


as_yaml = partial(_converted, "yaml", _yaml)
as_csv = partial(_converted, "csv", _csv)
as_toon = partial(_converted, "toon", _toon)
