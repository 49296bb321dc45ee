"""Vocabulary: what tokenizers hold, share and should perhaps not hold."""

from tokviz.ui.common import page, pickers, settings, shell, widgets
from tokviz.ui.vocabulary import cards, contents, lists, lookup, undertrained

TABS = {
    "contents": ("Contents", contents.contents),
    "cards": ("Cards", cards.show),
    "search": ("Search", lookup.show),
    "overlap": ("Overlap", contents.overlaps),
    "odd-entries": ("Odd entries", lists.odd_entries),
    "under-trained": ("Under-trained", undertrained.show),
}

with shell.header("Vocabulary", "What is inside a tokenizer."):
    page.style("vocabulary.css")
pickers.choose_tokenizers()
widgets.tabs(settings.choice("vocabulary_tab", TABS), TABS)
