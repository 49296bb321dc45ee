"""Vocabulary: what tokenizers hold, share and should perhaps not hold."""

from tokviz.ui.common import method, page, pickers, settings, shell, widgets
from tokviz.ui.vocabulary import cards, contents, lists, lookup, undertrained

TABS = {
    "contents": ("Contents", contents.contents),
    "cards": ("Contents", cards.show),
    "search": ("Search", lookup.show),
    "overlap": ("Overlap", contents.overlaps),
    "odd-entries": ("Odd entries", lists.odd_entries),
    "under-trained": ("Odd entries", undertrained.show),
}

with shell.header("Vocabulary", "What is inside a tokenizer."):
    page.style("vocabulary.css")
pickers.choose_tokenizers()
widgets.tabs(settings.choice("vocabulary_tab", TABS), TABS)
method.fold(
    "Entries are read from each tokenizer’s own file. They are compared by the text that they stand for, "
    "however the file spells it."
)
