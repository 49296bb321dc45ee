"""Compare: one text under several tokenizers, side by side, as one types."""

from tokviz.ui import compare
from tokviz.ui.common import page, pickers

with page.header("Compare", "One text, several tokenizers."):
    compare.view_switch()
    compare.examples_menu()
    compare.file_opener()
    compare.options()
    compare.downloads()
pickers.choose_tokenizers()
compare.editor_and_panes()
