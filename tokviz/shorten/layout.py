"""Rewrites of how a text is laid out: its blank space, tables, line breaks and HTML."""

import re
from itertools import pairwise

import regex

from tokviz.errors import LimitError
from tokviz.shorten.prompt import JSON_STRING, Prompt
from tokviz.text import spans_mask
from tokviz.unicode.edits import replaced
from tokviz.unicode.forms import normalize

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

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_PARAGRAPH = re.compile(r"(?:[^\S\n]*+\S[^\n]*+\n?)++|\s++")
_STARTS_ANEW = re.compile(r"[ \t]{2}|\t|[-*+•·–—>#|]|\(?(?:\d+|[a-z])[.)]\s|\w+:\s")
_IN_CODE = re.compile(r"[{}=<>|\t(_,](?:(?<!\W[(_]|.,)|(?<=,)[A-Za-z])")
_STARTS_CODE = re.compile(r"(?:import|def|class|from \S+ import) \S+(?:$|[(:,]| as )|\d{2,4}[-:/]\d\d|#|  ")
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}:][\p{Pf}\p{Pe}\"']*\Z")
_BROKEN_WORD = regex.compile(r"(?r)([\p{L}\p{M}-]*[\p{L}\p{M}])([-\u2010\xad])\Z")
_WORD = regex.compile(r"[\p{L}\p{M}-]*")
_COMPOUND = regex.compile(r"-(?<=(\p{L}+)-)(\p{L}+)")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}\u3000-\u303f\uff01-\uff60ー]")
_SHORTEST_WRAPPED = 20

_VOID = "area|base|br|col|embed|hr|img|input|link|meta|wbr"
_PAIRED = (
    "a|article|aside|b|blockquote|body|button|center|code|dd|div|dl|dt|em|figure|font|footer|form|h[1-6]|head|"
    "header|html|i|label|li|main|nav|ol|p|pre|section|small|span|strong|sub|sup|svg|table|tbody|td|th|thead|"
    "tr|u|ul"
)
# Only HTML's own tags, so that a prompt's <instructions> are left alone.
_TAG = re.compile(
    rf"<(?:(?:{_VOID}|!doctype)|(?P<closes>/)?(?P<name>{_PAIRED}|script|style))(?:\s[^<>]*+)?/?>",
    re.IGNORECASE,
)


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


def joined_lines(prompt: Prompt) -> str:
    r"""Text as it is copied from a PDF, made into paragraphs again.

    >>> joined_lines(Prompt("The ﬁrst of these inter-\nnational rules was made\nin Geneva.\n- a list"))
    'The first of these international rules was made in Geneva.\n- a list'
    """
    text = prompt.text
    edits = [(*found.span(), normalize("NFKC", found[0])) for found in _LIGATURE.finditer(text)]
    compounds = {f"{left}-{right}".lower() for left, right in _COMPOUND.findall(text)}
    for paragraph in _PARAGRAPH.finditer(text):
        if "\n" in paragraph[0].strip() and not prompt.verbatim[slice(*paragraph.span())].all():
            edits += _joins(paragraph, compounds)
    return replaced(text, (edit for edit in sorted(edits) if not prompt.verbatim[edit[0]]))


def _joins(paragraph: re.Match[str], compounds: set[str]) -> list[tuple[int, int, str]]:
    """A break before a capital is joined only if its line is full, and others in the paragraph are surer."""
    lines, start = paragraph[0].removesuffix("\n").split("\n"), paragraph.start()
    is_code = [bool(_STARTS_CODE.match(line) or _IN_CODE.search(line)) for line in lines]
    full, joins, is_wrapped = 0.8 * max(map(len, lines)), [], False
    for (whole, following), in_code in zip(pairwise(lines), pairwise(is_code), strict=True):
        line, rest = whole.rstrip(), following.lstrip()
        end, start = start + len(line), start + len(whole) + 1
        if any(in_code) or _STARTS_ANEW.match(following):
            continue
        resumes = start + len(following) - len(rest)
        if broken := line[-1] in "-\u2010\xad" and _BROKEN_WORD.search(line):
            word = f"{broken[1]}-{_WORD.findall(rest[:40])[0]}"
            is_real = word.count("-") > 1 or not rest[0].islower() or word.lower() in compounds
            joins.append((end - (broken[2] == "\xad" or not is_real), resumes, ""))
            is_wrapped = True
            continue
        unspaced = not rest[0].isascii() and bool(_UNSPACED.match(line[-1]) and _UNSPACED.match(rest))
        if len(line) < _SHORTEST_WRAPPED // (1 + unspaced) or not (unspaced or " " in line):
            continue
        goes_on = rest[0].isalpha() and not rest[0].isupper()
        goes_on = goes_on and (line[-1].isalpha() or not _SENTENCE_END.search(line[-4:]))
        if len(line) >= full or (goes_on and rest[0].islower()):
            joins.append((end, resumes, "" if unspaced else " "))
            is_wrapped |= goes_on
    return joins if is_wrapped else []


def without_html(prompt: Prompt) -> str:
    r"""
    >>> without_html(Prompt('<task>Sum up:</task>\n<p class="x">Green\n  <b>tea</b></p>\nBe brief.'))
    '<task>Sum up:</task>\nGreen tea\nBe brief.'
    """
    if not (spans := _html_lines(prompt)):
        return prompt.text
    from tokviz.files.html_text import html_text

    try:
        return replaced(
            prompt.text, [(start, end, html_text("", prompt.text[start:end])) for start, end in spans]
        )
    except LimitError:
        return prompt.text


def _html_lines(prompt: Prompt) -> list[list[int]]:
    """The whole lines that each outermost element takes up. One that is never closed runs to the last tag."""
    text, spans, outer, depth = prompt.text, list[list[int]](), "", 0
    tags = list(_TAG.finditer(text))
    if not any(tag["closes"] or not tag["name"] for tag in tags):  # `a <b> c` alone is hardly HTML
        return spans
    spared = prompt.mask(lambda language: language != "html")
    for tag in (tag for tag in tags if not spared[tag.start()]):
        if not depth and (not spans or tag.start() > spans[-1][1]):
            spans.append([text.rfind("\n", 0, tag.start()) + 1, 0])
        if tag.end() > spans[-1][1]:
            spans[-1][1] = end if (end := text.find("\n", tag.end())) >= 0 else len(text)
        name = (tag["name"] or "").lower()
        outer = outer if depth else name
        if name and name == outer:
            depth = max(depth + (-1 if tag["closes"] else 1), 0)
    return spans
