"""What the Hub's client raises, turned into a cause and a remedy."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tokviz.catalog import hub_cache, transfer
from tokviz.errors import Cause, TokvizError, UnavailableError

if TYPE_CHECKING:
    from huggingface_hub.errors import HfHubHTTPError

HOST = "the Hugging Face Hub"


class NoFileError(UnavailableError):
    """The repo exists, and has none of the wanted files. `names` are those that it has, if it lists them."""

    def __init__(self, repo: str, names: Collection[str] = ()) -> None:
        super().__init__(Cause.NOT_FOUND, f"{repo} does not have the file. Check its page on the Hub.")
        self.names = names


class NoFileOrRepoError(UnavailableError):
    """A mirror says the same of a file that a repo lacks as of a repo that it lacks."""


@contextmanager
def explained(repo: str) -> Iterator[None]:
    """Turn what `huggingface_hub` raises into an `UnavailableError`."""
    from huggingface_hub import errors
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    try:
        yield
    except TokvizError:
        raise
    except Exception as raised:
        # A refusal may surface as "not in the cache", with the real reason as its cause.
        error = raised.__cause__ if isinstance(raised.__cause__, errors.HfHubHTTPError) else raised
        if isinstance(error, errors.HfHubHTTPError):
            raise _refusal(repo, error) from raised
        if isinstance(error, errors.HFValidationError):
            raise UnavailableError(Cause.NOT_FOUND, _not_found(repo)) from raised
        if isinstance(error, httpx.TimeoutException):
            raise transfer.silent(repo, HOST) from raised
        if isinstance(error, OSError) and (error.filename or transfer.is_full(error)):
            raise transfer.unwritable(repo, error, hub_cache.setting(), hub_cache.root()) from raised
        raise transfer.unreachable(repo, HOST) from raised


def _refusal(repo: str, error: "HfHubHTTPError") -> UnavailableError:
    from huggingface_hub import errors
    from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]

    status, headers = error.response.status_code, error.response.headers
    if isinstance(error, errors.GatedRepoError):  # a kind of RepositoryNotFoundError, so it goes first
        return UnavailableError(
            Cause.GATED,
            f"{repo} is gated. Accept its terms at huggingface.co/{repo}, set HF_TOKEN and try again.",
        )
    if isinstance(error, errors.RemoteEntryNotFoundError):
        return NoFileError(repo)
    if isinstance(error, errors.RevisionNotFoundError):
        return UnavailableError(
            Cause.NOT_FOUND, f"{repo} has no such branch, tag or commit. Check the address."
        )
    if isinstance(error, errors.RepositoryNotFoundError):
        return UnavailableError(Cause.NOT_FOUND, _not_found(repo))
    if status in (404, 410):
        return NoFileOrRepoError(Cause.NOT_FOUND, _not_found(repo, " or has no such file"))
    if status in (401, 403):
        return UnavailableError(
            Cause.FORBIDDEN,
            f"{repo} could not be downloaded: access was refused ({status}). Check that HF_TOKEN is valid "
            "and may read this repo, and that no proxy or mirror blocks it.",
        )
    limit = parse_ratelimit_headers(headers) if status == 429 else None
    refusal = transfer.refused(repo, HOST, status, headers, limit.reset_in_seconds if limit else 0)
    if refusal.cause is Cause.RATE_LIMITED:
        return UnavailableError(refusal.cause, f"{refusal} With HF_TOKEN set, the limit is your own.")
    return refusal


def _not_found(repo: str, otherwise: str = "") -> str:
    return (
        f"{repo} was not found on the Hub{otherwise}. Check its spelling; for a private repo, set HF_TOKEN."
    )


def not_served(repo: str, file: str) -> UnavailableError:
    return UnavailableError(
        Cause.NOT_FOUND,
        f"{repo} has a {file}, which the server did not send. "
        "Try again later, or without a mirror (HF_ENDPOINT).",
    )
