"""The HTML in a text, taken down to its words. A prompt's own tags, such as `<task>`, are no HTML."""

import re

from tokviz.errors import LimitError
from tokviz.shorten.prompt import Prompt
from tokviz.unicode.edits import replaced

_VOID = "area|base|br|col|embed|hr|img|input|link|meta|wbr"
_BLOCKS = "blockquote|div|dl|h[1-6]|html|li|ol|p|pre|table|tbody|thead|tr|ul"
_INLINE = "a|b|del|em|font|i|s|script|small|span|strong|style|sub|sup|svg|td|th|u"
# Prompts use these too, so they are HTML only with attributes, or inside other HTML.
_EITHER = "article|aside|body|button|code|figure|footer|form|head|header|label|main|nav|section"
_TAG = re.compile(
    rf"<(?:!doctype[^<>]*+|(?P<closes>/)?(?P<name>(?P<void>{_VOID})|(?P<block>{_BLOCKS})|{_INLINE}|(?P<either>{_EITHER}))"
    r"(?P<attributes>\s[^<>=]*+=[^<>]*+)?\s*+/?)>",
    re.IGNORECASE,
)
# Without these, 10<sup>3</sup> would read 103, and a price that is struck out would still stand.
_MEANINGFUL = re.compile(r"<(sup|sub|/?del|/?s)(?:\s[^<>]*+)?>", re.IGNORECASE)
_SIGNS = {"sup": "^", "sub": "_"}
_EDGE = "\ue000"


def without_html(prompt: Prompt) -> str:
    r"""
    >>> without_html(Prompt('<task>Sum up:</task>\n<p class="x">10<sup>3</sup>\n  <b>cups</b></p> Be brief.'))
    '<task>Sum up:</task>\n10^3 cups Be brief.'
    """
    text = prompt.text
    try:
        return replaced(text, [(start, end, _words(text, start, end)) for start, end in _elements(prompt)])
    except LimitError:
        return text


def _words(text: str, start: int, end: int) -> str:
    """Where a word touches the element, any space or line end that the element makes between them stays."""
    from tokviz.files.html_text import html_text

    before, after = (
        _EDGE * bool(beside.strip()) for beside in (text[start - 1 : start], text[end : end + 1])
    )
    html = _MEANINGFUL.sub(lambda tag: _SIGNS.get(tag[1].lower(), "~~"), text[start:end])
    return html_text("", before + html + after).removeprefix(before).removesuffix(after)


def _elements(prompt: Prompt) -> list[list[int]]:
    """The outermost ones, and neighbouring blocks as one. One that is never closed runs to the last tag."""
    text, spans, outer, depth = prompt.text, list[list[int]](), "", 0
    tags = list(_TAG.finditer(text))
    if not any(tag["closes"] or tag["void"] for tag in tags):  # `a <b> c` alone is hardly HTML
        return spans
    spared = prompt.code_except(["html"]) | prompt.in_json
    for tag in tags:
        name = (tag["name"] or "").lower()
        if spared[tag.start()] or (
            not depth and (tag["closes"] or (tag["either"] and not tag["attributes"]))
        ):
            continue
        if not depth:
            outer = name
            if not (spans and tag["block"] and not text[spans[-1][1] : tag.start()].strip()):
                spans.append([tag.start(), 0])
        spans[-1][1] = tag.end()
        if name and name == outer and not tag["void"]:
            depth += -1 if tag["closes"] else 1
    return spans
