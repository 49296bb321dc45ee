"""A published tokenizer loads once, when first asked for, and is then shared."""

import copy
import importlib.util
import os
import threading
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from tokviz.catalog import downloads, folders, formats, ollama
from tokviz.catalog.downloads import State
from tokviz.catalog.entries import FILE_ENDINGS, Entry, named, resolve
from tokviz.catalog.transfer import Progress, is_offline
from tokviz.engines import Tokenizer
from tokviz.errors import Cause, InputError, TokvizError, UnavailableError
from tokviz.paths import read_file
from tokviz.tokenization import Basis

_loaded: dict[Entry, Tokenizer] = {}
_locks: dict[tuple[str, ...], threading.Lock] = {}


def load(name: str | os.PathLike[str], *, pattern: str | None = None) -> Tokenizer:
    """Load a tokenizer by a catalog name, a model's name, a Hub repo (`owner/name`), `ollama:NAME` or a path.

    What is not on disk is downloaded. `pattern` is for a `.tiktoken` file: gpt2, cl100k, o200k or llama3.
    """
    try:
        if not isinstance(name, str) or names_file(name):
            path = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's may raise
            return folders.read_path(os.fspath(name), path, pattern)
        if ollama.names_model(name):
            return ollama.load(name)
        return load_entry(with_pattern(resolve(name), pattern))
    except TokvizError as error:
        if {f"ollama:{name}", f"ollama:{name}:latest"} & set(ollama.installed()):
            error.args = (f"{error} Ollama has a model of that name: for it, give ollama:{name}",)
        raise


def with_pattern(entry: Entry, pattern: str | None) -> Entry:
    """The catalog knows how its own files split text, so a pattern is for other repos alone."""
    return replace(entry, pattern=pattern) if pattern and not entry.models else entry


def names_file(name: str) -> bool:
    """Whether a name means a path. A catalog name wins over a file that happens to have it."""
    if ollama.names_model(name):
        return False
    try:
        entry = resolve(name)
    except InputError:
        if "/" in name or "\\" in name:
            return not name.lower().startswith(("http://", "https://"))
    else:
        if entry.models:  # a model's name is matched loosely, and people name their fine-tunes' folders so
            return not (named(name) or name.lower() == entry.repo.lower()) and _holds_tokenizer(name)
        if name.strip() != entry.repo:  # an address on the Hub
            return False
    return name.lower().endswith(FILE_ENDINGS) or os.path.exists(name)  # noqa: PTH110 - Path's may raise


def _holds_tokenizer(folder: str) -> bool:
    try:
        return bool(folders.files_to_read([path.name for path in Path(folder).iterdir()]))
    except (OSError, ValueError):
        return False


def is_available(entry: Entry) -> bool:
    """Whether the entry can be loaded without a network."""
    if entry.is_computed:
        return not entry.library or importlib.util.find_spec(entry.library) is not None
    return entry in _loaded or downloads.on_disk(entry) is not None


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
    if entry.is_computed and not is_available(entry):
        raise UnavailableError(
            Cause.NOT_INSTALLED,
            f"{entry.models[0]} is counted by {entry.source}, which is not installed. "
            f"In tokviz's environment, run: python -m pip install {entry.install or entry.library}",
        )
    if fetch and entry not in _loaded:
        with suppress(TokvizError):  # the copy that is there will do
            complete(entry, progress)
    damaged = False
    try:
        if tokenizer := _from_disk(entry):
            return tokenizer
    except UnavailableError:  # a damaged copy, which a new download may mend
        if not downloads.is_downloadable(entry) or is_offline() or not fetch:
            raise
        damaged = True
    if fetch:  # outside the lock, so that a stalled download never holds up a second try
        _download(entry, progress, again=damaged)
    if tokenizer := _from_disk(entry):
        return tokenizer
    raise UnavailableError(
        Cause.NOT_ALLOWED,
        f"{entry.name} is not on this server, and visitors cannot start downloads. "
        f"Ask the host to run `tokviz fetch {entry.name}`.",
    )


def may_be_completed(entry: Entry) -> bool:
    """Whether its copy may lack files that would change its tokens, and the Hub may be asked for them."""
    return not is_offline() and downloads.find(entry).state is State.UNCONFIRMED


def complete(entry: Entry, progress: Progress, *, update: bool = False) -> None:
    """Get any files that a repo's copy may lack, or with `update`, those of its newest commit."""
    if may_be_completed(entry) or (update and downloads.is_whole_repo(entry)):
        _download(entry, progress, update=update)


def _download(entry: Entry, progress: Progress, *, again: bool = False, update: bool = False) -> None:
    """A repo's new files are read before they are kept, and that reading is not repeated."""
    tried: list[Tokenizer] = []
    downloads.download(
        entry, progress, again=again, update=update, read=lambda path: tried.append(_read_repo(entry, path))
    )
    if tried:
        _loaded[entry] = tried[-1]


def _from_disk(entry: Entry) -> Tokenizer | None:
    if entry in _loaded:
        return loaded(entry)
    if is_available(entry):
        with _locks.setdefault(downloads.source_of(entry), threading.Lock()):
            if entry not in _loaded:
                _loaded[entry] = _shared(entry) or _read(entry)
    elif downloads.find(entry).state is State.DAMAGED:
        raise _damaged(entry)
    return loaded(entry)


def _shared(entry: Entry) -> Tokenizer | None:
    """Another entry's tokenizer under this one's name, if both read the same files in the same way."""

    def recipe(one: Entry) -> tuple[str, ...]:
        return *downloads.source_of(one), one.format, one.encoding, one.pattern

    for other, tokenizer in _loaded.copy().items():
        if recipe(other) == recipe(entry):
            twin = copy.copy(tokenizer)
            twin.name = entry.name
            return twin
    return None


def _read(entry: Entry) -> Tokenizer:
    if entry.is_computed:
        return formats.computed(entry)
    path = downloads.on_disk(entry)
    if path is None:
        raise _damaged(entry)
    if downloads.is_whole_repo(entry):
        return _read_repo(entry, path)
    data = read_file(path)
    if entry.sha256 and formats.fingerprint(data) != entry.sha256:
        raise _damaged(entry)
    return formats.from_entry(entry, path, data)


def _read_repo(entry: Entry, path: Path) -> Tokenizer:
    return folders.read(entry.name, path, entry.pattern or None)


def _damaged(entry: Entry) -> UnavailableError:
    return UnavailableError(
        Cause.DAMAGED,
        f"The saved copy of {entry.name} is damaged. Run `tokviz fetch {entry.name}` with a connection.",
    )
