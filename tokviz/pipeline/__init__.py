"""Why a token boundary falls where it does.

`tokenizer_stages` follows a text from bytes to IDs, `trace` replays one word, and `sampling` varies it.
`find_ids` finds the lists of IDs in copied text, and `parse_ids` gives them as one.
"""

from tokviz.pipeline.decoding import parse_ids
from tokviz.pipeline.id_lists import find_ids
from tokviz.pipeline.stages import tokenizer_stages
from tokviz.pipeline.words import trace

__all__ = ["find_ids", "parse_ids", "tokenizer_stages", "trace"]
