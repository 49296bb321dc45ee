"""What a vocabulary holds: its entries, their overlap with another's, the odd and the under-trained.

Searches give rows of a tokenizer's index, and `entries` spells those out. `word_tokens` says whether a word
is one token.
"""

from tokviz.vocabulary.index import entries
from tokviz.vocabulary.odd import ODDITIES
from tokviz.vocabulary.one_token import word_tokens
from tokviz.vocabulary.overlap import only_in
from tokviz.vocabulary.search import by_id, by_text
from tokviz.vocabulary.undertrained import rank

__all__ = ["ODDITIES", "by_id", "by_text", "entries", "only_in", "rank", "word_tokens"]
