"""Rewrites of blank space: between words and lines, and in Markdown's tables."""

import re

from tokviz.shorten.prompt import JSON_STRING, Prompt
from tokviz.text import spans_mask
from tokviz.unicode.edits import replaced

_QUOTES = ('"""(?s:.*?)"""', "'''(?s:.*?)'''", JSON_STRING, r"'(?<!\w')[^'\n]*+'(?!\w)", "`[^`\n]*+`")
_QUOTED = re.compile("|".join(_QUOTES))
# Each starts with a fixed character, which makes the search quick.
_RUN_OF_SPACES = re.compile(r"  (?<=\S  ) *+(?=\S)")
_LINE_ENDS = re.compile(r"\n(?:(?<=[ \t\r]\n)|(?=[ \t]*+\r?\n))(?:[ \t]*+\r?\n)*+")

_NO_OTHER_BLOCK = r"(?! {4}| *+(?:\t|[<>]|```|~~~|(?:[-*+]|#+|\d+[.)])[ \t]))"
_ROW = rf"{_NO_OTHER_BLOCK}[^\n|]*+\|[^\n]*+"
_RULE = rf"{_NO_OTHER_BLOCK} *+\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||(?=\r?$)))++[ \t]*+\r?"
_TABLE = re.compile(rf"^(?P<head>{_ROW})\n(?P<rule>{_RULE})$(?P<rows>(?:\n{_ROW})*+)", re.MULTILINE)
_PIPE = re.compile(r"(?<!\\)\|")


def blank_space(prompt: Prompt) -> str:
    r"""Indentation, tabs between cells, quoted text, code blocks and JSON keep theirs.

    >>> blank_space(Prompt('a   b  \n\n\n\n    c = "d   e"'))
    'a b\n\n    c = "d   e"'
    """
    text = prompt.text
    edits = [(*run.span(), " ") for run in _RUN_OF_SPACES.finditer(text)]
    for ends in _LINE_ENDS.finditer(text):
        start = ends.start()
        while start and text[start - 1] in " \t\r":
            start -= 1
        edits.append((start, ends.end(), "\n" * min(ends[0].count("\n"), 2)))
    if not (edits := [edit for edit in edits if text[edit[0] : edit[1]] != edit[2]]):
        return text
    spared = prompt.verbatim | spans_mask([quoted.span() for quoted in _QUOTED.finditer(text)], len(text))
    return replaced(text, (edit for edit in sorted(edits) if not spared[edit[0]]))


def tables(prompt: Prompt) -> str:
    r"""
    >>> tables(Prompt("| a    |   b |\n|------|----:|\n| c  d |   1 |"))
    '| a | b |\n|-|-:|\n| c  d | 1 |'
    """

    def unpadded(table: re.Match[str]) -> str:
        columns = [
            len(_PIPE.split(row.strip().removeprefix("|").removesuffix("|"))) for row in table.group(1, 2)
        ]
        if prompt.verbatim[table.start()] or columns[0] != columns[1] or "|" not in table["rule"]:
            return table[0]
        indent = table["rule"][: -len(table["rule"].lstrip())]
        rule = indent + re.sub("-+", "-", re.sub("[ \t]", "", table["rule"]))
        return "\n".join([_row(table["head"]), rule, *map(_row, table["rows"].split("\n")[1:])])

    return _TABLE.sub(unpadded, prompt.text) if "|" in prompt.text else prompt.text


def _row(row: str) -> str:
    """A cell keeps one space on a side that had any, since a word is cheaper with its space."""
    first, *cells = _PIPE.split(row)
    return "|".join([re.sub(r"(?<=\S)[ \t]++\Z", " ", first), *map(_unpadded, cells)])


def _unpadded(cell: str) -> str:
    if not (content := cell.strip(" \t")):
        return cell[:1]
    return " " * (cell[0] in " \t") + content + " " * (cell[-1] in " \t")
