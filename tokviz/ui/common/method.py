"""The fold at the end of each page: how its figures are made, and with which tokenizers."""

import streamlit as st

from tokviz.ui.common import markup, page, tokenizers
from tokviz.ui.common.session import session

CSV_GUARD = (
    "In a CSV, a cell that a spreadsheet could take for a formula, such as = or -1, "
    "is guarded with a leading apostrophe."
)


def note(*paragraphs: str) -> None:
    """What one view adds to the fold."""
    session().method |= dict.fromkeys(filter(None, paragraphs))


def fold(always: str) -> None:
    """Draw it last. `always` holds for every view of the page."""
    state = session()
    has_csv = any("csv" in key for key in state.downloads if key in state.on_page)
    with st.expander("Method", type="compact", key="method"):
        for paragraph in [always, *state.method, *[CSV_GUARD] * has_csv]:
            page.caption(paragraph)
        rows = [
            list(map(markup.plain, (tokenizers.title(name), name, basis, fingerprint[:8])))
            for name, (fingerprint, basis) in state.used.items()
        ]
        if rows:
            header = ["Models", "Tokenizer", "How sure the count is", "Fingerprint"]
            markup.table("The tokenizers of this page", header, rows, narrow=True)
