"""A published tokenizer loads once, when first asked for, and is then shared."""

import copy
import os
import threading
from dataclasses import replace
from functools import cache
from pathlib import Path

from tokviz.catalog import downloads, formats
from tokviz.catalog.entries import Entry, resolve
from tokviz.catalog.hub import Progress, is_offline
from tokviz.engines import Tokenizer
from tokviz.errors import Cause, InputError, UnavailableError
from tokviz.paths import read_file
from tokviz.tokenization import Basis

_FILE_ENDINGS = (".json", ".model", ".txt", ".tiktoken")

_loaded: dict[Entry, Tokenizer] = {}
_locks: dict[Entry, threading.Lock] = {}


def load(name: str | os.PathLike[str], *, pattern: str | None = None) -> Tokenizer:
    """Load a tokenizer by its catalog name, a model's name, a Hub repo (`owner/name`) or a path.

    What is not on disk is downloaded. `pattern` is for a `.tiktoken` file: gpt2, cl100k, o200k or llama3.
    """
    if isinstance(name, str) and not names_file(name):
        entry = resolve(name)
        return load_entry(entry if entry.models else replace(entry, pattern=pattern or ""))
    path = Path(name).expanduser()
    if path.is_dir():
        path = _in_folder(path)
    return formats.from_bytes(os.fspath(name), read_file(path), pattern)


def _in_folder(folder: Path) -> Path:
    for file in downloads.FILE_NAMES:
        if (folder / file).is_file():
            return folder / file
    raise InputError(
        f"{folder} holds no tokenizer file ({', '.join(downloads.FILE_NAMES)}). Name the file itself."
    )


def names_file(name: str) -> bool:
    """Whether a name means a path. A catalog name wins over a file that happens to have it."""
    try:
        if resolve(name).models:
            return False
    except InputError:
        if "/" in name or "\\" in name:
            return True
    return name.lower().endswith(_FILE_ENDINGS) or os.path.exists(name)  # noqa: PTH110 - Path's may raise


def is_available(entry: Entry) -> bool:
    """Whether the entry can be loaded without a network."""
    return entry in _loaded or entry.format == "baseline" or downloads.on_disk(entry) is not None


def loaded(entry: Entry) -> Tokenizer | None:
    tokenizer = _loaded.get(entry)
    return _assumed(tokenizer) if tokenizer and entry.basis is Basis.ASSUMED else tokenizer


@cache
def _assumed(tokenizer: Tokenizer) -> Tokenizer:
    """The same vocabulary, with results that say that the model is only assumed to use it."""
    twin = copy.copy(tokenizer)
    twin.basis = Basis.ASSUMED
    return twin


def load_entry(
    entry: Entry, progress: Progress = lambda done, total: None, *, fetch: bool = True
) -> Tokenizer:
    """Load a published tokenizer. Without `fetch`, nothing is downloaded."""
    if entry.format == "ctok" and not is_available(entry):
        from tokviz.engines.claude import not_installed

        raise not_installed()
    damaged = False
    try:
        if tokenizer := _from_disk(entry):
            return tokenizer
    except UnavailableError:  # a damaged copy, which a new download may mend
        if entry.package or is_offline() or not fetch:
            raise
        damaged = True
    if fetch:  # outside the lock, so that a stalled download never holds up a second try
        downloads.download(entry, progress, again=damaged)
    if tokenizer := _from_disk(entry):
        return tokenizer
    raise UnavailableError(
        Cause.NOT_ALLOWED,
        f"{entry.name} is not on this server, and visitors cannot start downloads. "
        f"Ask the host to run `tokviz fetch {entry.name}`.",
    )


def _from_disk(entry: Entry) -> Tokenizer | None:
    if entry not in _loaded and is_available(entry):
        with _locks.setdefault(entry, threading.Lock()):
            if entry not in _loaded:
                _loaded[entry] = _read(entry)
    return loaded(entry)


def _read(entry: Entry) -> Tokenizer:
    if entry.format == "ctok":
        from tokviz.engines.claude import ClaudeTokenizer

        return ClaudeTokenizer(entry.name, entry.encoding)
    path = downloads.on_disk(entry)
    if path is None:
        from tokviz.engines.baselines import baseline

        return baseline(entry.name)
    data = read_file(path)
    if entry.sha256 and formats.fingerprint(data) != entry.sha256:
        raise UnavailableError(
            Cause.DAMAGED,
            f"The saved copy of {entry.name} is damaged. Run `tokviz fetch {entry.name}` with a connection.",
        )
    return formats.from_entry(entry, path, data)
