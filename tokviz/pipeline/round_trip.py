"""Text to IDs and back: whether the original returns, and what is lost on the way."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from tokviz.engines import Tokenizer
from tokviz.text import counted
from tokviz.tokenization import Tokenization
from tokviz.unicode.forms import effects_of

_LOSSES = {
    "folds case": "capitals",
    "strips accents": "diacritics",
    "removes characters": "invisible characters",
    "turns characters into spaces": "invisible characters",
}


class Stretch(NamedTuple):
    original: str
    returned: str


class RoundTrip(NamedTuple):
    stretches: list[Stretch]
    """The two texts side by side: stretches that agree take turns with those that differ."""
    losses: list[str]
    """In words, such as `capitals`. Empty if the text returns exactly."""


def round_trip(tokenizer: Tokenizer, text: str, *, special: bool = False) -> RoundTrip:
    """Encode and decode an excerpt. The comparison is too slow for a long text.

    >>> import tokviz
    >>> round_trip(tokviz.load("llama3"), "Größe  🦊").losses
    []
    """
    result = tokenizer.encode(text, special=special)
    returned = tokenizer.decode(result.ids.tolist())
    if returned == result.text:
        return RoundTrip([Stretch(returned, returned)], [])
    unknown = "" if tokenizer.unknown_id is None else tokenizer.piece(tokenizer.unknown_id)
    stretches = _compared(result.text, returned, unknown)
    return RoundTrip(stretches, list(dict.fromkeys(_losses(result, stretches))) or ["the exact spelling"])


def _compared(original: str, returned: str, unknown: str) -> list[Stretch]:
    # The letters of `[UNK]` must not be matched with letters of the text.
    unit = re.compile(f"{re.escape(unknown)}|." if unknown else ".", re.DOTALL)
    ours, theirs = unit.findall(original), unit.findall(returned)
    edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    return [Stretch("".join(ours[a:b]), "".join(theirs[c:d])) for _, a, b, c, d in edits]


def _losses(result: Tokenization, stretches: list[Stretch]) -> Iterator[str]:
    erased: set[int] = set()
    for start, end, replacement in result.changed:
        if not (source := result.text[start:end]).isspace():
            for effect in effects_of(source, replacement):
                yield _LOSSES.get(effect, "the form of some characters")
            erased.update(() if replacement else range(start, end))
    if lost := set(result.lost_mask().nonzero()[0].tolist()) - erased:
        yield counted(len(lost), "unknown character")
    if any(original.count("\n") > returned.count("\n") for original, returned in stretches):
        yield "line breaks"
    if any(_spacing(original) != _spacing(returned) for original, returned in stretches):
        yield "spacing"


def _spacing(text: str) -> list[str]:
    """The whitespace, with a line break as the space that it usually becomes."""
    return [char.replace("\n", " ") for char in text if char.isspace()]
