"""Byte-level BPE on `tiktoken`: OpenAI's encodings, Llama 3 and 4, Tekken, and `.tiktoken` files."""

import copy
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

import numpy as np
import regex
import tiktoken

from tokviz.engines.base import Algorithm, Tokenizer, as_ids
from tokviz.engines.bpe import BpeTrace, Rule, merge_all
from tokviz.engines.pre_tokens import PreToken, at_spans
from tokviz.engines.spans import Spans, spans_of_bytes
from tokviz.errors import InputError
from tokviz.text import Ints, readable
from tokviz.tokenization import Vocabulary

Splitter = Callable[[str], Iterator[str]]

_NEVER_ASSIGNED = "\uffff"
_META_PART = 400_000
_META_RUN = 25_000
_RUN = re.compile(r"\s++|\S++")


class TiktokenTokenizer(Tokenizer):
    algorithm = Algorithm.BPE
    has_raw_pieces = True
    lossless_except = ""

    def __init__(
        self,
        name: str,
        fingerprint: str,
        encoding: tiktoken.Encoding,
        *,
        bos_ids: tuple[int, ...] = (),
        eos_ids: tuple[int, ...] = (),
        split: Splitter = lambda text: iter([text]),
        words_stand_alone: bool = False,
    ) -> None:
        self.words_stand_alone = words_stand_alone
        if split is split_like_meta:
            self.longest_uncut = _META_PART
        self.name, self.fingerprint, self.encoding = name, fingerprint, encoding
        self.bos_ids, self.eos_ids, self.split = bos_ids, eos_ids, split
        self.size = encoding.n_vocab
        # tiktoken's README names these three attributes as the way to extend an encoding.
        self.ranks = encoding._mergeable_ranks
        self.pattern = self.file_variant = encoding._pat_str
        self.special_tokens = encoding._special_tokens
        self._all_special = set(self.special_tokens)
        self._lengths = np.zeros(self.size, dtype=np.int32)
        self._lengths[list(self.ranks.values())] = list(map(len, self.ranks))
        self._lengths[list(self.special_tokens.values())] = [len(s.encode()) for s in self.special_tokens]
        self._aliased = len(set(self.special_tokens.values())) < len(self.special_tokens)

    def has(self, token_id: int) -> bool:
        # Whisper's file has an entry of no bytes.
        return super().has(token_id) and (bool(self._lengths[token_id]) or self.ranks.get(b"") == token_id)

    def for_another_thread(self) -> Tokenizer:
        """Two threads on one encoding take up to twice as long as on one each."""
        twin = copy.copy(self)
        twin.encoding = tiktoken.Encoding(
            self.name,
            pat_str=self.pattern,
            mergeable_ranks=self.ranks,
            special_tokens=dict(self.special_tokens),
        )
        return twin

    def split_patterns(self) -> list[str]:
        return [self.pattern]

    def pattern_matches(self, text: str) -> list[tuple[int, int]]:
        """The library does not tell them, so `regex` finds them again."""
        # `regex` may know a newer Unicode, and see a letter where tiktoken sees an unassigned code point.
        probe = _unassigned_only()
        masks = dict.fromkeys(map(ord, probe.decode(probe.encode_ordinary(text))), _NEVER_ASSIGNED)
        pattern = regex.compile(self.pattern, regex.V1 if "&&" in self.pattern else 0)  # V1 intersects sets
        return [match.span() for match in pattern.finditer(text.translate(masks)) if match[0]]

    def trace(self, word: str, before: str = "") -> BpeTrace:
        """There is no list of merges: neighbours that spell an entry may join, and its ID is their rank."""
        ranks, data = self.ranks, word.encode()

        def rule(left: int, right: int) -> Rule | None:
            joined = ranks.get(self.token_bytes(left) + self.token_bytes(right))
            return None if joined is None else Rule(joined - self._first_id, joined)

        return merge_all([ranks[bytes([byte])] for byte in data], rule, whole=ranks.get(data))

    @cached_property
    def _first_id(self) -> int:
        """Tekken's special tokens come first, and push every ID above its rank."""
        return min(self.ranks.values())

    def _pre_tokenizer_steps(self) -> list[str]:
        return ["splits by a pattern", "reads bytes"]

    def _split_stretch(self, stretch: PreToken) -> Iterable[PreToken]:
        return at_spans(stretch, self.pattern_matches(stretch.text))

    def _piece(self, token_id: int) -> str:
        return readable(self._token_bytes(token_id))

    def _token_bytes(self, token_id: int) -> bytes:
        return self.encoding.decode_single_token_bytes(token_id)

    def _ids(self, text: str, special: bool) -> Ints:
        allowed = self._all_special if special else set()
        try:
            parts = [
                self.encoding.encode_to_numpy(part, allowed_special=allowed, disallowed_special=())
                for part in self.split(text)
            ]
        except ValueError as error:
            raise InputError(
                f"{self.name} cannot encode this text: tiktoken's pattern gives up on a run of several "
                "hundred thousand like characters, such as spaces. Shorten the run."
            ) from error
        return np.concatenate([as_ids([]), *parts], dtype=np.int32, casting="unsafe")

    def _cut(self, text: str, special: bool) -> tuple[Ints, Spans, Vocabulary]:
        ids = self._ids(text, special)
        lengths = self._lengths.take(ids)
        if special and self._aliased:  # gpt-oss spells one ID in two ways, so the text decides its length
            lengths[self._kinds(ids) > 0] = [len(s.encode()) for s in self._special_pattern.findall(text)]
        return ids, spans_of_bytes(text.encode(), lengths), self


@cache
def _unassigned_only() -> tiktoken.Encoding:
    single_bytes = {bytes([byte]): byte for byte in range(256)}
    return tiktoken.Encoding("probe", pat_str=r"\p{Cn}", mergeable_ranks=single_bytes, special_tokens={})


def split_like_meta(text: str) -> Iterator[str]:
    """Llama's encoder cuts text every 400,000 characters, and runs of (non-)whitespace every 25,000."""
    for offset in range(0, len(text), _META_PART):
        part, start = text[offset : offset + _META_PART], 0
        if _may_hold_long_run(part):
            for run in _RUN.finditer(part):
                for cut in range(run.start() + _META_RUN, run.end(), _META_RUN):
                    yield part[start:cut]
                    start = cut
        yield part[start:]


def _may_hold_long_run(text: str) -> bool:
    """A run long enough to be cut fills at least one block of half that length."""
    block = _META_RUN // 2
    return any(_RUN.fullmatch(text, at, at + block) for at in range(0, len(text) - block + 1, block))
