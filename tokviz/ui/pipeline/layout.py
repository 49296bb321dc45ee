"""The Pipeline page below its header: the text, the tokenizers and the three tabs."""

import streamlit as st

from tokviz.ui.common import page, pickers, settings, tokenizers
from tokviz.ui.common.text_box import text_box
from tokviz.ui.common.workspace import FOCUS, FOCUS_TOKENIZER
from tokviz.ui.pipeline import focus, stages, word

TABS = {"word": "Why this cut", "stages": "Stages", "ids": "IDs to text"}
TAB = settings.titled("pipeline_tab", TABS)
BESIDE = settings.text("beside", scope=settings.Scope.ADDRESS)


def options() -> None:
    popover = st.popover("Options", icon=":material/tune:", key="pipeline-options", on_change="rerun")
    if popover.open:
        with popover:
            pickers.special_token_switches()


def text_and_tabs() -> None:
    """Not a fragment: only a whole run writes the chosen word and tab to the address bar."""
    left, right = st.columns([5, 2])
    with left:
        text = text_box(lines=4)
    with right:
        names = [
            pickers.choose_one("Tokenizer", FOCUS_TOKENIZER),
            pickers.choose_one("Beside it", BESIDE, optional=True),
        ]
    chosen = list(tokenizers.ready(dict.fromkeys(filter(None, names))).values())
    if not chosen:
        return
    with page.errors_shown():
        followed = focus.find(text, chosen[0])
        focus.place_in_long_text(followed)
        _return_to_word_if_sent()
        first, second, ids = st.tabs(list(TABS.values()), **TAB.widget())
        with first if first.open else second if second.open else ids:
            if ids.open:
                stages.ids_to_text(chosen[0], followed.part)
            elif not text:
                page.answer("Type or paste a text to follow it through a tokenizer.")
            else:
                (word.show if first.open else stages.stages)(chosen, followed)


def _return_to_word_if_sent() -> None:
    """Another page that points at a word means the first tab, whichever the user left open."""
    state, pointed = st.session_state, (FOCUS.get(), FOCUS_TOKENIZER.get())
    arriving = f"setting-{TAB.param}" not in state  # a widget's state does not outlast its page
    if arriving and state.get("pipeline-pointed", pointed) != pointed:
        TAB.set(TABS["word"])
    state["pipeline-pointed"] = pointed
