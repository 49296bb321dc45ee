"""Compare: one text under several tokenizers, side by side, as one types."""

from tokviz.ui import compare
from tokviz.ui.common import pickers, shell

with shell.header("Compare", "One text, several tokenizers."):
    compare.view_switch()
    compare.examples_menu()
    compare.file_opener()
    compare.options()
    compare.downloads()
listed = pickers.choose_tokenizers()
compare.editor_and_panes(listed)
