"""The Hub's cache folder, which tokviz shares with transformers, and whether a file in it is whole.

    models--owner--name/
      blobs/HASH              a file's bytes, named by their hash
      snapshots/COMMIT/FILE   a link to them
      refs/main               the commit that transformers reads offline
      tokviz/KEY.json         a receipt: the commit and the files of one finished download

The Hub's client moves `refs/main` before a file has arrived, which hides every file of the older commit. So
tokviz writes the cache itself, never moves a ref, and finds its files by their receipt, which it writes last.
"""

import hashlib
import json
import os
import re
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

COMMIT = re.compile(r"[0-9a-f]{40}")

_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class File(NamedTuple):
    data: bytes
    etag: str

    @property
    def matches_etag(self) -> bool | None:
        """None where a mirror's ETag is not a hash."""
        return _has_hash(self.data, self.etag) if _HASH.fullmatch(self.etag) else None


class Receipt(NamedTuple):
    commit: str
    sizes: dict[str, int]
    """Of each file, the main one first."""


def root() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def setting() -> str:
    """The environment variable that moves the cache. The first overrides the second."""
    return "HF_HUB_CACHE" if os.environ.get("HF_HUB_CACHE") else "HF_HOME"


def snapshot(repo: str, commit: str) -> Path:
    return _folder(repo) / "snapshots" / commit


def commits(repo: str) -> list[str]:
    with suppress(OSError):
        return sorted(path.name for path in (_folder(repo) / "snapshots").iterdir())
    return []


def commit_of(repo: str, revision: str) -> str:
    """The commit that a branch or tag means in the cache, or "" if it is not there."""
    with suppress(OSError, ValueError):
        revision = (_folder(repo) / "refs" / revision).read_text(encoding="ascii").strip()
    return revision if COMMIT.fullmatch(revision) else ""


def files_of(repo: str, commit: str, folder: PurePosixPath) -> list[str]:
    with suppress(OSError, ValueError):
        return [
            str(folder / path.name) for path in (snapshot(repo, commit) / folder).iterdir() if path.is_file()
        ]
    return []


def receipt(repo: str, key: str) -> Receipt | None:
    """None too if its main file has since been deleted, as by `hf cache rm`."""
    with suppress(OSError, ValueError, TypeError, StopIteration):
        found = Receipt(**json.loads(_receipt_path(repo, key).read_bytes()))
        if (snapshot(repo, found.commit) / next(iter(found.sizes))).is_file():
            return found
    return None


def is_whole(path: Path, size: int | None = None, sha256: str = "") -> bool:
    """Whether a file is neither missing, empty nor cut, by all that is known of it. It is read only once."""
    try:
        status = path.stat()
        return _is_whole(path, size, sha256, (status.st_size, status.st_mtime_ns, status.st_ino))
    except OSError:
        return False


@lru_cache(maxsize=1024)
def _is_whole(path: Path, size: int | None, sha256: str, version: tuple[int, ...]) -> bool:
    data, blob = path.read_bytes(), path.resolve().name
    if sha256:
        return _has_hash(data, sha256)
    if _HASH.fullmatch(blob):
        as_downloaded = _has_hash(data, blob)
    elif size is not None:  # a cache without links, as on Windows, keeps no hashes
        as_downloaded = len(data) == size
    else:
        as_downloaded = bool(data) and path.suffix != ".json"
    # People do edit a config in the cache, and JSON that parses has not been cut.
    return as_downloaded or (path.suffix == ".json" and _parses(data))


def _has_hash(data: bytes, digest: str) -> bool:
    """The Hub names a large file by its SHA-256, and any other as git does."""
    if len(digest) == 64:
        return hashlib.sha256(data).hexdigest() == digest
    return digest in (hashlib.sha1(head + data).hexdigest() for head in (b"blob %d\0" % len(data), b""))


def _parses(data: bytes) -> bool:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return False
    return True


@contextmanager
def staged(files: Mapping[str, File]) -> Iterator[Path]:
    """A temporary folder of these files, on the cache's own disk, from which `keep` only renames them."""
    scratch = root() / ".locks"  # the one folder there that the Hub's tools do not take for a repo
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        for name, file in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.data)
        yield Path(folder)


def keep(repo: str, revision: str, commit: str, key: str, files: Mapping[str, File], staging: Path) -> None:
    """Move staged files into the cache. The main one goes last, so it is never there without the rest."""
    for name, file in reversed(list(files.items())):
        blob = file.etag if file.matches_etag else hashlib.sha256(file.data).hexdigest()
        _place(staging / name, _folder(repo) / "blobs" / blob, snapshot(repo, commit) / name)
    if not commit_of(repo, revision):
        write(_folder(repo) / "refs" / revision, commit.encode())
    sizes = {name: len(file.data) for name, file in files.items()}
    write(_receipt_path(repo, key), json.dumps(Receipt(commit, sizes)._asdict()).encode())


def _place(staged_file: Path, blob: Path, path: Path) -> None:
    from huggingface_hub import constants

    for folder in (blob.parent, path.parent):
        folder.mkdir(parents=True, exist_ok=True)
    if not constants.HF_HUB_DISABLE_SYMLINKS:
        link = staged_file.with_name(uuid.uuid4().hex)
        with suppress(OSError):  # Windows allows links only in its developer mode
            link.symlink_to(os.path.relpath(blob, path.parent))
        if link.is_symlink():
            staged_file.replace(blob)
            staged_file = link
    staged_file.replace(path)


def write(path: Path, data: bytes) -> None:
    """Replace a file whole or not at all."""
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.part")  # another process may be at it too
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def _folder(repo: str) -> Path:
    return root() / f"models--{repo.replace('/', '--')}"


def _receipt_path(repo: str, key: str) -> Path:
    return _folder(repo) / "tokviz" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
