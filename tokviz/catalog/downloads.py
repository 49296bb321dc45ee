"""Published tokenizers' files: whether they are on disk, and how they get there."""

import hashlib
import importlib.util
import os
from collections.abc import Callable, Collection
from enum import Enum, auto
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tokviz.catalog import folders, hub, hub_cache, transfer
from tokviz.catalog.entries import Entry
from tokviz.catalog.transfer import Progress
from tokviz.errors import Cause, UnavailableError
from tokviz.paths import cache_dir

FILE_NAMES = folders.FILE_NAMES


class State(Enum):
    COMPLETE = auto()
    UNCONFIRMED = auto()
    """It can be read, but another program or an earlier tokviz fetched it, perhaps without its companions."""
    DAMAGED = auto()
    MISSING = auto()


class Copy(NamedTuple):
    state: State
    path: Path | None = None
    """Of the main file, unless the copy is missing or damaged."""


def on_disk(entry: Entry) -> Path | None:
    """The vocabulary's file, if it is there and whole. It never asks the network."""
    return find(entry).path


def is_downloadable(entry: Entry) -> bool:
    return bool(entry.url or entry.repo) and not entry.package


def is_whole_repo(entry: Entry) -> bool:
    """Whether it is read with its companions, as transformers reads it. A pinned entry is one file."""
    return bool(entry.repo) and not (entry.url or entry.package or entry.sha256)


def source_of(entry: Entry) -> tuple[str, ...]:
    """Equal for entries that share their files."""
    if entry.url or entry.package or entry.repo:
        return (
            entry.url or entry.package or entry.repo,
            entry.revision,
            entry.subfolder,
            entry.file,
            entry.sha256,
        )
    return (entry.name,)


def find(entry: Entry) -> Copy:
    if entry.package:
        spec = importlib.util.find_spec(entry.package)
        found = Path(spec.origin).parent / entry.file if spec and spec.origin else None
        return Copy(State.COMPLETE, found) if found else Copy(State.MISSING)
    if entry.url:
        path = _url_path(entry)
        if hub_cache.is_whole(path, sha256=entry.sha256):
            return Copy(State.COMPLETE, path)
        return Copy(State.DAMAGED if os.path.isfile(path) else State.MISSING)  # noqa: PTH113 - Path's may raise
    if not entry.repo:
        return Copy(State.MISSING)
    return find_in_cache(_wanted(entry)) if is_whole_repo(entry) else _find_pinned(entry)


def find_in_cache(wanted: hub.Wanted) -> Copy:
    receipt, commit = wanted.receipt, wanted.cached_commit
    if not commit:
        return Copy(State.MISSING)
    folder = hub_cache.snapshot(wanted.repo, commit)
    # Only this folder's files: the cache cannot say whether the repo has a better one than another folder's.
    beside = hub_cache.files_of(wanted.repo, commit, PurePosixPath(wanted.candidates[0]).parent)
    sizes = receipt.sizes if receipt else dict.fromkeys(wanted.choose(beside))
    if not sizes:
        return Copy(State.MISSING)
    if not all(hub_cache.is_whole(folder / file, size) for file, size in sizes.items()):
        return Copy(State.DAMAGED)
    return Copy(State.COMPLETE if receipt else State.UNCONFIRMED, folder / next(iter(sizes)))


def _find_pinned(entry: Entry) -> Copy:
    """Its hash says which file it is, so any commit's copy will do, wherever `main` has since moved."""
    state = State.MISSING
    for revision in (entry.revision, *hub_cache.commits(entry.repo)):
        if path := hub.cached(entry.repo, entry.file, revision):
            if hub_cache.is_whole(path, sha256=entry.sha256):
                return Copy(State.COMPLETE, path)
            is_the_pinned_commit = revision == entry.revision and hub_cache.COMMIT.fullmatch(revision)
            if is_the_pinned_commit or not hub_cache.is_whole(path):
                state = State.DAMAGED
    return Copy(state)


def download(
    entry: Entry,
    progress: Progress,
    *,
    again: bool = False,
    update: bool = False,
    read: Callable[[Path], object] | None = None,
) -> Path:
    """Get the entry's files. If that fails, whatever was on disk stays as it was.

    A repo keeps to the commit that is in the cache, unless `update`. `again` replaces a damaged copy. `read`
    replaces the trial reading of a repo's new files, for a caller that wants the tokenizer.
    """
    if not is_downloadable(entry):
        raise UnavailableError(
            Cause.NOT_INSTALLED,
            f"{entry.name} is not downloaded, but comes with tokviz. Install tokviz again.",
        )
    transfer.check_online(entry.name)
    if entry.url:
        return _download_url(entry, progress)

    def check(path: Path, file: hub_cache.File, commit: str) -> None:
        if entry.sha256:
            _check_hash(entry, file, commit)
        elif read:
            read(path)
        else:
            folders.read(entry.name, path, entry.pattern or None)

    wanted = _wanted(entry)
    try:
        return hub.fetch(wanted, progress, check, commit="" if update else wanted.cached_commit, again=again)
    except hub.NoFileError as error:
        raise _no_tokenizer(entry, error.names) from error


def _wanted(entry: Entry) -> hub.Wanted:
    def beside(file: str) -> tuple[str, ...]:
        is_alone = entry.sha256 or file.lower().endswith(".gguf") or not PurePosixPath(file).name
        return () if is_alone else folders.companions(file)

    def choose(names: Collection[str]) -> list[str]:
        files = (entry.file,) if entry.file else folders.files_to_read(sorted(names), entry.subfolder)
        if not files or files[0] not in names:
            return []
        return [file for file in (files[0], *beside(files[0])) if file in names]

    mains = [entry.file] if entry.file else [str(PurePosixPath(entry.subfolder, name)) for name in FILE_NAMES]
    candidates = dict.fromkeys([*mains, *(file for main in mains for file in beside(main))])
    kind = "pinned" if entry.sha256 else "file" if entry.file else "folder"
    return hub.Wanted(entry.name, entry.repo, entry.revision, choose, tuple(candidates), kind)


def _check_hash(entry: Entry, file: hub_cache.File, commit: str) -> None:
    if hashlib.sha256(file.data).hexdigest() == entry.sha256:
        return
    is_a_web_page = file.data.lstrip()[:9].lower().startswith((b"<!doctype", b"<html"))
    if commit == entry.revision or is_a_web_page:
        raise transfer.not_the_file(entry.name)
    raise UnavailableError(
        Cause.CHANGED,
        f"The publisher's file for {entry.name} has changed since this release of tokviz. Upgrade tokviz, "
        f"or use the new file by its address: huggingface.co/{entry.repo}/tree/{commit}",
    )


def _no_tokenizer(entry: Entry, names: Collection[str]) -> UnavailableError:
    if entry.file:
        remedy = "Upgrade tokviz." if entry.models else "Check the address."
        return UnavailableError(Cause.NOT_FOUND, f"{entry.repo} has no file {entry.file}. {remedy}")
    remedy = "Choose a language model's repo."
    parents = sorted({str(path.parent) for path in map(PurePosixPath, names) if path.name in FILE_NAMES})
    if any(name.lower().endswith(".gguf") for name in names):
        remedy = (
            "Download one of its GGUF files and give the path, or name the repo that it was converted from."
        )
    if elsewhere := [parent for parent in parents if parent != (entry.subfolder or ".")]:
        address = f"huggingface.co/{entry.repo}/tree/{entry.revision}/{elsewhere[0]}".removesuffix("/.")
        remedy = f"Name the folder that has one: {address}"
    return UnavailableError(
        Cause.NOT_A_TOKENIZER, f"{entry.name} holds no tokenizer file, such as tokenizer.json. {remedy}"
    )


def _url_path(entry: Entry) -> Path:
    if entry.format != "openai":
        return cache_dir() / "tokenizers" / entry.sha256
    # Where tiktoken will look for it. Left alone, it would use the temporary folder.
    if not os.environ.get("TIKTOKEN_CACHE_DIR"):
        os.environ["TIKTOKEN_CACHE_DIR"] = str(cache_dir() / "tiktoken")
    return Path(os.environ["TIKTOKEN_CACHE_DIR"], hashlib.sha1(entry.url.encode()).hexdigest())


def _download_url(entry: Entry, progress: Progress) -> Path:
    """It fills tiktoken's cache too, since tiktoken's download has no time-out and reports no progress."""
    host = entry.source if entry.publisher else "its download host"
    data = transfer.from_url(entry.name, host, entry.url, progress)
    if hashlib.sha256(data).hexdigest() != entry.sha256:
        raise transfer.not_the_file(entry.name)
    path = _url_path(entry)
    try:
        hub_cache.write(path, data)
    except OSError as error:
        setting = "TOKVIZ_CACHE_DIR" if path.is_relative_to(cache_dir()) else "TIKTOKEN_CACHE_DIR"
        raise transfer.unwritable(entry.name, error, setting, path.parent) from error
    return path
