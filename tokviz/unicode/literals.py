"""What a backslash stands in: a string literal, or what was never escaped, such as a Windows path."""

import ast
import json
import re
from contextlib import suppress
from typing import NamedTuple

from tokviz.text import Mask, spans_mask
from tokviz.unicode.edits import replaced

Span = tuple[int, int]

# A log may cut a literal off at the end of its line.
_LITERAL = re.compile(
    r"""(?<![\w\\])(?P<prefix>[bB][rR]|[rR][bB]|[bBrRuU])?(?P<quote>["'])"""
    r"""(?P<body>(?:(?!(?P=quote))[^\\\n]|\\.)*+)(?:(?P<end>(?P=quote))|$)""",
    re.MULTILINE,
)
# Python warns of any other escape, and would quote the text in doing so.
_PYTHON_BODY = re.compile(r"""(?:[^\\]|\\(?:[\\'"abfnrtvxuU]|[0-3]|[4-7](?![0-7]{2})))*+""")

# `\nThen` and `\n\n` are no folders. A name may hold spaces, but a file's name ends at its suffix.
_FOLDER = r"""\\(?!\\|(?:r\\n|[nt])(?:[A-Z\s"'*#-]|\\[nrt](?![a-z])|$))"""
_WORD = r"""[^\\/:*?"<>|=,;\s]"""
_NO_SUFFIX = r"(?<!\.\w{2})(?<!\.\w{3})(?<!\.\w{4})"
_NAME = rf"{_WORD}*+(?:{_NO_SUFFIX}(?: {_WORD}++){{1,5}}(?={_FOLDER}(?!x[a-f][0-9a-f])))?"
_PATH = re.compile(
    r"(?<![\w\\])(?:[C-Fc]:|[A-Za-z]:(?=\\[^nt]|\\\w+[\\.]\w)|(?<![^\s\"'=(])\.\.?|~|%\w+%|HK[A-Z_]+"
    rf"|\$env:\w+|\\\\(?![ux][0-9a-f]{{2}}|[nrt]\b)\w[\w.$-]++)(?:{_FOLDER}{_NAME})++"
)
_WORD_WITH_BACKSLASH = re.compile(r"""(?<![^\s"'])[^\s"'\\]*+(?:\\.[^\s"'\\]*+)++""")
# What no program writes as an escape: the `\s` of a pattern, `\pi`, `src\main`.
_NO_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*+\\(?![abfnrtv]|e\[|[ux][0-9a-fA-F{]|U0)[A-Za-z]")
# Outside quotes, `CORP\bob`, `bin\release` and `src\test.py` are likelier than the controls that they spell.
_NAME_AFTER_BACKSLASH = re.compile(
    r"(?<!\\)\\(?:[abfrv][a-z]|(?:19|20)\d\d\\)"
    r"|\A\W?[\w-]+(?:\\t|\\[a-z][\w-]+\\[a-z])[\w\\-]+\.[a-z]\w{0,4}[\W\d]*\Z"
)
_MAY_BE_NAME = re.compile(r"[^\\]*+(?:\\[nt][a-z][^\\]*+)++")


class Surroundings(NamedTuple):
    """What each place in a text stands in."""

    quotes: Mask
    bytes_literal: Mask
    r"""Where `\xe9` can only be a byte."""
    never_escaped: Mask
    r"""Where `\n` is most likely just a backslash and a letter."""


def surroundings(text: str) -> Surroundings:
    r"""
    >>> text = r"C:\new\temp: a\nB, \theta\pi"
    >>> from tokviz.text import runs
    >>> [text[start:end] for start, end in runs(surroundings(text).never_escaped)]
    ['C:\\new\\temp', '\\theta\\pi']
    """
    literals = [found for found in _LITERAL.finditer(text) if found["end"] or found["prefix"]]

    def with_prefix(letter: str) -> Mask:
        spans = [found.span() for found in literals if letter in (found["prefix"] or "").lower()]
        return spans_mask(spans, len(text))

    in_quotes = spans_mask([found.span() for found in literals], len(text))
    names = spans_mask(_paths_and_names(text, in_quotes), len(text))
    return Surroundings(in_quotes, with_prefix("b"), names | with_prefix("r"))


def _paths_and_names(text: str, in_quotes: Mask) -> list[Span]:
    found = [path.span() for path in _PATH.finditer(text)]
    rest = replaced(text, ((start, end, " " * (end - start)) for start, end in found))
    for line in re.finditer(r".+", rest):
        words = list(_WORD_WITH_BACKSLASH.finditer(rest, *line.span()))
        bare = [word for word in words if not in_quotes[word.start()]]
        sure = [word for word in words if _NO_ESCAPE.search(word[0])]
        sure += [word for word in bare if _NAME_AFTER_BACKSLASH.search(word[0])]
        # Whatever wrote that line does not double its backslashes, so `\times` and `out\temp` are likely too.
        likely = [word for word in bare if sure and _MAY_BE_NAME.fullmatch(word[0])]
        found += [word.span() for word in (*sure, *likely)]
    return found


def quotes(text: str) -> tuple[str, str] | None:
    """If the text is one string literal: all that stands before its body, and all that stands after.

    >>> quotes("b'a'\\n"), quotes("'a' 'b'")
    (("b'", "'\\n"), None)
    """
    found = _LITERAL.fullmatch(text, len(text) - len(text.lstrip()), len(text.rstrip()))
    return (text[: found.start("body")], text[found.end("body") :]) if found and found["end"] else None


def values(literal: str) -> dict[str, str]:
    """What one string literal stands for, by each language in which it is valid."""
    found, literal = {}, literal.strip()
    with suppress(ValueError):
        found["JSON"] = json.loads(literal)
    with suppress(ValueError, SyntaxError):
        if _PYTHON_BODY.fullmatch(literal) and isinstance(value := ast.literal_eval(literal), str):
            found["Python"] = value
    return found


def is_json_record(text: str) -> bool:
    try:
        return isinstance(json.loads(text), (dict, list))
    except (ValueError, RecursionError):
        return False
