"""The calls of `ctok`, which is pure Python: a long text would keep every other thread from the interpreter.

So this file is also a worker process. It imports nothing of tokviz, and its answers are quick to take in.
"""

import os
import pickle
import subprocess
import sys
from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias

_FRAME = "⟨pad⟩"
_WORTH_A_PROCESS = 10_000
_LEAVES_IT_LARGE = 500_000
"""Characters after which a worker is let go, since Python keeps the memory that it took."""

Tilings: TypeAlias = "tuple[list[str], list[array[int]], list[str]]"
"""The distinct pieces, each text as places in that list, and each text normalized."""

_idle: list["subprocess.Popen[bytes]"] = []


def message_frame(version: str) -> int:
    import ctok

    return int(ctok.tokenize("", version).count(_FRAME))


def tile(version: str, texts: list[str]) -> Tilings:
    """Without the frame. It raises `ChildProcessError` if the worker dies."""
    length = sum(map(len, texts))
    if length <= _WORTH_A_PROCESS:
        return _tile(version, texts)
    try:
        worker = _idle.pop()
    except IndexError:  # its traceback could quote a text
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        worker = subprocess.Popen([sys.executable, "-P", __file__], stdin=pipe, stdout=pipe, stderr=nowhere)
    assert worker.stdin and worker.stdout
    try:
        pickle.dump((version, texts), worker.stdin)
        worker.stdin.flush()
        tilings: Tilings = pickle.load(worker.stdout)
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        worker.kill()
        raise ChildProcessError from error
    if _idle or length > _LEAVES_IT_LARGE:
        worker.communicate()
    else:
        _idle.append(worker)  # it ends with this process, which holds its input open
    return tilings


def _tile(version: str, texts: list[str]) -> Tilings:
    import ctok

    places: dict[str, int] = {}
    # The API takes no empty message, though ctok would charge some families a token for one.
    tilings: Iterator[list[str]] = (ctok.tokenize(text, version) if text else [] for text in texts)
    rows = [
        array("i", [places.setdefault(one, len(places)) for one in row if one != _FRAME]) for row in tilings
    ]
    return list(places), rows, [ctok.normalize(text, version) for text in texts]


if __name__ == "__main__":
    with suppress(AttributeError, OSError):  # Windows has no such call
        os.nice(10)  # the quick panes, and other people's keystrokes, come first
    with suppress(EOFError):
        while True:
            pickle.dump(_tile(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
