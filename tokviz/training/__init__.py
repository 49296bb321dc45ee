"""How vocabularies are learnt: three small `TRAINERS` to read, and a `Run` of a `Recipe` on a real corpus.

`extension_report.report` adds tokens to a real tokenizer, and measures what they save.
"""

from tokviz.training.corpus import from_text, mix
from tokviz.training.recipes import Recipe
from tokviz.training.runs import Run
from tokviz.training.trainers import TRAINERS

__all__ = ["TRAINERS", "Recipe", "Run", "from_text", "mix"]
