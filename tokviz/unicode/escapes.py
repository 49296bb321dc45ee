"""Escapes, as strings have them when they come out of a log, a URL or a web page."""

import html
import html.entities
import json
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from tokviz.text import spans_mask, well_formed
from tokviz.unicode import literals
from tokviz.unicode.edits import replaced
from tokviz.unicode.literals import Surroundings

MOST_LAYERS = 3


class Notation(StrEnum):
    BACKSLASH = "backslash"
    PERCENT = "percent"
    ENTITY = "entity"
    CODE_POINT = "code_point"


NOTATION_NAMES = {
    Notation.BACKSLASH: "backslash escapes",
    Notation.PERCENT: "percent escapes",
    Notation.ENTITY: "HTML entities",
    Notation.CODE_POINT: "U+ code points",
}


class Escape(NamedTuple):
    start: int
    end: int
    meaning: str
    notation: Notation


_SHORT = dict(zip("ntrbfva0\\\"'/", "\n\t\r\b\f\v\a\0\\\"'/", strict=True))
_HEX = "[0-9A-Fa-f]"
_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
# The start of a character at the end of a run: after a whole one, or with what would be a control in Latin-1.
_CUT_SHORT = re.compile(
    r"(?:(?<=[\x80-\ud7ff\ue000-\U0010ffff])|(?=..?[\udc80-\udc9f]))[\udcc2-\udcf4][\udc80-\udcbf]{0,2}\Z"
)
# `%02d`, `%DATE%`, `LIKE '%2024%'` and `n%60 == 0` are no part of a URL.
_OTHER_PERCENT = (
    rf"%(?:0[0-8]|1[0-9])(?:[dfisuxX.]|l[du])|%\w++%(?!{_HEX}{{2}}|{_HEX}?(?:\.\.\.|…)|{_HEX}\b)"
    r"|(?<=\b[a-z])%\d\d++(?= ?[=!<>]=|[,;)])"
)
_NOT_A_MENTION = r"(?<![A-Z])(?<!character )(?<!code point )(?<!' \()"  # as in an error's message
_BEFORE_A_NAME = re.compile(r"(?<=\w)\\[nt][a-z]")  # `CORP\nancy`, or two lines
_TIMES = ("", " twice", " three times")


def _utf8(values: list[str], base: int) -> str:
    """A byte that is not UTF-8 is kept, as it is from a file."""
    return bytes(int(value, base) for value in values).decode("utf-8", "surrogateescape")


def _as_printed(run: str) -> str:
    r"""Outside `b'…'`, such a byte is a character, as in Python's `'10\xa0EUR'`, unless one was cut short."""
    end = cut.start() if (cut := _CUT_SHORT.search(run)) else len(run)
    return run[:end].translate(_LATIN_1) + run[end:]


def _utf16(run: str) -> str:
    return bytes.fromhex(run.replace("\\u", "")).decode("utf-16-be", "surrogatepass")


def _code_points(run: str) -> str | None:
    points = [int(digits, 16) for digits in re.findall(f"{_HEX}+", run)]
    return "".join(map(chr, points)) if max(points) <= sys.maxunicode else None


def _entity(entity: str) -> str | None:
    if entity[1] != "#":
        return html.entities.html5.get(entity[1:])
    # The library drops controls, which are just what someone may be looking for.
    return html.unescape(entity) or chr(int(entity[2:-1].lstrip("xX"), 16 if entity[2] in "xX" else 10))


class _Form(NamedTuple):
    notation: Notation
    pattern: str
    read: Callable[[str], str | None]
    is_bytes: bool = False


_FORMS = [
    _Form(Notation.BACKSLASH, rf"(?:\\x{_HEX}{{2}})+", lambda run: _utf8(run.split("\\x")[1:], 16), True),
    _Form(Notation.BACKSLASH, r"(?:\\[0-3][0-7]{2})+", lambda run: _utf8(run.split("\\")[1:], 8), True),
    _Form(Notation.BACKSLASH, rf"(?:\\u{_HEX}{{4}})+", _utf16),
    _Form(Notation.BACKSLASH, rf"\\U{_HEX}{{8}}|\\u\{{{_HEX}{{1,6}}\}}", _code_points),
    _Form(Notation.BACKSLASH, r"""\\[ntrbfva0\\"'/]""", lambda escape: _SHORT[escape[1]]),
    _Form(Notation.BACKSLASH, r"\\e(?=\[)", lambda escape: "\x1b"),  # as shells and Ruby write a colour code
    _Form(Notation.PERCENT, _OTHER_PERCENT, lambda other: None),
    _Form(Notation.PERCENT, rf"(?:%{_HEX}{{2}})+", lambda run: _utf8(run.split("%")[1:], 16), True),
    _Form(Notation.ENTITY, rf"&(?:[A-Za-z][A-Za-z0-9]{{1,31}}|#[0-9]{{1,7}}|#[xX]{_HEX}{{1,6}});", _entity),
    _Form(Notation.CODE_POINT, rf"<U\+{_HEX}{{4,8}}>", _code_points),
    _Form(Notation.CODE_POINT, rf"{_NOT_A_MENTION}U\+{_HEX}{{4,6}}(?: ?U\+{_HEX}{{4,6}})*", _code_points),
]
_ESCAPE = re.compile(r"(?=[\\%&<U])(?:" + "|".join(f"({form.pattern})" for form in _FORMS) + ")")


def escapes(text: str, *, in_paths: bool = False, latin_1: bool = False) -> Iterator[Escape]:
    r"""Each escape with its likeliest meaning. The switches give the other one, where there are two.

    `in_paths` takes the `\n` of `C:\new` for an escape. `latin_1` takes `\xc3\xa9` for two characters.
    """
    return _escapes(text, _surroundings(text), in_paths=in_paths, latin_1=latin_1)


def _surroundings(text: str) -> Surroundings:
    nowhere = spans_mask([], len(text))
    return literals.surroundings(text) if "\\" in text else Surroundings(nowhere, nowhere, nowhere)


def _escapes(
    text: str, around: Surroundings, *, in_paths: bool = False, latin_1: bool = False
) -> Iterator[Escape]:
    for match in _ESCAPE.finditer(text):
        form, start = _FORMS[(match.lastindex or 0) - 1], match.start()
        if (meaning := form.read(match[0])) is None:
            continue
        # Only a letter such as é, written out in full, is an escape even in a path.
        is_spared = not in_paths and around.never_escaped[start] and match[0][0] == "\\"
        if is_spared and (meaning.isascii() or well_formed(meaning)[1]):
            continue
        if form.is_bytes and not around.bytes_literal[start]:
            as_bytes = latin_1 and form.notation is Notation.BACKSLASH
            meaning = meaning.encode(errors="surrogateescape").decode("latin-1") if as_bytes else meaning
            meaning = _as_printed(meaning)
        yield Escape(start, match.end(), meaning, form.notation)


def unescape(text: str, notations: Collection[Notation] = tuple(Notation)) -> str:
    r"""The text with one layer of escapes decoded.

    >>> unescape(r"caf\xc3\xa9 caf\xe9 \ud83e\udd8a %E2%82%AC &amp;lt; U+00E9")
    'café café 🦊 € &lt; é'
    """
    return _decoded(text, (escape for escape in escapes(text) if escape.notation in notations))


def _decoded(text: str, found: Iterable[Escape]) -> str:
    return replaced(text, (escape[:3] for escape in found))


def layers(text: str, notations: Collection[Notation] = tuple(Notation)) -> list[str]:
    r"""The text as it is, then decoded once, twice and so on, for as long as that changes it.

    >>> layers("%2541")
    ['%2541', '%41', 'A']
    """
    found = [text]
    while len(found) <= MOST_LAYERS and (decoded := unescape(found[-1], notations)) != found[-1]:
        found.append(decoded)
    return found


class Decodings(NamedTuple):
    """The ways to read a text, each under a label such as `decoded twice`. No two give one text."""

    texts: dict[str, str]
    likeliest: str | None
    """None if the text is most likely meant as it stands."""
    rivals: list[str]
    """Those that give some escape another meaning than the likeliest does."""


def decodings(text: str) -> Decodings:
    r"""
    >>> found = decodings(r"'\xc3\xa9'")
    >>> found.texts[found.likeliest], [found.texts[label] for label in found.rivals]
    ('é', ['Ã©'])
    """
    found = list(_escapes(text, around := _surroundings(text)))
    steps = [text, *layers(_decoded(text, found))[:MOST_LAYERS]] if found else [text]
    texts = {f"decoded{times}": step for times, step in zip(_TIMES, steps[1:], strict=False)}
    depth = min(len(texts), 1)
    while depth < len(texts) and any(map(_is_deliberate, escapes(steps[depth]))):
        depth += 1
    likeliest = steps[depth]
    notations = dict.fromkeys(escape.notation for escape in found)
    for notation in notations if len(notations) > 1 else ():
        own = (escape for escape in found if escape.notation is notation)
        texts[f"with only {NOTATION_NAMES[notation]} decoded"] = _decoded(text, own)
    rivals = {}
    if quotes := literals.quotes(text):
        rivals = {f"as a {language} string": value for language, value in literals.values(text).items()}
        if depth:
            likeliest = texts["as a string, without its quotes"] = likeliest[len(quotes[0]) : -len(quotes[1])]
    if not rivals and "\\" in text:
        rivals = {
            label: other for label, other in _rivals(text, around, found) if other != steps[min(depth, 1)]
        }
    labels: dict[str, str] = {}
    for label, decoded in (texts | rivals).items():
        labels.setdefault(decoded, label)
    texts = {label: decoded for decoded, label in labels.items()}
    doubts = [label for label in texts if label in rivals and (depth or "\\" in text)]
    return Decodings(texts, labels.get(likeliest), doubts)


def _rivals(text: str, around: Surroundings, found: list[Escape]) -> Iterator[tuple[str, str]]:
    yield "with paths decoded too", _decoded(text, _escapes(text, around, in_paths=True))
    yield "with each byte as a character", _decoded(text, _escapes(text, around, latin_1=True))
    if literals.is_json_record(text):
        spare = (one for one in found if not re.search(r'["\\\x00-\x1f]', one.meaning))
        yield "as JSON that stays valid", _decoded(text, spare)
    sure = (one for one in found if around.quotes[one.start] or not _BEFORE_A_NAME.match(text, one.start))
    yield "with backslashes kept inside names", _decoded(text, sure)


def _is_deliberate(escape: Escape) -> bool:
    r"""In a decoded text, `\u00e9` is a second layer, but `\n` or `&lt;` may be just what it says."""
    return not escape.meaning.isascii() or escape.meaning == "\x1b"


def as_json(text: str) -> str:
    """A JSON string in ASCII."""
    return json.dumps(text)


def as_python(text: str) -> str:
    r"""A Python string in ASCII. It has `\u00e9` for `\xe9`, which a reader could take for a byte.

    >>> print(as_python("é🦊\n"))
    "\u00e9\U0001f98a\n"
    """
    body = text.encode("unicode_escape").decode().replace('"', '\\"')
    return '"' + re.sub(r"(\\\\)|\\x(?=[89a-f])", lambda match: match[1] or r"\u00", body) + '"'
