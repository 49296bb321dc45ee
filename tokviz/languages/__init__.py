"""What the same content costs in each language.

A `Corpus` holds parallel segments; `premiums` counts them under tokenizers against one language.
"""

from tokviz.languages.corpus import Corpus, declaration, flores200
from tokviz.languages.premium import Premiums, premiums
from tokviz.languages.tags import Language

__all__ = ["Corpus", "Language", "Premiums", "declaration", "flores200", "premiums"]
