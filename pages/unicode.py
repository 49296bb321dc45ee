"""Unicode: why a strange text costs what it does, what is hidden in it, and a clean copy."""

from contextlib import nullcontext

import streamlit as st

from tokviz.ui.common import method, page, pickers, settings, shell, tokenizers, widgets
from tokviz.ui.common.text_box import text_box
from tokviz.ui.unicode import inputs, normalization, overview, repair, xray

TABS = {
    "x-ray": ("Characters", xray.x_ray),
    "findings": ("Characters", xray.findings),
    "characters": ("Characters", xray.characters),
    "normalization": ("Normalization", normalization.normalization),
    "two-strings": ("Two strings", normalization.two_strings),
}


@st.fragment
def analysis() -> None:
    text_box(inputs.TEXT, lines=2)
    with st.container():
        inspection = inputs.current_inspection(tokenizers.ready())
    if not inspection.text:
        page.answer("Type or paste a text, or choose an example.")
        inputs.undo_button()
        return
    with page.errors_shown():
        causes = st.container() if settings.ASKED_WHY.get() else nullcontext()
        with st.container(key="unicode-repair"):
            inputs.example_notice(inspection)
            repair.show(inspection)
        with causes:
            overview.overview(inspection)
        widgets.tabs(inputs.TAB, TABS, inspection, waiting="Working…")


page.style("unicode/page.css")
with shell.header("Unicode", "Explain any strange input."):
    inputs.gallery_menu()
    inputs.file_popover()
    inputs.export_popover()
pickers.choose_tokenizers()
analysis()
method.fold(
    "Every token is given one cause, by the characters that it covers. Findings come from Unicode’s own "
    "tables, and from ftfy for mojibake. Your text changes only when you apply a fix."
)
