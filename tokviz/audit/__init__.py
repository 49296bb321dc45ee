"""Tokenizers judged on the user's own rows, in one pass over a file of any size.

Make parts with `from_table` or `from_text`, or with `inputs` from any files and folders. `audit` them, and
read the result with `figures.figures`. `morphemes.score` judges one on a list of words instead.
"""

from tokviz.audit.dataset import from_table, from_text
from tokviz.audit.run import Audit, audit

__all__ = ["Audit", "audit", "from_table", "from_text"]
