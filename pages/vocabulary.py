"""Vocabulary: what tokenizers hold, share and should perhaps not hold."""

import streamlit as st

from tokviz.paths import asset
from tokviz.ui.common import page, pickers
from tokviz.ui.vocabulary import cards, contents, search, undertrained
from tokviz.ui.vocabulary.lists import TAB, TABS

with page.header("Vocabulary", "What is inside a tokenizer."):
    st.html(asset("web", "vocabulary.css"))
pickers.choose_tokenizers()
parts = (
    contents.contents,
    cards.show,
    search.results,
    contents.overlaps,
    search.odd_entries,
    undertrained.show,
)
for tab, part in zip(st.tabs(list(TABS.values()), **TAB.widget()), parts, strict=True):
    if tab.open:
        with tab:
            part()
