"""A whole file as one text."""

from typing import NamedTuple

from tokviz.files.sources import PDF, Source, all_bytes, decoded, encoding_name, first_bytes, suffix_of


class Document(NamedTuple):
    text: str
    reading: str
    """How the text was got, in a few words."""
    extracted: bool = False
    """Whether the text is something else than the file's own characters."""


def is_document(source: Source) -> bool:
    return suffix_of(source) in ("docx", "html", "htm") or first_bytes(source, len(PDF)) == PDF


def read_document(source: Source, encoding: str = "utf-8", *, markup: bool = False) -> Document:
    return Document(decoded(source.name, all_bytes(source), encoding), f"Text, {encoding_name(encoding)}")
