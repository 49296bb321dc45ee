"""Unicode: why a strange text costs what it does, what is hidden in it, and a clean copy."""

import streamlit as st

from tokviz.paths import asset
from tokviz.ui.common import page, pickers, shell, tokenizers, widgets
from tokviz.ui.common.text_box import text_box
from tokviz.ui.unicode import inputs, normalization, overview, xray

TABS = {
    "x-ray": ("X-ray", xray.x_ray),
    "findings": ("Findings", xray.findings),
    "clean-up": ("Clean up", overview.clean_up),
    "normalization": ("Normalization", normalization.normalization),
    "two-strings": ("Two strings", normalization.two_strings),
}


@st.fragment
def analysis() -> None:
    text_box(lines=3)
    with st.container():
        inspection = inputs.current_inspection(tokenizers.ready())
    with page.errors_shown():
        inputs.remarks(inspection)
        overview.overview(inspection)
        if inspection.text:
            widgets.tabs(inputs.TAB, TABS, inspection, waiting="Working…")


st.html(asset("web", "unicode", "page.css"))
with shell.header("Unicode", "Explain any strange input."):
    inputs.gallery_menu()
    inputs.file_popover()
    inputs.export_popover()
pickers.choose_tokenizers()
analysis()
