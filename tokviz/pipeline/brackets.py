"""The lists of numbers in any text, each with the name before it. It need not be valid JSON or Python."""

import re
from bisect import bisect
from collections.abc import Iterator
from decimal import Decimal
from enum import IntEnum
from typing import NamedTuple

import regex

_SEPARATORS = r"""\s,;|\[\]()"'`“”‘’，、\ufeff\u200b"""
ITEM = re.compile(rf"[^{_SEPARATORS}{{}}<>]+")
GAP = re.compile(r"\.\.\.|…")

_NUMBER = re.compile(r"(-?[0-9]{1,40}(?:\.[0-9]{0,20})?(?:e[+-]?[0-9]{1,2})?)[nL]?")
# Around one number or row: `np.int64(`, the `'Hello':` of llama.cpp's log, and the `\n` of a quoted log line.
_LABEL = re.compile(r"(?<![\w.])[A-Za-z_][\w.]{0,40}+\(|'.{0,40}?':(?=[0-9])|\\[nrt]")
_RUN = re.compile(rf"(?:{_LABEL.pattern}|[{_SEPARATORS}]|{_NUMBER.pattern}(?![^{_SEPARATORS}\\]))*+")
_ROW = re.compile(r"[\[(]([^\[\]()]*+)[\])]")
# A tuple counts only under a name: parentheses hold too much else.
_MARK = re.compile(r"[\[\]{}]|(?:(?<=[:=])|(?<=[:=] ))\((?=[-0-9\s]++,)[-0-9\s,]++\)")
# A value that is a string with words in it, such as a prompt.
_PROSE = re.compile(r"""[:=] ?(["'])(?!\[[^"'\[\]]*+\]\1)(?:(?!\1)[^\\\n]|\\.)*+\1""")
_NAME = regex.compile(
    r"""
    (?<![\w.-])(?!(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR)\b)
    (?P<name>(?:\p{L}+\ (?=(?i:ids|tokens)\b))?[\p{L}_][\w.-]*(?:\[\w+\])?)
    \\?["']?\ *(?:[:=]|[=-]>)\s*(?:[\w.]+\((?:'\w',\ )?|["'(])*
    """,
    regex.VERBOSE | regex.REVERSE,
)
_LINE_START = regex.compile(r"(?:\A|\n) *(?:[\w.]+\()?", regex.REVERSE)
_LINE_END = re.compile(r"[ ),]*+(?:[\r\n]|\Z)")
_AFTER_PREFIX = re.compile(r"[ :]++\w|[ :]*+\[(?![0-9]++\])")
_LOOK_BACK = 200


class Doubt(IntEnum):
    """How likely it is that brackets are no list of data. Only the least doubtful in a text count."""

    NONE = 0
    QUOTED = 1
    """Inside a string, which may be a prompt, or a log line that is wrapped in JSON."""
    LOOSE = 2
    """One number with no name, as in `process [4711]`, or several straight after a word: `x[0, 1]`."""


class Bracketed(NamedTuple):
    name: str
    items: list[str]
    """Rows follow one another. They end with the first that is no number, if there is one."""
    numbers: list[int]
    """Empty unless every item is a whole number."""
    has_pairs: bool
    is_closed: bool
    in_record: bool
    """Whether it is directly inside an outermost pair of braces."""
    doubt: Doubt

    @property
    def stray(self) -> str:
        """Its first item that is no whole number."""
        return next((item for item in self.items if whole_number(item) is None), "")


def whole_number(item: str) -> int | None:
    """
    >>> [whole_number(item) for item in ("101", "101n", "1.0100e+02", "0.5", "x")]
    [101, 101, 101, None, None]
    """
    if not (match := _NUMBER.fullmatch(item)):
        return None
    value = int(item) if item.isdigit() else Decimal(match[1])
    return int(value) if value == int(value) else None


def bracketed(text: str) -> Iterator[Bracketed]:
    """The outermost lists that start with a number or are empty, but no index and no log line's prefix.

    >>> [(one.name, one.items) for one in bracketed("[4711] x[0] out=tensor([[7], [8]]) p: [0.5]")]
    [('out', ['7', '8']), ('p', ['0.5'])]
    """
    prose = [edge for found in _PROSE.finditer(text) for edge in found.span()]
    done = run_end = 0
    for start, close, depth in _openings(text, prose):
        if start < done:
            continue
        if start >= run_end and (run := _RUN.match(text, start)):  # lists in one run of numbers share its end
            run_end = run.end()
        done, stray = _extent(text, start, close, run_end)
        body = _LABEL.sub(" ", text[start:done])
        items = ITEM.findall(body)
        if not items and (stray or not close):  # the lists may lie deeper
            continue
        named = _NAME.match(text, max(0, start - _LOOK_BACK), start)
        name = named["name"] if named else ""
        doubt = _doubt(text, start, done, len(items), is_named=bool(name))
        if doubt is None or (stray and not name and len(items) == 1):  # such as `[5 rows]`
            continue
        done = close or done
        items += [stray] if stray else []
        numbers = [number for number in map(whole_number, items) if number is not None]
        yield Bracketed(
            name,
            items,
            numbers if len(numbers) == len(items) else [],
            has_pairs={len(ITEM.findall(row)) for row in _ROW.findall(body)} == {2},
            is_closed=bool(close),
            in_record=depth == 1,
            doubt=max(doubt, Doubt.QUOTED if bisect(prose, start) % 2 else Doubt.NONE),
        )


def _openings(text: str, prose: list[int]) -> list[list[int]]:
    """For each opening bracket: its place, the end of its closing one or 0, and how many braces it is in."""
    openings, unclosed, depth = [], [], 0
    for mark in _MARK.finditer(text):
        if mark[0] == "[":
            openings.append([mark.start(), 0, depth])
            unclosed.append(openings[-1])
        elif mark[0] == "]":
            if unclosed:
                unclosed.pop()[1] = mark.end()
        elif mark[0].startswith("("):
            openings.append([*mark.span(), depth])
        elif not bisect(prose, mark.start()) % 2:
            depth = depth + 1 if mark[0] == "{" else max(0, depth - 1)
    return openings


def _extent(text: str, start: int, close: int, run_end: int) -> tuple[int, str]:
    """Where a list's numbers end, and what else it holds there."""
    if 0 < close <= run_end or run_end == len(text):
        return close or run_end, ""
    item = ITEM.match(text, run_end, run_end + _LOOK_BACK)
    stray = item[0] if item else text[run_end]
    if close or GAP.search(stray):
        return run_end, stray
    # It was cut short, and the next line of a log may well start with a number.
    line_end = text.rfind("\n", start, run_end)
    return line_end if line_end > 0 else run_end, ""


def _doubt(text: str, start: int, end: int, count: int, *, is_named: bool) -> Doubt | None:
    """None for an index, `x[0]`, and for a log line's prefix, `[4711] started`."""
    before = text[start - 1 : start]
    follows_word = before.isalnum() or before == "_"
    if count != 1:
        return Doubt.LOOSE if follows_word else Doubt.NONE
    if follows_word or before in ("]", ")"):
        return None
    if is_named or (_LINE_END.match(text, end) and _LINE_START.match(text, 0, start)):
        return Doubt.NONE
    return None if _AFTER_PREFIX.match(text, end) else Doubt.LOOSE
