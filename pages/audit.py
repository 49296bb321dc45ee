"""Audit: tokenizers judged on the user's own data."""

import streamlit as st

from tokviz.ui.audit import changes, data, outliers, overview
from tokviz.ui.audit.data import TAB, TABS
from tokviz.ui.common import page, pickers, tokenizers

with page.header("Audit", "Judge tokenizers on your own data."):
    export = st.popover("Export", icon=":material/download:")
pickers.choose_tokenizers()
with page.errors_shown():
    work, chosen = data.choose(), tokenizers.ready()
    if not chosen:
        page.answer("Choose a tokenizer above.")
    elif work:
        done = work.audit(chosen)
        with export:
            changes.downloads(done)
        parts = overview.overview, overview.groups, outliers.outliers, changes.noise, changes.migration
        for tab, part in zip(st.tabs(list(TABS.values()), **TAB.widget()), parts, strict=True):
            if tab.open:
                with tab:
                    part(work, done)
