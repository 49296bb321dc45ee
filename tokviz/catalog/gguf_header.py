"""The keys and values at the start of a GGUF file. The tensors after them are never read.

    "GGUF", version, number of tensors, number of keys, then for each key: its name, a type and a value

The `gguf` package makes an array of every string, which takes half a minute on a large vocabulary.
"""

import hashlib
import mmap
import struct
from typing import Any, NamedTuple

import numpy as np

from tokviz.errors import LimitError
from tokviz.limits import MAX_FILE_BYTES

MAGIC = b"GGUF"

Buffer = bytes | mmap.mmap

_STRING, _ARRAY = 8, 9
_NUMBERS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_VERSIONS = (2, 3)


class Header(NamedTuple):
    values: dict[str, Any]
    fingerprint: str
    """The SHA-256 of the `tokenizer.ggml` keys and their values, which a model's quantizations share."""


def read_header(name: str, data: Buffer) -> Header:
    """Raises ValueError, with the reason, for what is not a whole header."""
    if data[: len(MAGIC)] != MAGIC:
        raise ValueError("it does not begin with the letters GGUF")
    reader = _Reader(name, data)
    if (version := reader.number("I")) not in _VERSIONS:
        raise ValueError(f"it is in version {version} of the format, and only 2 and 3 are known")
    reader.number("Q")
    values, stored = {}, {}
    for _ in range(reader.number("Q")):
        start, key = reader.at, reader.strings(1)[0]
        if not key:
            raise ValueError("its header is damaged")
        values[key] = reader.value(reader.number("I"))
        if key.startswith("tokenizer.ggml."):
            stored[key] = data[start : reader.at]
    return Header(values, hashlib.sha256(b"".join(stored[key] for key in sorted(stored))).hexdigest())


class _Reader:
    def __init__(self, name: str, data: Buffer) -> None:
        self.name, self.data, self.at = name, data, len(MAGIC)
        self.end = min(len(data), MAX_FILE_BYTES)
        # Only the version, a small number, tells the byte order.
        self.order = ">" if data[4:6] == b"\0\0" else "<"

    def value(self, kind: int) -> Any:
        if kind == _STRING:
            return self.strings(1)[0]
        if kind != _ARRAY:
            return self.number(_code(kind))
        kind, count = self.number("I"), self.number("Q")
        if kind == _STRING:
            return self.strings(count)
        if kind == _ARRAY:
            return [self.value(kind) for _ in range(count)]
        numbers = np.dtype(self.order + _code(kind))
        return np.frombuffer(self._take(count * numbers.itemsize), numbers)

    def number(self, code: str) -> Any:
        layout = self.order + code
        return struct.unpack(layout, self._take(struct.calcsize(layout)))[0]

    def strings(self, count: int) -> list[str]:
        """Gemma has 777,000 of them, so this loop calls no method of its own."""
        self._check(self.at + 8 * count)
        data, at, end, found = self.data, self.at, self.end, []
        length_at = struct.Struct(self.order + "Q").unpack_from
        for _ in range(count):
            start = at + 8
            at = start + length_at(data, at)[0] if start <= end else start
            if at > end:
                break
            found.append(data[start:at].decode("utf-8", "backslashreplace"))
        self._check(at)
        self.at = at
        return found

    def _take(self, size: int) -> bytes:
        self._check(self.at + size)
        self.at += size
        return self.data[self.at - size : self.at]

    def _check(self, position: int) -> None:
        if position > len(self.data):
            raise ValueError("it ends inside its header, so it is cut short or damaged")
        if position > self.end:
            raise LimitError(
                f"The header of {self.name} is over the limit of {MAX_FILE_BYTES // 10**6} MB, so it may be "
                "damaged. Download it again, or choose the model's tokenizer.json."
            )


def _code(kind: int) -> str:
    if kind not in _NUMBERS:
        raise ValueError("its header is damaged")
    return _NUMBERS[kind]
