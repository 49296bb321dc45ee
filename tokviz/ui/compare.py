"""The parts of the Compare page."""

from typing import cast, get_args

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.exports import tokens_csv, tokens_json
from tokviz.limits import check_text
from tokviz.text import decode_utf8
from tokviz.ui.common import page, pickers, settings, tokenizers
from tokviz.ui.common.session import session
from tokviz.ui.common.text_box import draft, text_box
from tokviz.ui.common.token_view import encoded_panes, frame, show_frame
from tokviz.ui.common.tokenizers import Slot
from tokviz.ui.common.workspace import BOS_EOS, SPECIAL, TEXT, examples
from tokviz.unicode.findings import find
from tokviz.view.panes import Pane, View, verdict

VIEW = settings.choice("view", get_args(View))


def examples_menu() -> None:
    if name := st.menu_button("Examples", list(examples()), icon=":material/lightbulb:"):
        TEXT.set(examples()[name])


def options() -> None:
    with st.popover("Options", icon=":material/tune:"):
        pickers.special_token_switches()


def file_opener() -> None:
    with st.popover("Open", icon=":material/folder_open:"):
        page.open_file("A text file, in UTF-8", _open, key="text-file")


def _open(name: str, data: bytes) -> None:
    text = decode_utf8(data, name)
    check_text(text)
    TEXT.set(text)


@st.fragment
def downloads() -> None:
    popover = st.popover("Export", icon=":material/download:", key="export", on_change="rerun")
    if popover.open:  # only then is the text read, so that it is the text as last typed
        text = TEXT.get()
        panes = _panes(text, tokenizers.chosen())
        found = {pane.name: pane.result for pane in panes if pane.result is not None}
        with popover:
            page.download("JSON", "tokviz-tokens.json", lambda: tokens_json(text, found))
            page.download("CSV", "tokviz-tokens.csv", lambda: tokens_csv(found))


def view_switch() -> None:
    st.segmented_control(
        "View",
        get_args(View),
        format_func=str.title,
        required=True,
        label_visibility="collapsed",
        **VIEW.widget(),
    )


def editor_and_panes() -> None:
    _live([slot.name for slot in tokenizers.chosen()])


@st.fragment
def _live(names: list[str]) -> None:
    if [slot.name for slot in tokenizers.chosen()] != names:
        st.rerun()  # a default gave way to its stand-in, and the picker must say so too
    text_box(frame=_frame)
    show_frame(_frame(), key="compare")


def _frame() -> bytes:
    current, slots, view = draft(TEXT), tokenizers.chosen(), cast(View, VIEW.get())
    panes = _panes(current.text, slots)
    return frame(
        panes,
        key="compare",
        view=view,
        height=330 if len(panes) <= 4 or view == "aligned" else 130,
        source=TEXT,
        draft=current,
        explain=True,
        answer=verdict(panes) if panes else "Choose a tokenizer above.",
        findings=_count_findings(current.text, [slot.tokenizer for slot in slots if slot.tokenizer]),
    )


def _count_findings(text: str, ready: list[Tokenizer]) -> int:
    """Remembered, since scrolling a long text runs the fragment too."""
    asked, count = session().memory.get("findings", (None, 0))
    if asked != (text, ready):
        count = len(find(text, [spelling for tokenizer in ready for spelling in tokenizer.special_tokens]))
        session().memory["findings"] = (text, ready), count
    return int(count)


def _panes(text: str, slots: list[Slot]) -> list[Pane]:
    return encoded_panes(text, slots, special=SPECIAL.get(), bos_eos=BOS_EOS.get())
