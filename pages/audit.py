"""Audit: tokenizers judged on the user's own data."""

import streamlit as st

from tokviz.ui.audit import changes, data, morphemes, outliers, overview
from tokviz.ui.common import method, page, pickers, settings, shell, tokenizers, widgets

TABS = {
    "overview": ("Overview", overview.overview),
    "groups": ("Overview", overview.groups),
    "outliers": ("Outliers", outliers.outliers),
    "migration": ("Migration", changes.migration),
    "robustness": ("Robustness", changes.noise),
    "morphemes": ("Morphemes", morphemes.show),
}

with shell.header("Audit", "Judge tokenizers on your own data."):
    export = st.popover("Export", icon=":material/download:")
pickers.choose_tokenizers()
with st.container():
    work, chosen = data.choose(), tokenizers.ready()
if not chosen:
    page.answer("Choose a tokenizer above.")
elif work:
    done = work.audit(chosen)
    data.notes(done)
    with export:
        changes.downloads(done)
    widgets.tabs(settings.choice("audit_tab", TABS), TABS, work, done)
method.fold(
    "Every row is tokenized whole, with no start or end tokens. A conversation is counted in each model’s "
    "chat template, where there is one."
)
