"""Why a token boundary falls where it does.

`tokenizer_stages` follows a text from bytes to IDs, `trace` replays one word, and `parse_ids` reads IDs back.
"""

from tokviz.pipeline.decoding import parse_ids
from tokviz.pipeline.stages import tokenizer_stages
from tokviz.pipeline.words import trace

__all__ = ["parse_ids", "tokenizer_stages", "trace"]
