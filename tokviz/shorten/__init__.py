"""A text in fewer tokens, and what an edit costs.

`suggest` gives the rewrites that save tokens, and `compare_texts` sets two versions of a text side by side.
"""

from tokviz.shorten.rewrites import suggest
from tokviz.shorten.two_texts import compare_texts

__all__ = ["compare_texts", "suggest"]
