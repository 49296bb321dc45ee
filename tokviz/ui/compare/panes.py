"""The header's controls, and the panes that follow the text as one types."""

import base64
from collections.abc import Sequence
from functools import lru_cache
from typing import cast, get_args

import streamlit as st

from tokviz.exports import tokens_csv, tokens_json
from tokviz.text import inert, listed, renamed
from tokviz.ui.common import documents, method, page, pickers, settings, slides, tokenizers, widgets
from tokviz.ui.common.session import fragment, remembered
from tokviz.ui.common.settings import BOS_EOS, SPECIAL, TEXT, examples
from tokviz.ui.common.text_box import Draft, Frame, draft, text_box
from tokviz.ui.common.token_view import encoder, viewer
from tokviz.ui.common.tokenizers import Slot
from tokviz.unicode.findings import find
from tokviz.view.panes import Pane, View, verdict
from tokviz.view.payload import pack

_VIEWS = {view: view.title() for view in get_args(View)} | {"shorten": "Shorten", "two-texts": "Two texts"}
VIEW = settings.choice("view", _VIEWS)


def examples_menu() -> None:
    widgets.menu("Examples", examples(), lambda name: TEXT.set(examples()[name]), icon=":material/lightbulb:")


def options() -> None:
    with st.popover("Options", icon=":material/tune:"):
        pickers.special_token_switches()


def file_opener() -> None:
    documents.opener(TEXT, with_way_back=False)


@fragment
def downloads() -> None:
    popover = st.popover("Export", icon=":material/download:", key="export", on_change="rerun")
    if popover.open:  # only then is the text read, so that it is the text as last typed
        text = TEXT.get()
        panes = encoder().panes(text, tokenizers.chosen(), special=SPECIAL.get(), bos_eos=BOS_EOS.get())
        found = {pane.name: pane.result for pane in panes if pane.result is not None}
        with popover:
            with st.container(horizontal=True, gap="small"):
                page.download("JSON", "tokviz-tokens.json", lambda: tokens_json(text, found))
                page.download("CSV", "tokviz-tokens.csv", lambda: tokens_csv(found))
            with st.container(width=440):
                page.caption(f"{method.CSV_GUARD} Column piece_json has the exact piece, as JSON.")
            if text and found:
                _picture(panes)


def _picture(panes: Sequence[Pane]) -> None:
    """The panes as a slide, under their models' names. The browser draws it."""
    models = tokenizers.model_names(pane.name for pane in panes)
    named = [Pane(model := inert(models[pane.name]), pane.result, model) for pane in panes]
    shown = [pane for pane in named if pane.result is not None]
    absent = [pane.name for pane in named if pane.result is None]
    packed = pack(shown, {})
    data = {
        "label": "Slide (PNG)",
        "file": "tokviz-compare.png",
        "headline": slides.headline(verdict(shown), packed, key="compare"),
        "remark": f"Not counted: {listed(absent)}." if absent else "",
        "panes": base64.b64encode(packed).decode(),
    }
    page.saving_button("slides/panes", data, key="png-compare")


def view_switch() -> str:
    return widgets.segments("View", VIEW, _VIEWS)


@fragment
def editor_and_panes(picked: list[str]) -> None:
    """`picked` is what the picker shows."""
    slots = tokenizers.chosen()
    if [slot.name for slot in slots] != picked:
        st.rerun()  # a default gave way to its stand-in, and the picker must say so too
    frame = _framer(slots)
    text_box(frame=frame)
    viewer("compare").show(frame(draft(TEXT)))


def _framer(slots: list[Slot]) -> Frame:
    """The view of any text, under this run's tokenizers and choices."""
    view, special, bos_eos = cast(View, VIEW.get()), SPECIAL.get(), BOS_EOS.get()
    encode, pack = encoder().panes, viewer("compare").frame
    ready = list(tokenizers.used(slots).values())
    models = tokenizers.in_prose(tokenizers.model_names(slot.name for slot in slots))
    spellings = frozenset(spelling for tokenizer in ready for spelling in tokenizer.special_tokens)
    # Scrolling a long text asks for a frame too.
    count = remembered("findings", ready, lambda: lru_cache(1)(lambda text: len(find(text, spellings))))
    extraction = documents.extraction(TEXT)

    def frame(typed: Draft) -> bytes:
        panes = encode(typed.text, slots, special=special, bos_eos=bos_eos, wait=False)
        answer = renamed(verdict(panes), models) if panes else "Choose a tokenizer above."
        return pack(
            panes,
            view=view,
            height=330 if len(panes) <= 4 or view == "aligned" else 130,
            source=typed,
            explain=True,
            answer=f"{answer} {extraction.remark_on(typed.text)}".strip(),
            findings=count(typed.text),
        )

    return frame
