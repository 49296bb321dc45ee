"""The text under inspection: its analysis, the ways in and out, and what can be undone."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.exports import to_json
from tokviz.files import Upload
from tokviz.limits import check_text
from tokviz.text import unchanged_ends, well_formed
from tokviz.ui.common import components, page, settings, uploads, widgets
from tokviz.ui.common.settings import FOCUS_TOKENIZER, OTHER
from tokviz.ui.common.text_box import draft
from tokviz.unicode.cleaning import USUAL_FIXES, kinds_named
from tokviz.unicode.edits import carried_over
from tokviz.unicode.escapes import as_json, as_python
from tokviz.unicode.gallery import gallery
from tokviz.unicode.inspection import Inspection

AS_PASTED = "as pasted"

TEXT = settings.WithExample(**vars(settings.TEXT), example=next(iter(gallery().values())).text)
TAB = settings.choice(
    "unicode_tab",
    ("x-ray", "findings", "characters", "normalization", "two-strings"),
    former={"clean-up": "x-ray"},
)
READING = settings.text("reading", scope=settings.Scope.ADDRESS)
"""The label of the way to decode the text, if the user has chosen one."""
FIXES = settings.Setting(
    "fix",
    kinds_named(USUAL_FIXES),
    lambda names: kinds_named([name for name in names if name]),
    lambda kinds: [kind.value for kind in kinds] or [""],
)

_MOST_UNDONE = 5
_MAY_ESCAPE = re.compile(r"[\\%&]|U\+")


class Replacement(NamedTuple):
    action: str
    before: str
    reading: str
    other: str
    """The second text, which an example replaces."""


@dataclass
class Inspected:
    """It describes one text, and is dropped when the user types. Only its bad bytes are kept."""

    inspection: Inspection
    steps: list[Replacement] = field(default_factory=list)
    """The replacements that led to this text."""
    start: int = 0
    """Where the strip begins."""
    chosen: tuple[int, int] | None = None


_INSPECTED: settings.Setting[Inspected | None] = settings.kept("unicode-inspected", None)
# Apart, since a reload shows the example for a moment, until the browser brings the user's text back.
_EXAMPLE: settings.Setting[Inspected | None] = settings.kept("unicode-example", None)


def inspected() -> Inspected:
    text, slot = TEXT.get(), _EXAMPLE if TEXT.shows_example else _INSPECTED
    known = slot.get()
    if known is None or known.inspection.text != text:
        source = carried_over(known.inspection.source, text, draft(TEXT).caret) if known else text
        # The reading outlasts typing, or a text that has been decoded would be decoded again.
        if known and _adds_escapes(known.inspection.text, text):
            READING.set("")
        slot.set(known := Inspected(Inspection(source)))
    return known


def _adds_escapes(before: str, after: str) -> bool:
    head, tail = unchanged_ends(before, after)
    return bool(_MAY_ESCAPE.search(after, head, len(after) - tail))


def current_inspection(tokenizers: Mapping[str, Tokenizer] | None = None) -> Inspection:
    """The analysis of the shared text: with these tokenizers, or else with those that it had."""
    current = inspected()
    if tokenizers is not None and list(tokenizers.items()) != list(current.inspection.tokenizers.items()):
        current.inspection = Inspection(current.inspection.source, tokenizers)
    return current.inspection


def explained(found: Inspection) -> str | None:
    """The tokenizer that sentences and costs are about."""
    name = FOCUS_TOKENIZER.get()
    return name if name in found.tokenizers else next(iter(found.tokenizers), None)


def reading(pasted: Inspection) -> str:
    chosen, (texts, likeliest, _) = READING.get(), pasted.decodings
    return chosen if chosen in (*texts, AS_PASTED) else likeliest or AS_PASTED


def decoded(pasted: Inspection) -> Inspection:
    return pasted.decoded(reading(pasted))


def rivals(pasted: Inspection) -> list[str]:
    """The other ways to read a text that can be read in several, unless it is to stay as it is."""
    _, likeliest, doubts = pasted.decodings
    if not doubts or READING.get() == AS_PASTED:
        return []
    return [label for label in (likeliest, *doubts) if label and label != reading(pasted)]


def replace_text(source: str, action: str, *, is_decoded: bool = False) -> None:
    """Replace the shared text in a way that can be undone. Its bad bytes are known only to this page."""
    check_text(source)
    current = inspected()
    step = Replacement(action, current.inspection.source, READING.get(), OTHER.get())
    _put(source, [*current.steps, step][-_MOST_UNDONE:], AS_PASTED if is_decoded else "")


def _undo() -> None:
    if steps := inspected().steps:
        _put(steps[-1].before, steps[:-1], steps[-1].reading)
        if not _has_own_second_text():
            OTHER.set(steps[-1].other)


def look_at(start: int, end: int) -> None:
    """Show a span in the strip of bytes and tokens."""
    current = inspected()
    current.chosen, current.start = (start, end), 0 if start < 200 else start - 8
    TAB.set(TAB.default)


def _put(source: str, steps: list[Replacement], reading: str) -> None:
    _INSPECTED.set(Inspected(Inspection(source, inspected().inspection.tokenizers), steps))
    TEXT.set(well_formed(source)[0])
    READING.set(reading)


def gallery_menu() -> None:
    widgets.menu("Examples", gallery(), _show_example, icon=":material/lightbulb:")


def _show_example(title: str) -> None:
    exhibit = gallery()[title]
    replace_text(exhibit.text, "example")
    TAB.set(exhibit.tab.lower().replace(" ", "-"))
    if exhibit.other or not _has_own_second_text():
        OTHER.set(exhibit.other)


def _has_own_second_text() -> bool:
    return OTHER.get() not in {exhibit.other for exhibit in gallery().values()}


def file_popover() -> None:
    uploads.open_popover("Any file, even one that is not UTF-8", _open)


def _open(file: Upload) -> None:
    replace_text(file.data.decode("utf-8", "surrogateescape"), "opening")


@st.fragment
def export_popover() -> None:
    popover = st.popover("Export", icon=":material/download:", key="export", on_change="rerun")
    if popover.open:  # only then is the text read, so that it is the text as last typed
        inspection = current_inspection()
        with popover:
            components.copy_button("Copy as Python escapes", as_python(inspection.source), key="copy-python")
            components.copy_button("Copy as JSON escapes", as_json(inspection.source), key="copy-json")
            page.download("The analysis as JSON", "tokviz-unicode.json", lambda: to_json(inspection.record()))


def example_notice(inspection: Inspection) -> None:
    for exhibit in gallery().values():
        if exhibit.text == inspection.text and exhibit.notice:
            page.notice(exhibit.notice)


def undo_button() -> None:
    if steps := inspected().steps:
        st.button(f"Undo {steps[-1].action}", key="undo", on_click=_undo, icon=":material/undo:")
