"""A piece as a chip, spelled alike on every page: `·` for a space, `⟨ZWJ⟩` for a joiner, `\\xf0` for a byte.

`chip` is for the app's own components, where `assets/web/view/chip.js` draws it. `chip_html` is for the rest.
"""

import html
import re
from collections.abc import Sequence
from typing import Any

import regex

from tokviz.text import readable
from tokviz.vocabulary.search import visible

Chip = dict[str, Any]

_STRAY_BYTES = re.compile("([\udc80-\udcff]+)")
_LEADING_MARK = regex.compile(r"\A(?=\p{M})")
_RIGHT_TO_LEFT = regex.compile(r"\P{Bidi_Class=L}*?[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


def is_right_to_left(text: str) -> bool:
    """By its first letter, as browsers decide."""
    return bool(_RIGHT_TO_LEFT.match(text))


def chip(shown: str | bytes, look: str = "", note: str = "") -> Chip:
    return {"label": label(shown), "look": look, "note": note}


def label(shown: str | bytes) -> list[str]:
    r"""Text and hex by turns: the odd places hold bytes that are only part of a character.

    >>> label(b" \xf0\x9f")
    [' ', '\\xf0\\x9f', '']
    """
    text = shown if isinstance(shown, str) else shown.decode("utf-8", "surrogateescape")
    return [
        readable(part.encode("utf-8", "surrogateescape")) if at % 2 else part
        for at, part in enumerate(_STRAY_BYTES.split(text))
    ]


def chip_html(text: str) -> str:
    """
    >>> chip_html(" <b>")
    '<bdi class="tv-entry">·&lt;b&gt;</bdi>'
    """
    # A mark with no letter before it would settle on its neighbour.
    return f'<bdi class="tv-entry">{html.escape(_LEADING_MARK.sub("◌", visible(text)))}</bdi>'


def pieces_html(pieces: Sequence[str]) -> str:
    """One word in its parts, which run the way that it does."""
    direction = "rtl" if is_right_to_left("".join(pieces)) else "ltr"
    return f'<span class="tv-cut" dir="{direction}">{"".join(map(chip_html, pieces))}</span>'
