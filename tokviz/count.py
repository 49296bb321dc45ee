"""The tokens of many files under several tokenizers, and the context windows that their total fits."""

import itertools
import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from tokviz.catalog.entries import named, of_model
from tokviz.engines import Tokenizer
from tokviz.errors import InputError, LimitError
from tokviz.files import File, Files, Skipped
from tokviz.files.reading import skipped_for
from tokviz.files.sources import Member
from tokviz.tokenization import Basis

MAX_FILE_CHARACTERS = 20_000_000
"""A file is encoded whole, which takes some libraries over 100 bytes of memory a character."""
PLAIN_SIZES = (8_000, 32_000, 128_000, 200_000, 1_000_000)

_FOR_SPEECH = re.compile("realtime|audio|live")
_BATCH_BYTES = 250_000
_LEAST_FILE_BYTES = 1_000
_BYTES_WORTH_A_COPY = 20_000_000


class FileCount(NamedTuple):
    path: str
    counts: dict[str, int]
    extracted: str = ""
    """From what, if the text that was counted is not the file's own characters."""


class Window(NamedTuple):
    tokens: int
    model: str = ""
    """The label of a model that has it. Without one, it is only a size."""


@dataclass(frozen=True)
class FileCounts:
    tokenizers: Mapping[str, Tokenizer]
    files: list[FileCount]
    """The largest first, under the first tokenizer."""
    skipped: list[Skipped]
    ignored: list[str]
    too_large: list[str]
    """Those of the skipped files that are past a limit, and so may hold any number of tokens."""
    windows: dict[str, list[Window]]

    @property
    def totals(self) -> dict[str, int]:
        return {name: sum(file.counts[name] for file in self.files) for name in self.tokenizers}

    def record(self) -> dict[str, Any]:
        totals = self.totals
        return {
            "files": [file._asdict() | {"extracted": file.extracted or None} for file in self.files],
            "skipped": [one._asdict() for one in self.skipped],
            "ignored": self.ignored,
            "totals": totals,
            "tokenizers": {name: tokenizer.identity for name, tokenizer in self.tokenizers.items()},
            "contexts": {
                name: [
                    {"tokens": size, "model": model or None, "fits": totals[name] <= size}
                    for size, model in windows
                ]
                for name, windows in self.windows.items()
            },
        }


_Outcome = FileCount | tuple[File, InputError]


def count_files(
    files: Files,
    tokenizers: Mapping[str, Tokenizer],
    *,
    markup: bool = False,
    progress: Callable[[float, float], object] = lambda done, total: None,
) -> FileCounts:
    """Each file is one text, with no special token. With `markup`, HTML counts as it is written.

    >>> import tokviz
    >>> from tokviz.files import Upload, open_files
    >>> files = open_files([Upload("a.html", b"<p>Tea"), Upload("b.py", b"pass"), Upload("c.png", b"\\0")])
    >>> found = count_files(files, {"chars": tokviz.load("chars")})
    >>> [file.path for file in found.files], found.totals, found.skipped
    (['b.py', 'a.html'], {'chars': 7}, [Skipped(path='c.png', reason='binary')])
    """
    copies, turns = sum(map(_size, files.files)) // _BYTES_WORTH_A_COPY, itertools.count()

    @cache
    def of_thread(thread: int) -> Mapping[str, Tokenizer]:
        is_own = 0 < next(turns) <= copies
        return {name: one.for_another_thread() for name, one in tokenizers.items()} if is_own else tokenizers

    def count_batch(batch: list[File]) -> list[_Outcome]:
        return _count_batch(of_thread(threading.get_ident()), markup, batch)

    outcomes: list[_Outcome] = []
    pool = ThreadPoolExecutor(os.cpu_count())  # the libraries encode without the interpreter's lock
    try:
        batches = pool.map(count_batch, _batches(files.files))
        # Meanwhile, since the price list is slow to load.
        windows = {name: context_windows(name, tokenizer) for name, tokenizer in tokenizers.items()}
        for batch in batches:
            outcomes += batch
            progress(len(outcomes), len(files.files))
    finally:
        pool.shutdown(cancel_futures=True)
    counted = [one for one in outcomes if isinstance(one, FileCount)]
    failed = [one for one in outcomes if not isinstance(one, FileCount)]
    return FileCounts(
        tokenizers,
        sorted(counted, key=lambda file: ([-count for count in file.counts.values()], file.path)),
        sorted([*files.skipped, *(skipped_for(file.path, error) for file, error in failed)]),
        files.ignored,
        sorted(file.path for file, error in failed if isinstance(error, LimitError)),
        windows,
    )


def _size(file: File) -> int:
    return max(file.source.size, _LEAST_FILE_BYTES) if isinstance(file.source, Member) else _BATCH_BYTES


def _batches(files: Sequence[File]) -> Iterator[list[File]]:
    """The largest first, so that no core is left alone with one at the end."""
    batch, held = [], 0
    for file in sorted(files, key=_size, reverse=True):
        batch.append(file)
        if (held := held + _size(file)) >= _BATCH_BYTES:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def _count_batch(tokenizers: Mapping[str, Tokenizer], markup: bool, files: list[File]) -> list[_Outcome]:
    outcomes: list[_Outcome] = []
    for file in files:
        try:
            if file.in_folder and file.path.lower().endswith(".gz"):
                raise InputError("compressed. Name it by itself to count what it holds.")
            text, reading, extracted = file.document(markup=markup)
            if len(text) > MAX_FILE_CHARACTERS:
                raise LimitError(f"over the limit of {MAX_FILE_CHARACTERS:,} characters a file. Split it.")
            counts = {name: len(tokenizer.ids(text)) for name, tokenizer in tokenizers.items()}
            outcomes.append(FileCount(file.path, counts, reading if extracted else ""))
        except InputError as error:  # a new one, since a traceback would hold on to the file's bytes
            outcomes.append((file, type(error)(str(error))))
    return outcomes


def context_windows(name: str, tokenizer: Tokenizer) -> list[Window]:
    """That of the model that `name` names; else each size that the tokenizer's models have, smallest first.

    Hosts give one model different windows, so the models are those of one host: the publisher, if it is one.
    """
    from tokviz.cost import prices

    served = {
        key: (size, its.basis)
        for key, size in prices.context_sizes().items()
        if (its := of_model(key)) and its.name == tokenizer.name
    }
    entry = named(tokenizer.name)
    is_model = name.lower() not in (tokenizer.name, *(entry.aliases if entry else ()))
    if served and is_model and (own := prices.find(name)) in served:
        return [Window(served[own][0], prices.labels()[own])]
    known = [key for key in served if served[key][1] is not Basis.ASSUMED and not _FOR_SPEECH.search(key)]
    of_host = [key for key in known if key.partition("/")[0] == known[0].partition("/")[0]]
    newest = {served[key][0]: prices.labels()[key] for key in reversed(of_host)}
    return sorted(map(Window._make, newest.items())) or list(map(Window, PLAIN_SIZES))
