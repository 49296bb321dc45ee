"""Claude, whose tokenizer is not published, as the `ctok` package reconstructs it from the API's counts.

`ctok` gives one cheapest tiling of a rewritten text, in which marks stand for case and the edges of words:

    Hello world   →   ⟨shift⟩⟨bow⟩hello⟨eow⟩  ⟨bow⟩world⟨eow⟩

Their number is the API's. Where they fall is one possibility, and no ID is known.
"""

import hashlib
import json
import re
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import metadata
from typing import Any

import numpy as np

from tokviz.engines.alignment import Normalizer, align_by_place
from tokviz.engines.base import Cut, as_ids
from tokviz.engines.baselines import NoVocabulary
from tokviz.engines.spans import Spelling, spell
from tokviz.errors import Cause, InputError, UnavailableError
from tokviz.text import Ints, count_between, edges_of, well_formed
from tokviz.tokenization import Basis, Change, Tokenization

REQUIREMENT = "ctok==1.3.0"

_FRAME = "⟨pad⟩"
# Each mark is held as a byte that UTF-8 never uses.
_MARKS = {"⟨shift⟩": b"\xfc", "⟨caps⟩": b"\xfc", "⟨bow⟩": b"\xfd", "⟨eow⟩": b"\xfe"}
_FIRST_MARK = 0xFC
_ATOM = re.compile("(⟨[^⟩]+⟩)")
# The mark that opens a word stands for a space where it follows a word's end, or begins the text.
_SPACE_MARK = re.compile(rb"(?:(?<=\xfe)|(?<=\xfe\xfc)|\A|(?<=\A\xfc))\xfd")

# ctok is pure Python, so a long text would keep every other thread waiting for the interpreter.
_WORTH_A_PROCESS = 10_000
_WORKER = """
import json, sys, ctok
for version, texts in map(json.loads, sys.stdin):
    print(json.dumps([ctok.tokenize(text, version) for text in texts]), flush=True)
"""
_LEAVES_IT_LARGE = 10_000_000
"""Bytes of an answer after which a worker is let go, since Python keeps the memory that it took."""

_idle_workers: list["subprocess.Popen[bytes]"] = []


def not_installed() -> UnavailableError:
    return UnavailableError(
        Cause.NOT_INSTALLED,
        "Claude is counted by the ctok package, which is not installed. In tokviz's environment, run: "
        f"python -m pip install --ignore-requires-python {REQUIREMENT}",
    )


class ClaudeTokenizer(NoVocabulary):
    """`version` names one of ctok's families, such as "4.8"."""

    algorithm = "Fewest pieces"
    basis = Basis.RECONSTRUCTED
    caveat = "The count is an unofficial reconstruction, and the cuts are one possibility."
    fixed_rule = "the fewest known pieces that spell it are taken, one of possibly several such choices"
    is_slow = True
    words_stand_alone = True  # no piece reaches over the edge of a word, which a test holds

    def __init__(self, name: str, version: str) -> None:
        import ctok

        self.name, self.version, self._tokenize = name, version, partial(ctok.tokenize, version=version)
        self.fingerprint = hashlib.sha256(f"ctok=={metadata.version('ctok')} {version}".encode()).hexdigest()
        self._normalize = partial(ctok.normalize, version=version)
        self._normalizer = Normalizer(self._normalize)
        self._pieces = _Pieces(self._normalizer)
        self.message_frame = self._tokenize("").count(_FRAME)

    def changes(self, text: str) -> list[Change]:
        return self._normalizer.changes(text)

    def batch_ids(self, texts: Sequence[str]) -> list[Ints]:
        texts = [well_formed(text)[0] for text in texts]
        is_long = sum(map(len, texts)) > _WORTH_A_PROCESS
        tilings = _in_a_process(self.version, texts) if is_long else map(self._tokenize, texts)
        # The API takes no empty message, though ctok would charge some families a token for one.
        return [
            self._pieces.keys(tiling[self.message_frame :] if text else [])
            for text, tiling in zip(texts, tilings, strict=True)
        ]

    def _ids(self, text: str, special: bool) -> Ints:
        return self.batch_ids([text])[0]

    def batch_encode(self, texts: Sequence[str]) -> list[Tokenization]:
        texts = [well_formed(text)[0] for text in texts]
        return list(map(self._result, texts, map(self._placed, texts, self.batch_ids(texts))))

    def _cut(self, text: str, special: bool) -> Cut:
        return self._placed(text, self._ids(text, special))

    def _placed(self, text: str, keys: Ints) -> Cut:
        normalized = self._normalize(text)
        spelling = _with_last_lines(_unmarked(spell(keys, self._pieces.marked.__getitem__)), normalized)
        return keys, align_by_place(text, normalized, spelling, self._normalizer), self._pieces

    def _normalizer_steps(self) -> list[str]:
        quotes = ["straightens quotes"] * (self._normalize("’") == "'")
        return ["applies NFC", "removes control characters", *quotes]

    def _pre_tokenizer_steps(self) -> list[str]:
        return ["marks the edges of words, and capitals"]


def _in_a_process(version: str, texts: list[str]) -> list[list[str]]:
    """One worker is kept for the next text. It ends with this process, which holds its input open."""
    try:
        worker = _idle_workers.pop()
    except IndexError:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        # A traceback could quote the text.
        worker = subprocess.Popen([sys.executable, "-P", "-c", _WORKER], stderr=subprocess.DEVNULL, **pipes)
    assert worker.stdin and worker.stdout
    answer = b""
    with suppress(OSError):
        worker.stdin.write(json.dumps([version, texts]).encode() + b"\n")
        worker.stdin.flush()
        answer = worker.stdout.readline()
    if not answer.endswith(b"\n"):
        worker.kill()
        raise InputError("Claude's count was stopped, as when memory runs out. Try again, or split the text.")
    if _idle_workers or len(answer) > _LEAVES_IT_LARGE:
        worker.communicate()
    else:
        _idle_workers.append(worker)
    return list(json.loads(answer))


def _unmarked(marked: Spelling) -> Spelling:
    data = np.frombuffer(_SPACE_MARK.sub(b" ", marked.data), dtype=np.uint8)
    kept = data < _FIRST_MARK
    return Spelling(data[kept].tobytes(), count_between(kept, edges_of(marked.lengths)))


def _with_last_lines(spelling: Spelling, normalized: str) -> Spelling:
    """Line ends that close a text share a token with the frame, so the last of its own is given them."""
    data, lengths = spelling
    if not len(lengths):
        return spelling
    fitted = data.rstrip(b"\n") + b"\n" * (len(normalized) - len(normalized.rstrip("\n")))
    return Spelling(fitted, np.diff(np.append(edges_of(lengths)[:-1].clip(max=len(fitted)), len(fitted))))


class _Pieces:
    """The pieces met so far, in ctok's notation. Their numbers are only keys, the same in every result."""

    def __init__(self, normalizer: Normalizer) -> None:
        self.changes = normalizer.changes
        self.marked: list[bytes] = []
        self._pieces: list[str] = []
        self._keys: dict[str, int] = {}
        self._lock = threading.Lock()

    def keys(self, tiling: list[str]) -> Ints:
        with self._lock:
            for piece in set(tiling).difference(self._keys):
                self._keys[piece] = len(self._pieces)
                self._pieces.append(piece)
                self.marked.append(b"".join(map(_atom_bytes, _ATOM.split(piece))))
        return as_ids(list(map(self._keys.__getitem__, tiling)))

    def piece(self, token_id: int) -> str:
        return self._pieces[token_id]

    def token_bytes(self, token_id: int) -> bytes:
        return self.marked[token_id].replace(_MARKS["⟨bow⟩"], b" ").translate(None, b"".join(_MARKS.values()))


def _atom_bytes(atom: str) -> bytes:
    return bytes.fromhex(atom[3:5]) if atom.startswith("⟨0x") else _MARKS.get(atom) or atom.encode()
