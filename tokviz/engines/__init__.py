"""Each engine wraps one library, or computes a baseline, and turns text into a `Tokenization`.

An engine also describes itself, so nothing outside this package asks which class it is. One with a vocabulary
extends `Tokenizer`; one that knows only where its tokens lie extends `baselines.SpanTokenizer`.
"""

from tokviz.engines.base import Algorithm, StageName, Tokenizer

__all__ = ["Algorithm", "StageName", "Tokenizer"]
