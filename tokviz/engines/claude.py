"""Claude, whose tokenizer is not published, as the `ctok` package reconstructs it from the API's counts.

`ctok` gives one cheapest tiling of a rewritten text, in which marks stand for case and the edges of words:

    Hello world   →   ⟨shift⟩⟨bow⟩hello⟨eow⟩  ⟨bow⟩world⟨eow⟩

Their number is the API's. Where they fall is one possibility, and no ID is known.
"""

import hashlib
import re
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import metadata

import numpy as np

from tokviz.engines import ctok_worker
from tokviz.engines.alignment import Normalizer, align_by_place
from tokviz.engines.base import Cut, as_ids
from tokviz.engines.baselines import NoVocabulary
from tokviz.engines.spans import Spelling, spell
from tokviz.errors import InputError
from tokviz.text import Ints, count_between, edges_of, well_formed
from tokviz.tokenization import Basis, Change, Tokenization

# Each mark is held as a byte that UTF-8 never uses.
_CASE, _WORD_START, _WORD_END = b"\xfc\xfd\xfe"
_MARKS = {"⟨shift⟩": _CASE, "⟨caps⟩": _CASE, "⟨bow⟩": _WORD_START, "⟨eow⟩": _WORD_END}
_ATOM = re.compile("(⟨[^⟩]+⟩)")


class ClaudeTokenizer(NoVocabulary):
    """`version` names one of ctok's families, such as "4.8"."""

    algorithm = "Fewest pieces"
    basis = Basis.RECONSTRUCTED
    caveat = "The count is an unofficial reconstruction, and these boundaries are one possibility."
    fixed_rule = "it takes the fewest known pieces that spell the word"
    is_slow = True
    words_stand_alone = True  # no piece reaches over the edge of a word, which a test holds

    def __init__(self, name: str, version: str) -> None:
        import ctok

        self.name, self.version, self.message_frame = name, version, ctok_worker.message_frame(version)
        self.fingerprint = hashlib.sha256(f"ctok=={metadata.version('ctok')} {version}".encode()).hexdigest()
        self._normalizer = Normalizer(partial(ctok.normalize, version=version))
        self._pieces = _Pieces(self._normalizer)

    def changes(self, text: str) -> list[Change]:
        return self._normalizer.changes(text)

    def batch_ids(self, texts: Sequence[str]) -> list[Ints]:
        return self._tiled([well_formed(text)[0] for text in texts])[0]

    def batch_encode(self, texts: Sequence[str]) -> list[Tokenization]:
        texts = [well_formed(text)[0] for text in texts]
        return list(map(self._result, texts, self._cuts(texts)))

    def _ids(self, text: str, special: bool) -> Ints:
        return self.batch_ids([text])[0]

    def _cut(self, text: str, special: bool) -> Cut:
        return next(self._cuts([text]))

    def _cuts(self, texts: list[str]) -> Iterator[Cut]:
        for text, keys, normalized in zip(texts, *self._tiled(texts), strict=True):
            spelling = _with_last_lines(_unmarked(spell(-keys, self._pieces.marked_at)), normalized)
            yield keys, align_by_place(text, normalized, spelling, self._normalizer), self._pieces

    def _tiled(self, texts: list[str]) -> tuple[list[Ints], list[str]]:
        """Each text's pieces by their keys, and each text normalized."""
        try:
            pieces, rows, normalized = ctok_worker.tile(self.version, texts)
        except ChildProcessError as error:
            raise InputError(
                f"{self.name} was stopped, as when memory runs out. Try again, or split the text."
            ) from error
        keys = self._pieces.keys(pieces)
        return [keys.take(np.frombuffer(row, dtype=np.intc)) for row in rows], normalized

    def _normalizer_steps(self) -> list[str]:
        quotes = ["straightens quotes"] * (self._normalizer("’") == "'")
        return ["applies NFC", "removes control characters", *quotes]

    def _pre_tokenizer_steps(self) -> list[str]:
        return ["marks the edges of words, and capitals"]


def _unmarked(marked: Spelling) -> Spelling:
    """The mark that starts a word stands for a space where it follows a word's end, or begins the text."""
    data = np.frombuffer(marked.data, dtype=np.uint8).copy()
    places = np.flatnonzero(data != _CASE)
    caseless = data[places]
    before = np.append(np.uint8(_WORD_END), caseless)[:-1]
    data[places[(caseless == _WORD_START) & (before == _WORD_END)]] = ord(" ")
    kept = data < _CASE
    return Spelling(data[kept].tobytes(), count_between(kept, edges_of(marked.lengths)))


def _with_last_lines(spelling: Spelling, normalized: str) -> Spelling:
    """Line ends that close a text share a token with the frame, so the last of its own is given them."""
    data, lengths = spelling
    if not len(lengths):
        return spelling
    fitted = data.rstrip(b"\n") + b"\n" * (len(normalized) - len(normalized.rstrip("\n")))
    return Spelling(fitted, np.diff(np.append(edges_of(lengths)[:-1].clip(max=len(fitted)), len(fitted))))


class _Pieces:
    """The pieces met so far, in ctok's notation. Their keys are negative, so that none passes for an ID."""

    def __init__(self, normalizer: Normalizer) -> None:
        self.changes = normalizer.changes
        self._pieces: dict[int, tuple[str, bytes]] = {}
        self._keys: dict[str, int] = {}
        self._lock = threading.Lock()

    def keys(self, pieces: list[str]) -> Ints:
        with self._lock:
            for piece in set(pieces).difference(self._keys):
                key = self._keys[piece] = -1 - len(self._keys)
                self._pieces[key] = piece, b"".join(map(_atom_bytes, _ATOM.split(piece)))
        return as_ids(list(map(self._keys.__getitem__, pieces)))

    def marked_at(self, negated_key: int) -> bytes:
        return self._pieces[-negated_key][1]

    def piece(self, token_id: int) -> str:
        return self._pieces[token_id][0]

    def token_bytes(self, token_id: int) -> bytes:
        spaced = self._pieces[token_id][1].replace(bytes([_WORD_START]), b" ")
        return spaced.translate(None, bytes([_CASE, _WORD_END]))


def _atom_bytes(atom: str) -> bytes:
    if atom in _MARKS:
        return bytes([_MARKS[atom]])
    return bytes.fromhex(atom[3:5]) if atom.startswith("⟨0x") else atom.encode()
