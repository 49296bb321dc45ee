"""What the page follows: a bounded part of the text, and one place in it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.pipeline.words import Excerpt, excerpt, most_instructive, words
from tokviz.ui.common import components, page, settings, widgets
from tokviz.ui.common.settings import FOCUS, FOCUS_TOKENIZER, SPECIAL, Derived

Row = dict[str, Any]

_LAST: settings.Setting[tuple[int, str] | None] = settings.kept("pipeline-last-focus", None)


class Focus(NamedTuple):
    part: Excerpt
    at: int
    """A place in `part`."""


Tab = Callable[[Sequence[Tokenizer], Focus], None]


def find(text: str, tokenizer: Tokenizer) -> Focus:
    """Where the user has pointed; until they do, at the word that shows most."""
    at = min(FOCUS.get(), len(text) - 1)
    part = excerpt(text, at)
    if at >= 0:
        return Focus(part, at - part.start)
    found = words(tokenizer, part.text, special=SPECIAL.get())
    # Not the word's first character: that may be a space, which is in no word for another tokenizer.
    word = most_instructive(found, part.text) if found else None
    return Focus(part, (word.start + word.end) // 2 if word else 0)


def place_in_long_text(focus: Focus) -> None:
    """Say that only a part is followed, and let the user move it."""
    part = focus.part
    if part.is_whole:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        page.caption(
            f"Following characters {part.start + 1:,} to {part.end:,} of {part.whole_length:,}, "
            "as a text of their own."
        )
        place = Derived("pipeline-place", lambda: part.start + focus.at + 1, lambda at: FOCUS.set(at - 1))
        widgets.slider("Place in the text", place, 1, part.whole_length, place.get())


def was_moved() -> bool:
    """Whether it points elsewhere than when this page last ran."""
    before, now = _LAST.get(), (FOCUS.get(), FOCUS_TOKENIZER.get())
    _LAST.set(now)
    return before not in (None, now)


def with_text(draw: Tab) -> Tab:
    """A tab that has nothing to show of an empty text."""

    def tab(chosen: Sequence[Tokenizer], focus: Focus) -> None:
        if focus.part.text:
            draw(chosen, focus)
        else:
            page.answer("Type or paste a text to follow it through a tokenizer.")

    return tab


def strips(rows: Sequence[Row], *, key: str, part: Excerpt | None = None, heads: Sequence[str] = ()) -> None:
    """Rows of chips. Given the `part` that they come from, choosing a chip moves the focus to it."""

    def move(message: dict[str, int]) -> None:
        if part:
            FOCUS.set(part.start + int(message["at"]))

    components.mount("pipeline/strips", {"rows": rows, "heads": heads}, key=f"strips-{key}", on_message=move)
