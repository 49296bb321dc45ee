"""Vocabulary extension: BPE goes on merging where a tokenizer's own training stopped.

The new merges rank after all the old ones, so they only ever join tokens of the base, and no text grows.
To learn them, each of the base's tokens is written as one character, and the library trains on that.
"""

import json
import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, count, groupby
from typing import NamedTuple

import regex
import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from tokviz.catalog.bpe_files import BpeFile, bpe_file
from tokviz.catalog.formats import from_bytes
from tokviz.engines import Algorithm, Tokenizer
from tokviz.engines.base import BYTE_PIECE
from tokviz.errors import InputError, LimitError
from tokviz.text import counted
from tokviz.tokenization import Basis

MAX_ADDED = 32_000
LEAST_SEEN = 2

_LETTERS = regex.compile(r" ?[\p{L}\p{M}\u200c\u200d]*")
_WHY_NOT: dict[str, str] = {
    Algorithm.UNIGRAM: "it is a Unigram model, which has no merges, and new pieces would change every score",
    Algorithm.WORDPIECE: "it is a WordPiece model, which takes the longest match and has no merges",
}


class Symbol(NamedTuple):
    """A token of the base, a character that the base spells in bytes, or a new token."""

    piece: str
    """As `tokenizer.json` spells it."""
    data: bytes
    joins: bool = True
    is_missing: bool = False
    """Whether it is such a character."""
    parts: tuple[str, ...] = ()
    """For a merge: its two pieces."""


class Words(NamedTuple):
    """Some text as the base tokenizes it."""

    tokens: int
    runs: Counter[tuple[Symbol, ...]]
    """The stretches within which symbols may be merged."""
    parts: int = 0
    """What the base splits it into before merging: the fewest tokens that any extension could leave."""
    lost: int = 0

    def plus(self, other: "Words") -> "Words":
        return Words(*map(operator.add, self, other))


@dataclass(frozen=True, eq=False)
class Extension:
    base: Tokenizer
    added: list[Symbol]
    """The most useful first, so that any beginning of it is an extension too. IDs go on from `base.size`."""

    def curve(self, words: Words) -> list[int]:
        """The text's tokens with none of the new ones, with the first, with the first two, and so on."""
        return list(
            accumulate(_savings(self.added, words), lambda left, saved: left - saved, initial=words.tokens)
        )

    def file(self) -> bytes:
        """A standard `tokenizer.json`."""
        file = _file_of(self.base).contents()
        file["model"]["vocab"] |= {one.piece: self.base.size + at for at, one in enumerate(self.added)}
        file["model"]["merges"] += [one.parts for one in self.added if one.parts]
        return json.dumps(file, ensure_ascii=False, separators=(",", ":")).encode()

    def build(self, name: str, sample: Iterable[str]) -> tuple[bytes, Tokenizer]:
        """The file, and it loaded. On the `sample`, its new tokens taken apart must give the base's IDs."""
        extended, file = from_bytes(name, data := self.file()), _file_of(self.base)
        old = self._old_pieces()
        for text in sample:
            ours, theirs = extended.ids(text).tolist(), self.base.ids(text).tolist()
            taken_apart = [part for piece in map(extended.piece, ours) for part in old.get(piece, [piece])]
            if taken_apart != list(map(file.piece, theirs)):
                raise InputError(
                    f"{self.base.name} cannot be extended: written as a tokenizer.json, it gives other IDs "
                    "for some of this text. Use its publisher's tokenizer.json as the base."
                )
        return data, extended

    def _old_pieces(self) -> dict[str, list[str]]:
        """What each new token is in the base's own."""
        old: dict[str, list[str]] = {}
        for one in self.added:
            parts = one.parts or [f"<0x{byte:02X}>" for byte in one.data]
            old[one.piece] = [piece for part in parts for piece in old.get(part, [part])]
        return old


def extend(base: Tokenizer, words: Words, add: int) -> Extension:
    """At most `add` tokens: fewer, if no more pairs recur.

    >>> import tokviz
    >>> llama = tokviz.load("llama3")
    >>> extension = extend(llama, words := words_of(llama, ["ሰላም"] * 2), 1000)
    >>> extension.added[-1].data.decode(), extension.curve(words)
    ('ሰላም', [18, 12, 10, 8, 6, 4, 2])
    """
    check_count(add)
    merges = _merges(_file_of(base), words, add)
    characters = sorted({symbol for run in words.runs for symbol in run if symbol.is_missing})
    if not characters:
        return Extension(base, merges[:add])
    # A character saves at least as much as any merge that holds it, so it comes before them all.
    saved = _savings([*characters, *merges], words)
    gains = [*saved[: len(characters)], *accumulate(saved[len(characters) :], min)]
    ranked = sorted(zip(gains, [*characters, *merges], strict=True), key=lambda pair: -pair[0])
    added = [one for gain, one in ranked if one.parts or gain >= LEAST_SEEN * (len(one.data) - 1)]
    return Extension(base, added[:add])


def check_count(add: int) -> None:
    if not 1 <= add <= MAX_ADDED:
        raise LimitError(f"{counted(add, 'token')} cannot be added. Give a number from 1 to {MAX_ADDED:,}.")


def _file_of(base: Tokenizer) -> BpeFile:
    if file := bpe_file(base):
        return file
    why = _WHY_NOT.get(base.algorithm, "it has no merges to go on from")
    if base.basis is Basis.RECONSTRUCTED:
        why = "its vocabulary is not published"
    raise InputError(
        f"{base.name} cannot be extended: {why}. Choose a BPE tokenizer, such as Llama's or GPT's."
    )


def words_of(base: Tokenizer, passages: Iterable[str]) -> Words:
    file, found = _file_of(base), Counter[tuple[int, ...]]()
    tokens = lost = 0
    for passage, times in Counter(passages).items():
        result = base.encode(passage)
        tokens, lost = tokens + times * result.count, lost + times * result.lost_characters
        for word in base.pre_tokens(result, False):
            if not word.reserved:
                found[tuple(word.ids)] += times

    @cache
    def symbol(token_id: int) -> Symbol:
        data = base.token_bytes(token_id)
        joins = token_id != base.unknown_id and (file.byte_level or _is_letters(data))
        return Symbol(file.piece(token_id), data, joins)

    runs = Counter[tuple[Symbol, ...]]()
    for ids, times in found.items():
        symbols = tuple(map(symbol, ids))
        for run in [symbols] if file.byte_level and base.unknown_id not in ids else _runs(symbols, file):
            runs[run] += times
    return Words(tokens, runs, found.total(), lost)


def _is_letters(data: bytes) -> bool:
    return bool(_LETTERS.fullmatch(data.decode(errors="replace")))


def _runs(symbols: Iterable[Symbol], file: BpeFile) -> Iterator[tuple[Symbol, ...]]:
    """With no pattern to keep them apart, letters join only letters, as when such a model was trained."""
    run: list[Symbol] = []
    for symbol in _whole_characters(symbols) if file.byte_fallback else symbols:
        if run and not (symbol.joins and run[-1].joins and not symbol.data.startswith(b" ")):
            yield tuple(run)
            run = []
        run.append(symbol)
    yield tuple(run)


def _whole_characters(symbols: Iterable[Symbol]) -> Iterator[Symbol]:
    """Merged, `<0xE1>` and `<0x88>` would decode as that text. So the character itself is added."""
    for in_bytes, group in groupby(symbols, lambda symbol: bool(BYTE_PIECE.fullmatch(symbol.piece))):
        if not in_bytes:
            yield from group
            continue
        for character in b"".join(symbol.data for symbol in group).decode():
            data = character.encode()
            yield Symbol(character, data, len(data) > 1 and _is_letters(data), len(data) > 1)


def _alphabet() -> defaultdict[str, str]:
    """A character for each piece, as it is met."""
    points = count(0x10000)
    return defaultdict(lambda: chr(next(points)))


def _merges(file: BpeFile, words: Words, most: int) -> list[Symbol]:
    letter = _alphabet()
    known = {letter[symbol.piece]: symbol for run in words.runs for symbol in run}
    learner = tokenizers.Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    size = len(letter) + most + most // 10 + 10  # some to spare, for those that are refused below
    learner.train_from_iterator(
        [
            f"{''.join(letter[one.piece] for one in run)} " * times
            for run, times in words.runs.items()
            if run[1:]
        ],
        trainers.BpeTrainer(vocab_size=size, min_frequency=LEAST_SEEN, show_progress=False),
    )
    merges: dict[str, Symbol] = {}
    for first, second in json.loads(learner.to_str())["model"]["merges"]:
        if (left := known.get(first)) and (right := known.get(second)):
            piece = left.piece + right.piece.removeprefix(file.continuation)
            if piece not in merges and not file.has(piece):  # or text could turn into a special token
                made = Symbol(piece, left.data + right.data, parts=(left.piece, right.piece))
                known[first + second] = merges[piece] = made
    return list(merges.values())


def _savings(added: list[Symbol], words: Words) -> list[int]:
    """The tokens that each one saves. A merge saves one each time it is made, even on the way to another."""
    letter, pairs = _alphabet(), []
    texts = {"".join(letter[one.piece] for one in run): times for run, times in words.runs.items()}
    for one in (one for one in added if one.parts):
        pairs.append(pair := (letter[one.parts[0]], letter[one.parts[1]]))
        letter[one.piece] = "".join(pair)
    model = models.BPE({spelling: at for at, spelling in enumerate(letter.values())}, pairs)
    made = Counter[str]()
    for text, times in texts.items():
        for token in model.tokenize(text):
            made[token.value] += times
    for left, right in reversed(pairs):
        made[left] += made[left + right]
        made[right] += made[left + right]
    return [made[letter[one.piece]] * (1 if one.parts else len(one.data) - 1) for one in added]
