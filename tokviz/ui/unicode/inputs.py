"""The text under inspection: its analysis, the ways in and out, and what can be undone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.exports import to_json
from tokviz.files import Upload
from tokviz.limits import check_text
from tokviz.text import counted, well_formed
from tokviz.ui.common import components, page, settings, uploads, widgets
from tokviz.ui.common.settings import FOCUS_TOKENIZER, TEXT
from tokviz.ui.common.text_box import draft
from tokviz.unicode.cleaning import USUAL_FIXES, kinds_named
from tokviz.unicode.edits import carried_over
from tokviz.unicode.escapes import as_json, as_python
from tokviz.unicode.gallery import gallery
from tokviz.unicode.inspection import Inspection, Reading

TAB = settings.choice("unicode_tab", ("x-ray", "findings", "clean-up", "normalization", "two-strings"))
OTHER = settings.text("other")
FIXES = settings.Setting(
    "fix",
    kinds_named(USUAL_FIXES),
    lambda names: kinds_named([name for name in names if name]),
    lambda kinds: [kind.value for kind in kinds] or [""],
)

_MOST_UNDONE = 5


class Replacement(NamedTuple):
    action: str
    before: str


@dataclass
class Inspected:
    """It describes one text, and is dropped when the user types. Only its bad bytes are kept."""

    inspection: Inspection
    steps: list[Replacement] = field(default_factory=list)
    """The replacements that led to this text."""
    start: int = 0
    """Where the X-ray begins."""
    chosen: tuple[int, int] | None = None


_INSPECTED: settings.Setting[Inspected | None] = settings.kept("unicode-inspected", None)


def inspected() -> Inspected:
    known, text = _INSPECTED.get(), TEXT.get()
    if known is None or known.inspection.text != text:
        source = carried_over(known.inspection.source, text, draft(TEXT).caret) if known else text
        _INSPECTED.set(known := Inspected(Inspection(source)))
    return known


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


def replace_text(source: str, action: str) -> None:
    """Replace the shared text in a way that can be undone. Its bad bytes are known only to this page."""
    check_text(source)
    current = inspected()
    _put(source, [*current.steps, Replacement(action, current.inspection.source)][-_MOST_UNDONE:])


def undo() -> None:
    if steps := inspected().steps:
        _put(steps[-1].before, steps[:-1])


def look_at(start: int, end: int) -> None:
    """Show a span in the X-ray."""
    current = inspected()
    current.chosen, current.start = (start, end), 0 if start < 200 else start - 8
    TAB.set(TAB.default)


def _put(source: str, steps: list[Replacement]) -> None:
    _INSPECTED.set(Inspected(Inspection(source, inspected().inspection.tokenizers), steps))
    TEXT.set(well_formed(source)[0])


def gallery_menu() -> None:
    widgets.menu("Examples", gallery(), _show_example, icon=":material/lightbulb:")


def _show_example(title: str) -> None:
    exhibit = gallery()[title]
    replace_text(exhibit.text, "example")
    TAB.set(exhibit.tab.lower().replace(" ", "-"))
    if exhibit.other or OTHER.get() in {shown.other for shown in gallery().values()}:
        OTHER.set(exhibit.other)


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


def remarks(inspection: Inspection) -> None:
    """Under the text box: what to notice in an example, the choice to decode escapes, and Undo."""
    with st.spinner("Reading the text…"):
        name, readings, steps = explained(inspection), inspection.readings, inspected().steps
    notices = [exhibit.notice for exhibit in gallery().values() if exhibit.text == inspection.text]
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="unicode-remarks"):
        if readings:
            page.notice(" ".join([inspection.escapes_sentence(name), *notices]))
            if chosen := _choose_reading(readings, name):
                replace_text(chosen.text, "decoding")
                st.rerun()
        elif notices:
            page.notice(notices[0])
        if steps:
            st.button(f"Undo {steps[-1].action}", key="undo", on_click=undo, icon=":material/undo:")


def _choose_reading(readings: list[Reading], name: str | None) -> Reading | None:
    if len(readings) == 1:
        return readings[0] if st.button("Decode", key="decode-once") else None
    options = {
        reading.label[0].upper()
        + reading.label[1:]
        + (f": {counted(reading.counts[name], 'token')}" if name else ""): reading
        for reading in readings
    }
    return options.get(st.menu_button("Decode", list(options), key="decode") or "")
