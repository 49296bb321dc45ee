"""Compare: one text under several tokenizers as one types, shorter rewrites of it, or two texts."""

from tokviz.ui.common import method, pickers, shell
from tokviz.ui.compare import panes, shorten, signposts, two_texts

with shell.header("Compare", "One text, several tokenizers."):
    view = panes.view_switch()
    panes.examples_menu()
    panes.file_opener()
    panes.options()
    panes.downloads()
signposts.ways_in()
listed = pickers.choose_tokenizers()
if view == "shorten":
    shorten.show()
elif view == "two-texts":
    two_texts.show()
else:
    panes.editor_and_panes(listed)
    signposts.next_questions()
method.fold(
    "Each model’s tokenizer reads the whole text, exactly as it is in the box. Start and end tokens, and "
    "what an API puts around a message, are not counted unless you add them under Options or go to Cost. A "
    "character is a code point."
)
