"""One file over HTTP, from any host, and the cause and remedy of each way in which that fails."""

import errno
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import partial

from tokviz.errors import Cause, LimitError, UnavailableError
from tokviz.limits import MAX_FILE_BYTES
from tokviz.text import counted

Progress = Callable[[int, int], None]
"""Called with the bytes done so far and their total, which is 0 if unknown, whenever anything arrives."""

Response = tuple[Mapping[str, str], Iterable[bytes]]
"""Its headers, and its body in whatever pieces it arrives."""

Request = Callable[[dict[str, str]], AbstractContextManager[Response]]
"""Sends a GET with these headers. It raises only `UnavailableError`."""

TIMEOUT_SECONDS = 10


def timeout() -> float:
    """How long a host may stay silent. The Hub's own setting counts, as a slow mirror may need it."""
    with suppress(KeyError, ValueError):
        return max(int(os.environ["HF_HUB_DOWNLOAD_TIMEOUT"]), 0) or TIMEOUT_SECONDS
    return TIMEOUT_SECONDS


def is_offline() -> bool:
    return os.environ.get("HF_HUB_OFFLINE", "").upper() in {"1", "ON", "YES", "TRUE"}


def check_online(name: str) -> None:
    if is_offline():
        raise UnavailableError(
            Cause.OFFLINE,
            f"{name} is not on this computer, and tokviz is in offline mode. "
            f"Run `tokviz fetch {name}` with a connection, and without --offline or HF_HUB_OFFLINE.",
        )


def receive(name: str, host: str, request: Request, progress: Progress, size: int = 0) -> bytes:
    """A whole file, of this `size` if that is known. A broken download resumes for as long as it gains."""
    data, furthest = bytearray(), 0
    while True:
        rest = {"Range": f"bytes={len(data)}-", "Accept-Encoding": "identity"} if data else {}
        try:
            with request(rest) as (headers, chunks):
                if not headers.get("Content-Range", "").startswith(f"bytes {len(data)}-"):
                    data.clear()
                    declared = _length(headers)
                    if size and declared and declared != size:
                        raise not_the_file(name)
                    size = size or declared
                check_size(name, size)
                progress(len(data), size)
                for chunk in chunks:
                    data += chunk
                    check_size(name, len(data))
                    progress(len(data), size)
            if len(data) < size:
                raise unreachable(name, host)
            if 0 < size < len(data):
                raise not_the_file(name)
            progress(len(data), len(data))
            return bytes(data)
        except UnavailableError as error:
            if error.cause is not Cause.OFFLINE or len(data) <= furthest:
                raise
            furthest = len(data)


def from_url(name: str, host: str, url: str, progress: Progress) -> bytes:
    import requests
    import urllib3

    @contextmanager
    def request(headers: dict[str, str]) -> Iterator[Response]:
        try:
            with requests.get(url, headers=headers, stream=True, timeout=timeout()) as response:
                if not response.ok:
                    raise refused(name, host, response.status_code, response.headers)
                # `iter_content` would wait for a chunk to fill, and so make a slow download look dead.
                read = partial(response.raw.read1, 1 << 20, decode_content=True)
                yield response.headers, iter(read, b"")
        except (requests.Timeout, urllib3.exceptions.ReadTimeoutError) as error:
            raise silent(name, host) from error
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise unreachable(name, host) from error

    return receive(name, host, request, progress)


def _length(headers: Mapping[str, str]) -> int:
    """The size of the file, or 0. The length of a compressed body says nothing of it."""
    length = headers.get("Content-Length", "")
    return (
        int(length) if length.isdecimal() and headers.get("Content-Encoding", "identity") == "identity" else 0
    )


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        remedy = (
            "Download it yourself and give its path, of which only the header is read, "
            "or name the repo that the model was converted from."
            if name.lower().endswith(".gguf")
            else "Name the repo, or its tokenizer's file."
        )
        raise LimitError(f"{name} is over the limit of {MAX_FILE_BYTES // 10**6} MB a download. {remedy}")


def unreachable(name: str, host: str) -> UnavailableError:
    return UnavailableError(
        Cause.OFFLINE,
        f"{name} could not be downloaded: {host} did not answer, or broke off. "
        "Check the connection and try again.",
    )


def silent(name: str, host: str) -> UnavailableError:
    return UnavailableError(
        Cause.OFFLINE,
        f"{name} could not be downloaded: nothing arrived from {host} for {timeout():g} seconds. "
        "Check the connection and try again; HF_HUB_DOWNLOAD_TIMEOUT sets a longer wait.",
    )


def not_the_file(name: str) -> UnavailableError:
    return UnavailableError(
        Cause.DAMAGED,
        f"The download of {name} is damaged: it is not the published file. A wifi sign-in page or a proxy "
        "can cause this. Check the connection and try again.",
    )


def refused(
    name: str, host: str, status: int, headers: Mapping[str, str], wait: float = 0
) -> UnavailableError:
    """The error for an HTTP status. `wait` is in seconds, for a host that says it without `Retry-After`."""
    wait = _retry_after(headers.get("Retry-After", "")) or wait
    when = _duration(wait) if wait > 0 else "a few minutes"
    if status == 429:
        cause, why = (
            Cause.RATE_LIMITED,
            f"has had too many requests from this address (429). Try again in {when}.",
        )
    elif status >= 500 or status == 408:
        cause, why = Cause.SERVER_ERROR, f"is unavailable ({status}), by its own fault. Try again in {when}."
    elif status in (404, 410):
        cause, why = Cause.NOT_FOUND, f"no longer has the file ({status}). Upgrade tokviz."
    else:
        cause = Cause.FORBIDDEN
        why = f"refused access ({status}). A proxy or firewall may block it: ask to have it allowed."
    return UnavailableError(cause, f"{name} could not be downloaded: {host} {why}")


def _retry_after(value: str) -> float:
    """The header holds either seconds or a date."""
    with suppress(ValueError, OverflowError):
        return (
            float(int(value)) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
        )
    return 0


def _duration(seconds: float) -> str:
    """
    >>> _duration(1), _duration(90), _duration(601)
    ('1 second', '90 seconds', '11 minutes')
    """
    if seconds <= 300:
        return counted(math.ceil(seconds), "second")
    return counted(math.ceil(seconds / 60), "minute")


def is_full(error: OSError) -> bool:
    """Whether the disk has no room, or the user's quota of it has none."""
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def unwritable(name: str, error: OSError, setting: str, folder: object = None) -> UnavailableError:
    """`setting` is the environment variable that moves the `folder` that could not be written to."""
    place = folder or error.filename
    if is_full(error):
        return UnavailableError(
            Cause.DISK_FULL,
            f"{name} could not be saved: the disk is full ({place}). "
            f"Free some space, or set {setting} to a folder on another disk.",
        )
    return UnavailableError(
        Cause.CACHE,
        f"{name} could not be saved: {error.strerror} ({place}). "
        f"Set {setting} to a folder that you can write to.",
    )
