"""Pipeline: how a text becomes its tokens. No fragment: only a whole run writes the word to the address."""

import streamlit as st

from tokviz.catalog.entries import with_companions
from tokviz.ui.common import method, pickers, settings, shell, tokenizers, widgets
from tokviz.ui.common.settings import FOCUS_TOKENIZER
from tokviz.ui.common.text_box import text_box
from tokviz.ui.pipeline import focus, ids_to_text, stages, word

TABS = {
    "word": ("Why these tokens", focus.with_text(word.show)),
    "stages": ("Stages", focus.with_text(stages.stages)),
    "ids": ("IDs to text", ids_to_text.show),
}
TAB = settings.choice("pipeline_tab", TABS)
BESIDE = settings.text("beside", scope=settings.Scope.ADDRESS)

with (
    shell.header("Pipeline", "How a text becomes its tokens."),
    st.popover("Options", icon=":material/tune:"),
):
    pickers.special_token_switches()
left, right = st.columns([5, 2])
with left:
    text = text_box(lines=4)
with right:
    first = pickers.choose_one("Tokenizer", FOCUS_TOKENIZER)
    second = pickers.choose_one("Beside it", BESIDE, optional=True)
names = dict.fromkeys((first, second)) if second else with_companions([first])
if chosen := list(tokenizers.ready(names).values()):
    followed = focus.find(text, chosen)
    with st.container():
        focus.place_in_long_text(followed[0])
        tokenizers.explain_bases(chosen)
    if focus.was_moved() and not widgets.is_drawn(TAB):  # another page points at a word
        TAB.set("word")
    widgets.tabs(TAB, TABS, followed)
method.fold(
    "The stages and steps are replayed from the tokenizer’s own rules and vocabulary, and are shown only if "
    "they end in the tokens that the tokenizer itself gives."
)
