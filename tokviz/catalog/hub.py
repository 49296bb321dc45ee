"""Files from the Hugging Face Hub: all that belong together or none of them.

The Hub's client supplies the addresses, the token and the connection. Its `hf_hub_download` is not used: it
reports only every 10 MiB, sleeps through refusals, and changes the cache before anything has been checked.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from tokviz.catalog import hub_cache, transfer
from tokviz.catalog.hub_cache import File
from tokviz.catalog.hub_errors import HOST, NoFileError, NoFileOrRepoError, explained, not_served
from tokviz.catalog.transfer import (
    TIMEOUT_SECONDS,
    Progress,
    check_online,
    is_offline,
    unreachable,
    unwritable,
)
from tokviz.errors import Cause, InputError, UnavailableError

__all__ = [
    "TIMEOUT_SECONDS",
    "NoFileError",
    "Progress",
    "Wanted",
    "cached",
    "check_online",
    "download",
    "explained",
    "fetch",
    "is_offline",
    "look_up",
    "stream",
    "unreachable",
    "unwritable",
]

# What may be true of an old commit and not of the newest. Mirrors often hold only the newest.
_OF_ONE_COMMIT = (Cause.NOT_FOUND, Cause.FORBIDDEN, Cause.NOT_A_TOKENIZER, Cause.CHANGED)

Check = Callable[[Path, File, str], object]
"""Given the main file's path among the rest, that file and its commit, it raises if they are of no use."""


@dataclass(frozen=True)
class Wanted:
    """Some files of a repo that belong together."""

    name: str
    repo: str
    revision: str
    choose: Callable[[Collection[str]], Sequence[str]]
    """Of the files that a repo has, those to take, the main one first."""
    candidates: tuple[str, ...]
    """The names to try one by one, where the repo's files cannot be listed."""
    kind: str
    """It tells this download's receipt from that of another with the same first candidate."""

    def __post_init__(self) -> None:
        if not all(map(_is_inside, (self.revision, *self.candidates))):
            raise InputError(
                f"{self.name} is not a place in a repo. Copy the address from its page on the Hub."
            )

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.revision}:{self.candidates[0]}"

    @property
    def receipt(self) -> hub_cache.Receipt | None:
        return hub_cache.receipt(self.repo, self.key)

    @property
    def cached_commit(self) -> str:
        receipt = self.receipt
        return receipt.commit if receipt else hub_cache.commit_of(self.repo, self.revision)


class Remote(NamedTuple):
    commit: str
    etag: str
    size: int


def cached(repo: str, file: str, revision: str = "main") -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repo, file, revision=revision)
    return Path(found) if isinstance(found, str) else None


def download(
    repo: str, files: Sequence[str], revision: str, progress: Progress, *, again: bool = False
) -> Path | None:
    """The path in the Hub's cache of the first of these files that the repo has, or None if it has none."""

    def first(names: Collection[str]) -> list[str]:
        return [file for file in files if file in names][:1]

    try:
        return fetch(
            Wanted(repo, repo, revision, first, (*files,), "first"), progress, lambda *_: None, again=again
        )
    except NoFileError:
        return None


def fetch(wanted: Wanted, progress: Progress, check: Check, *, commit: str = "", again: bool = False) -> Path:
    """Put the files in the cache once all have arrived and passed `check`, and give the main one's path.

    They come from `commit` if that will do, and otherwise from the newest of their revision. `again`
    downloads even those that seem whole.
    """
    check_online(wanted.name)
    if commit not in ("", wanted.revision):
        try:
            return _fetch_at(commit, wanted, progress, check, again)
        except UnavailableError as error:
            if error.cause not in _OF_ONE_COMMIT:
                raise
    return _fetch_at(wanted.revision, wanted, progress, check, again)


def _fetch_at(revision: str, wanted: Wanted, progress: Progress, check: Check, again: bool) -> Path:
    remotes = _find(wanted, revision, progress)
    main = next(iter(remotes))
    commit = remotes[main].commit
    for file, remote in remotes.items():
        transfer.check_size(f"{wanted.repo}/{file}", remote.size)
    files = _receive(wanted, remotes, progress, again)
    try:
        with hub_cache.staged(files) as staging:
            try:
                check(staging / main, files[main], commit)
            except UnavailableError as error:
                if any(file.matches_etag is False for file in files.values()):
                    raise transfer.not_the_file(wanted.name) from error
                raise
            hub_cache.keep(wanted.repo, wanted.revision, commit, wanted.key, files, staging)
    except OSError as error:
        raise unwritable(wanted.name, error, hub_cache.setting(), hub_cache.root()) from error
    return hub_cache.snapshot(wanted.repo, commit) / main


def _find(wanted: Wanted, revision: str, progress: Progress) -> dict[str, Remote]:
    """The files to download, all of one commit."""
    progress(0, 0)
    listing, limited = None, None
    try:
        listing = _list(wanted.repo, revision) if len(wanted.candidates) > 1 else None
    except UnavailableError as error:  # a mirror may lack the API, and the Hub limits it apart from files
        if error.cause is Cause.OFFLINE:
            raise
        limited = error if error.cause is Cause.RATE_LIMITED else None
    names = set(wanted.candidates if listing is None else listing)
    remotes: dict[str, Remote] = {}
    missing: UnavailableError = NoFileError(wanted.repo, listing or ())
    while (chosen := wanted.choose(names)) and (file := next((f for f in chosen if f not in remotes), "")):
        progress(0, 0)
        try:
            remotes[file] = look_up(wanted.repo, file, revision)
            revision = remotes[file].commit
        except (NoFileError, NoFileOrRepoError) as error:
            if listing is not None:  # to go on without it would give other tokens
                raise not_served(wanted.repo, file) from error
            names.remove(file)
            missing = error
    if not chosen:
        raise limited or missing  # only a listing finds a file with a name of its own
    return {file: remotes[file] for file in chosen}


def _list(repo: str, revision: str) -> list[str] | None:
    """None where the answer is not a listing."""
    from huggingface_hub import model_info

    with explained(repo), suppress(ValueError, TypeError, LookupError):
        if siblings := model_info(repo, revision=revision, timeout=transfer.timeout()).siblings:
            return [file.rfilename for file in siblings if _is_inside(file.rfilename)]
    return None


def look_up(repo: str, file: str, revision: str) -> Remote:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with explained(repo):
        found = get_hf_file_metadata(hf_hub_url(repo, file, revision=revision), timeout=transfer.timeout())
    if not found.commit_hash or not hub_cache.COMMIT.fullmatch(found.commit_hash):
        raise UnavailableError(
            Cause.OFFLINE,
            f"{repo} could not be downloaded: something other than {HOST} answered, such as a wifi sign-in "
            "page. Check the connection, and HF_ENDPOINT if it is set.",
        )
    return Remote(found.commit_hash, found.etag or "", found.size or 0)


def _receive(
    wanted: Wanted, remotes: Mapping[str, Remote], progress: Progress, again: bool
) -> dict[str, File]:
    files: dict[str, File] = {}
    total = sum(remote.size for remote in remotes.values())

    def report(done: int, _: int) -> None:
        progress(done + sum(len(file.data) for file in files.values()), total)

    for name, (commit, etag, size) in remotes.items():
        path = hub_cache.snapshot(wanted.repo, commit) / name
        file = File(path.read_bytes(), etag) if not again and hub_cache.is_whole(path, size) else None
        if file is None or not file.matches_etag:
            request = stream(wanted.repo, name, commit)
            file = File(transfer.receive(wanted.name, HOST, request, report, size), etag)
        files[name] = file
    done = sum(len(file.data) for file in files.values())
    progress(done, done)
    return files


def stream(repo: str, file: str, revision: str) -> transfer.Request:
    from huggingface_hub import get_session, hf_hub_url
    from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

    @contextmanager
    def request(headers: dict[str, str]) -> Iterator[transfer.Response]:
        url, headers = hf_hub_url(repo, file, revision=revision), build_hf_headers() | headers
        try:
            with (
                explained(repo),
                get_session().stream("GET", url, headers=headers, timeout=transfer.timeout()) as response,
            ):
                hf_raise_for_status(response)
                yield response.headers, response.iter_bytes()
        except (NoFileError, NoFileOrRepoError) as error:
            raise not_served(repo, file) from error

    return request


def _is_inside(path: str) -> bool:
    """Whether a name stays inside the cache's folder on every system."""
    return not any(
        part in ("", "..") or PureWindowsPath(part).drive for part in path.replace("\\", "/").split("/")
    )
