"""What the page follows: a bounded part of the text, and one place in it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.pipeline.words import (
    MAX_EXCERPT,
    Excerpt,
    context,
    excerpt,
    most_instructive,
    token_starts,
    words,
)
from tokviz.text import Ints
from tokviz.ui.common import components, page, settings, widgets
from tokviz.ui.common.session import remembered
from tokviz.ui.common.settings import FOCUS, FOCUS_TOKENIZER, SPECIAL, Derived

Row = dict[str, Any]

_LAST: settings.Setting[tuple[int, str] | None] = settings.kept("pipeline-last-focus", None)


class Focus(NamedTuple):
    tokenizer: Tokenizer
    part: Excerpt
    at: int
    """A place in `part`."""

    def place(self, start: int, end: int) -> int:
        """The place in the whole text that stands for a span of `part`."""
        return self.part.start + (start + end) // 2


Tab = Callable[[Sequence[Focus]], None]


def find(text: str, chosen: Sequence[Tokenizer]) -> list[Focus]:
    """Where the user has pointed; until they do, at the word that shows most.

    The parts differ, by a few characters, only inside a run where the tokenizers share no boundary.
    """
    at = min(FOCUS.get(), len(text) - 1)
    starts = _token_starts(text, at, chosen)
    parts = [excerpt(text, at, starts=[own, *starts]) for own in starts]
    if at < 0:
        found = words(chosen[0], parts[0].text, special=SPECIAL.get())
        # Not the word's first character: that may be a space, which is in no word for another tokenizer.
        word = most_instructive(found, parts[0].text) if found else None
        at = (word.start + word.end) // 2 if word else 0
    return [Focus(one, part, at - part.start) for one, part in zip(chosen, parts, strict=True)]


def _token_starts(text: str, at: int, chosen: Sequence[Tokenizer]) -> list[Ints]:
    """They are remembered, since a run can be as long as the text."""
    span, special = context(text, at) if len(text) > MAX_EXCERPT else range(0), SPECIAL.get()
    return remembered(
        "pipeline-token-starts",
        (text, span, special, chosen),
        lambda: [token_starts(one, text, span, special=special) for one in chosen],
    )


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

    def tab(followed: Sequence[Focus]) -> None:
        if followed[0].part.text:
            draw(followed)
        else:
            page.answer("Type or paste a text to follow it through a tokenizer.")

    return tab


def strips(rows: Sequence[Row], *, key: str, heads: Sequence[str] = ()) -> None:
    """Rows of chips. Choosing one that has a place, `at`, moves the focus there."""
    rows = [row | {"name": page.by_model(row["name"])} if "name" in row else row for row in rows]
    components.mount(
        "pipeline/strips",
        {"rows": rows, "heads": heads},
        key=f"strips-{key}",
        on_message=lambda message: FOCUS.set(int(message["at"])),
    )
