"""The limits that hold across the product. Each is refused at once, by name."""

from tokviz.errors import LimitError

MAX_CHARACTERS = 2_000_000
MAX_FILE_BYTES = 100_000_000
"""Also what a gzipped file, or one file of a zip, may unpack to."""
MAX_UNPACKED_BYTES = 1_000_000_000
"""Of a whole zip or workbook."""
MAX_FILES = 50_000
MAX_DEPTH = 64
"""Of folders in folders, and of keys in a translation file."""
MAX_TOKENIZERS = 8
MAX_LINK_BYTES = 8_000


def check_text(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"The text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. "
            "Split it, or audit it as rows."
        )


def check_file(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(f"{name} is over the limit of {MAX_FILE_BYTES // 10**6} MB a file. Split it.")


def check_tokenizers(count: int) -> None:
    if count > MAX_TOKENIZERS:
        raise LimitError(f"That is {count} tokenizers; the limit is {MAX_TOKENIZERS} at a time. Remove some.")
