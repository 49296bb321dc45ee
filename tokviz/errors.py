"""One family of exceptions. Every message names the cause and the remedy, and is fit to show as it is."""

from enum import StrEnum
from typing import Self


class TokvizError(Exception):
    """Something that the user can put right. Its message suits a page and a terminal alike."""

    flags: tuple[str, ...] = ()
    """The options that do what the message advises. Only a command shows them."""

    def see(self, *flags: str) -> Self:
        self.flags = flags
        return self


class InputError(TokvizError):
    """A text, file, name or number that cannot be used as given."""


class LimitError(InputError):
    """An input past one of the stated limits."""


class Cause(StrEnum):
    OFFLINE = "offline"
    NOT_ALLOWED = "not allowed"
    NOT_INSTALLED = "not installed"
    GATED = "gated"
    FORBIDDEN = "forbidden"
    RATE_LIMITED = "rate limited"
    SERVER_ERROR = "server error"
    NOT_FOUND = "not found"
    NOT_A_TOKENIZER = "not a tokenizer"
    DAMAGED = "damaged"
    CHANGED = "changed by its publisher"
    CACHE = "cache not writable"
    DISK_FULL = "disk full"


class UnavailableError(TokvizError):
    """A tokenizer, or another published file, that cannot be had."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause
