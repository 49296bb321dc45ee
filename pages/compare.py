"""Compare: one text under several tokenizers as one types, shorter rewrites of it, or two texts."""

from tokviz.ui.common import pickers, shell
from tokviz.ui.compare import panes, shorten, two_texts

with shell.header("Compare", "One text, several tokenizers."):
    view = panes.view_switch()
    panes.examples_menu()
    panes.file_opener()
    panes.options()
    panes.downloads()
listed = pickers.choose_tokenizers()
if view == "shorten":
    shorten.show()
elif view == "two-texts":
    two_texts.show()
else:
    panes.editor_and_panes(listed)
