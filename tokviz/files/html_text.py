"""The text of HTML, laid out much as a browser copies it: `lxml` parses, and this places the line ends.

Style sheets are not applied, so what only a class hides is still there.
"""

import re
from collections.abc import Mapping

from lxml import etree

from tokviz.errors import LimitError

MAX_NESTING = 2_000

_PARAGRAPHS = "blockquote dl figure h1 h2 h3 h4 h5 h6 p pre table title"
_LINES = (
    "address article aside caption center dd details dialog div dt fieldset figcaption footer form header "
    "hgroup hr legend li main menu nav ol option section summary textarea tr ul"
)
_BREAKS = dict.fromkeys(_PARAGRAPHS.split(), 2) | dict.fromkeys(_LINES.split(), 1)
_UNSEEN = frozenset(
    ("audio", "canvas", "datalist", "iframe", "noscript", "rp", "script", "style", "svg", "template", "video")
)
_CELLS = ("td", "th")
_PREFORMATTED = ("pre", "textarea")
_NO_DISPLAY = re.compile(r"(^|[;\s])display\s*:\s*none", re.IGNORECASE)
_KEEPS_SPACES = re.compile(r"white-space\s*:\s*(pre(?!-line)|break-spaces)", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\n\f\r]+")


def html_text(name: str, html: str, *, keep_spaces: bool = False) -> str:
    r"""A blank line parts paragraphs, a line end parts list items and rows, and a tab parts cells.

    >>> html_text("a.html", "<h1>Green  <i>te</i>a</h1><script>go()</script><table><td>Cup<td><p>3 &euro;")
    'Green tea\n\nCup\t3 €'
    """
    layout = _Layout(name, keep_spaces)
    # Without `huge_tree`, the library stops at a picture of 10 MB that is written into the page.
    parser = etree.HTMLParser(target=layout, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    parser.feed(html.encode(errors="replace") or b" ")
    return str(parser.close())


class _Layout:
    """A target for the parser's events. White space is held back until some text follows it."""

    def __init__(self, name: str, keep_spaces: bool) -> None:
        self._name = name
        self._parts: list[str] = []
        self._open = [(False, keep_spaces)]
        """For each open element, whether it is hidden and whether it keeps its spaces."""
        self._breaks = 0
        self._gap = ""
        """A space, or the tabs between cells."""
        self._starts_cell = self._starts_row = self._starts_pre = False
        self._breaks_before_cell = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > MAX_NESTING:
            raise LimitError(
                f"{self._name} nests its elements over the limit of {MAX_NESTING:,} deep. Save it as text."
            )
        (hidden, keeps), style = self._open[-1], attributes.get("style", "")
        hidden = hidden or tag in _UNSEEN or "hidden" in attributes or bool(_NO_DISPLAY.search(style))
        self._open.append((hidden, keeps or tag in _PREFORMATTED or bool(_KEEPS_SPACES.search(style))))
        self._starts_pre = tag in _PREFORMATTED
        if hidden:
            return
        if tag == "br":
            self._breaks, self._gap = self._breaks + 1, ""
        elif tag in _CELLS:
            self._gap = "" if self._starts_row else self._gap.strip(" ") + "\t"
            self._starts_cell, self._starts_row, self._breaks_before_cell = True, False, self._breaks
        else:
            if tag in ("table", "tr"):
                self._starts_row, self._starts_cell = True, False
            self._part(tag)

    def end(self, tag: str) -> None:
        hidden, _ = self._open.pop()
        if tag in _CELLS and not hidden:  # its last paragraph does not end the row
            self._breaks = self._breaks_before_cell if self._starts_cell else 0
            self._starts_cell = False
        elif not hidden:
            self._part(tag)

    def _part(self, tag: str) -> None:
        if tag in _BREAKS and not self._starts_cell:
            self._breaks, self._gap = max(self._breaks, _BREAKS[tag]), ""

    def data(self, text: str) -> None:
        hidden, keeps = self._open[-1]
        if hidden:
            return
        if keeps:
            text, self._starts_pre = text.removeprefix("\n" * self._starts_pre), False
            self._write(words := text.rstrip("\n"))
            self._breaks += len(text) - len(words)
            return
        text = _SPACES.sub(" ", text)
        if text.startswith(" ") and not self._breaks:
            self._gap = self._gap or " "
        self._write(words := text.strip(" "))
        if words and text.endswith(" "):
            self._gap = " "

    def _write(self, text: str) -> None:
        if text:
            self._parts += ["\n" * self._breaks, self._gap, text] if self._parts else [text]
            self._breaks, self._gap, self._starts_cell = 0, "", False

    def close(self) -> str:
        return "".join(self._parts)
