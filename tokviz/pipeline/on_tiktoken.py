"""What `tiktoken` does to a word: a look-up, or else merges over its bytes."""

from functools import cache

import regex
import tiktoken

from tokviz.engines.bpe import BpeTrace, Rule, merge_all
from tokviz.engines.per_tokenizer import per_tokenizer
from tokviz.engines.tiktoken_engine import TiktokenTokenizer

_NEVER_ASSIGNED = "\uffff"


def split(tokenizer: TiktokenTokenizer, text: str) -> list[tuple[int, int]]:
    """The matches of the tokenizer's pattern. The library does not tell them, so `regex` finds them again."""
    # `regex` may know a newer Unicode, and see a letter where tiktoken sees an unassigned code point.
    probe = _unassigned_only()
    masks = dict.fromkeys(map(ord, probe.decode(probe.encode_ordinary(text))), _NEVER_ASSIGNED)
    return [match.span() for match in regex.finditer(tokenizer.pattern, text.translate(masks)) if match[0]]


def trace(tokenizer: TiktokenTokenizer, word: str) -> BpeTrace:
    """There is no list of merges: neighbours that spell an entry may join, and its ID is their rank."""
    ranks, data, first_id = tokenizer.ranks, word.encode(), _first_id(tokenizer)

    def rule(left: int, right: int) -> Rule | None:
        joined = ranks.get(tokenizer.token_bytes(left) + tokenizer.token_bytes(right))
        return None if joined is None else Rule(joined - first_id, joined)

    return merge_all([ranks[bytes([byte])] for byte in data], rule, whole=ranks.get(data))


@per_tokenizer
def _first_id(tokenizer: TiktokenTokenizer) -> int:
    """Tekken's special tokens come first, and push every ID above its rank."""
    return min(tokenizer.ranks.values())


@cache
def _unassigned_only() -> tiktoken.Encoding:
    single_bytes = {bytes([byte]): byte for byte in range(256)}
    return tiktoken.Encoding("probe", pat_str=r"\p{Cn}", mergeable_ranks=single_bytes, special_tokens={})
