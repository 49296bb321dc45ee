"""Languages: how many more tokens the same content takes in one language than in another."""

import streamlit as st

from tokviz.ui.common import language_pickers, page, pickers, settings
from tokviz.ui.common.languages import chosen_premiums, corpus_in_use
from tokviz.ui.languages import comparison, ranking

TABS = {
    "ranking": "Ranking",
    "heat-map": "Heat map",
    "scripts": "By script",
    "best": "Best for me",
    "change": "A against B",
    "causes": "Script or tokenizer?",
}
TAB = settings.titled("languages_tab", TABS)

with page.header("Languages", "What the same content costs in each."):
    language_pickers.corpus_popover()
pickers.choose_tokenizers(stand_ins=bool(corpus_in_use().texts))
language_pickers.choose_languages()
if found := chosen_premiums():
    parts = (
        ranking.ranking,
        comparison.heat_map,
        comparison.spread,
        comparison.best,
        comparison.change,
        comparison.causes,
    )
    for tab, show in zip(st.tabs(list(TABS.values()), **TAB.widget()), parts, strict=True):
        if tab.open:
            with tab:
                show(found)
