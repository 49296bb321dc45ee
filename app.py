"""The app's navigation. Run it with `tokviz`, or `streamlit run app.py`."""

import streamlit as st

from tokviz.ui.common import page, server, shell

SECTIONS = {
    "Explore": ("compare", "unicode", "vocabulary"),
    "Measure": ("languages", "cost", "audit"),
    "Learn": ("lessons", "pipeline", "train"),
}


def main() -> None:
    pages = {
        section: [st.Page(page.path(name), title=name.title(), default=name == "compare") for name in names]
        for section, names in SECTIONS.items()
    }
    shell.run(st.navigation(pages, expanded=True))


# With a pages/ folder, only this form keeps a deep link to a fresh server from skipping `main`.
app = st.App(main, routes=server.routes(), middleware=server.middleware(), lifespan=server.lifespan)
