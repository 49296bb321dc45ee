"""What the page follows: a bounded part of the text, and one place in it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.pipeline.words import Excerpt, excerpt, most_instructive, words
from tokviz.ui.common import components, page
from tokviz.ui.common.workspace import FOCUS, SPECIAL

Row = dict[str, Any]


class Focus(NamedTuple):
    part: Excerpt
    at: int
    """A place in `part`."""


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
    part, key = focus.part, "pipeline-place"
    if part.is_whole:
        return
    st.session_state[key] = part.start + focus.at + 1
    with st.container(horizontal=True, vertical_alignment="center"):
        page.caption(
            f"Following characters {part.start + 1:,} to {part.end:,} of {part.whole_length:,}, "
            "as a text of their own."
        )
        st.slider(
            "Place in the text",
            1,
            part.whole_length,
            key=key,
            on_change=lambda: FOCUS.set(st.session_state[key] - 1),
            label_visibility="collapsed",
        )


def strips(rows: Sequence[Row], *, key: str, part: Excerpt | None = None, heads: Sequence[str] = ()) -> None:
    """Rows of chips. Given the `part` that they come from, choosing a chip moves the focus to it."""

    def move(message: dict[str, int]) -> None:
        if part:
            FOCUS.set(part.start + int(message["at"]))

    components.mount("pipeline/strips", {"rows": rows, "heads": heads}, key=f"strips-{key}", on_message=move)
