"""Unicode: why a strange text costs what it does, what is hidden in it, and a clean copy."""

import streamlit as st

from tokviz.paths import asset
from tokviz.ui.common import page, pickers, tokenizers
from tokviz.ui.common.text_box import text_box
from tokviz.ui.unicode import inputs, normalization, overview, xray


@st.fragment
def analysis() -> None:
    text_box(lines=3)
    inspection = inputs.current_inspection(tokenizers.ready())
    with page.errors_shown():
        inputs.remarks(inspection)
        overview.overview(inspection)
        parts = (
            xray.x_ray,
            xray.findings,
            overview.clean_up,
            normalization.normalization,
            normalization.two_strings,
        )
        for tab, part in zip(st.tabs(list(inputs.TABS.values()), **inputs.TAB.widget()), parts, strict=True):
            if tab.open and inspection.text:
                with tab, st.spinner("Working…"):
                    part(inspection)


st.html(asset("web", "unicode", "page.css"))
with page.header("Unicode", "Explain any strange input."):
    inputs.gallery_menu()
    inputs.file_popover()
    inputs.export_popover()
pickers.choose_tokenizers()
analysis()
