"""Pipeline: why the cut falls where it does."""

from tokviz.ui.common import page
from tokviz.ui.pipeline import layout

with page.header("Pipeline", "Why the cut falls where it does."):
    layout.options()
layout.text_and_tabs()
