"""The app's navigation. Run it with `tokviz`, or `streamlit run app.py`."""

from copy import copy
from functools import cache

import streamlit as st

from tokviz.ui.common import page, server, shell
from tokviz.ui.common.internals import Page

SECTIONS = {
    "Explore": ("compare", "unicode", "vocabulary"),
    "Measure": ("languages", "cost", "audit"),
    "Learn": ("lessons", "pipeline", "train"),
}


@cache
def _page(name: str) -> Page:
    return st.Page(page.path(name), title=name.title(), default=name == "compare")


def main() -> None:
    # Copies, since a run marks the page that it shows.
    pages = {section: [copy(_page(name)) for name in names] for section, names in SECTIONS.items()}
    shell.run(st.navigation(pages, expanded=True))


# With a pages/ folder, only this form keeps a deep link to a fresh server from skipping `main`.
app = st.App(main, routes=server.routes(), middleware=server.middleware(), lifespan=server.lifespan)
