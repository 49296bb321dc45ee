"""Where to go from the home page: three ways in for a first visit, and the next questions about a text."""

import streamlit as st

from tokviz.ui.common import documents, page, settings
from tokviz.ui.common.languages import ESTIMATED_TEXT, TAB
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import COST_TAB, SOURCE, TEXT
from tokviz.ui.common.text_box import draft
from tokviz.ui.compare.panes import VIEW

_WAYS_IN = {
    "lessons": ("Teach a class", ":material/co_present:"),
    "languages": ("Compare languages", ":material/translate:"),
    "unicode": ("Explain a strange input", ":material/search:"),
}
_IS_NEW = settings.kept("first-visit", True)


def ways_in() -> None:
    """For one who came by no link, until they have seen another page. The row also offers a replaced text."""
    state = session()
    came_from_elsewhere = _IS_NEW.param not in state.in_view if state.in_view else state.params
    if came_from_elsewhere or state.opening_link:
        _IS_NEW.set(False)
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="ways-in"):
        if _IS_NEW.get():
            page.caption("Models read text as tokens. Type below to see yours, or:")
            for name, (label, icon) in _WAYS_IN.items():
                st.page_link(page.path(name), label=label, icon=icon)
            st.button("Hide", type="tertiary", on_click=_IS_NEW.set, args=(False,))
        documents.way_back(TEXT)


def next_questions() -> None:
    with st.container(horizontal=True, gap="small", wrap=False, key="next-questions"):
        why = st.button("Why so many tokens?", icon=":material/search:")
        cost = st.button("What does it cost?", icon=":material/payments:")
        st.button("Make it shorter", icon=":material/compress:", on_click=VIEW.set, args=("shorten",))
        languages = st.button("Other languages", icon=":material/translate:")
    if why:
        TEXT.set(draft(TEXT).text)  # until a text is set, that page has an example of its own
        settings.ASKED_WHY.set(True)
        page.go("unicode")
    elif cost:
        COST_TAB.set("cost")
        SOURCE.set("text")
        page.go("cost")
    elif languages:
        ESTIMATED_TEXT.set(draft(TEXT).text)
        TAB.set("ranking")
        page.go("languages")
