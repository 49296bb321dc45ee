"""Cost: what tokens mean in money, in context and in a chat request."""

import streamlit as st

from tokviz.ui.common import language_pickers, page
from tokviz.ui.cost import bill, chat, context
from tokviz.ui.cost.scenario import TAB, TABS

with page.header("Cost", "What it costs, what fits, and what a chat really sends."):
    if TAB.get() == "Cost":
        language_pickers.corpus_popover(pivot=False)
for tab, part in zip(st.tabs(list(TABS.values()), **TAB.widget()), (bill, context, chat), strict=True):
    if tab.open:
        with tab:
            part.show()
