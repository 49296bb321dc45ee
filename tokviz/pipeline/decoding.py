"""From IDs back to text: what any tokenizer reads in them, and what a text loses on the way."""

import codecs
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain, groupby
from typing import NamedTuple

from tokviz.engines import Tokenizer
from tokviz.engines.round_trip import decoded_text
from tokviz.errors import InputError
from tokviz.pipeline.id_lists import find_ids
from tokviz.text import counted, listed, readable, well_formed
from tokviz.tokenization import Tokenization
from tokviz.unicode.forms import effects_of

MASKED = -100
"""In training labels, a place that the loss ignores: PyTorch's `ignore_index`."""

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_MOST_NAMED = 5
_LOSSES = {
    "folds case": "capitals",
    "strips accents": "diacritics",
    "removes characters": "invisible characters",
    "turns characters into spaces": "invisible characters",
}


def parse_ids(text: str) -> list[int]:
    """The IDs in some copied text, in order. Several lists, and the rows of a batch, follow one another.

    >>> parse_ids("tensor([[ 101, 7592,  102]], device='cuda:0')")
    [101, 7592, 102]
    >>> parse_ids('{"id": 42, "output_ids": [13225, 2375], "latency_ms": 318}')
    [13225, 2375]
    """
    return list(chain.from_iterable(one.ids for one in find_ids(text).lists if not one.is_extra))


def decode_labels(tokenizer: Tokenizer, ids: Sequence[int]) -> str:
    """`tokenizer.decode`, with a mark for each run of masked places.

    >>> import tokviz
    >>> decode_labels(tokviz.load("llama3"), [-100, -100, 9906, 1917])
    '⟨2 masked⟩Hello world'
    """
    return "".join(
        f"⟨{len(list(run))} masked⟩" if is_masked else tokenizer.decode(run)
        for is_masked, run in groupby(ids, lambda token_id: token_id == MASKED)
    )


def broken_characters(tokenizer: Tokenizer, ids: Sequence[int]) -> str:
    r"""Why the text of some IDs has bytes in hex, or "".

    >>> import tokviz
    >>> print(broken_characters(tokviz.load("byt5"), [107, 243, 162]))
    The list ends inside a character: \xf0\x9f needs the bytes of the next ID.
    """
    parts = {one: tokenizer.token_bytes(one) for one in set(ids) if tokenizer.can_decode(one)}
    data = b"".join(filter(None, map(parts.get, ids)))
    head = data[:3].removesuffix(data[:3].lstrip(_CONTINUATION_BYTES))
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    middle, tail = decoder.decode(data[len(head) :]), decoder.getstate()[0]
    causes = {
        f"The list starts inside a character: {readable(head)} needs the bytes of the ID before.": head,
        "Bytes in hex are no whole character: IDs are missing there, or another tokenizer made them.": (
            well_formed(middle)[1]
        ),
        f"The list ends inside a character: {readable(tail)} needs the bytes of the next ID.": tail,
    }
    return " ".join(cause for cause, applies in causes.items() if applies)


class Decoded(NamedTuple):
    text: str
    """What the IDs that the tokenizer has decode to."""
    problem: str
    """A sentence that names the IDs that it lacks, or ""."""


def read(tokenizer: Tokenizer, ids: Sequence[int], limit: int | None = None) -> Decoded:
    """Check every ID, and decode the first `limit`.

    >>> import tokviz
    >>> read(tokviz.load("byt5"), [107, 108, 9906])
    Decoded(text='hi', problem='It has no ID 9906: its IDs run from 0 to 258.')
    """
    absent = dict.fromkeys(
        one for one in dict.fromkeys(ids) if not (one == MASKED or tokenizer.can_decode(one))
    )
    text = decode_labels(tokenizer, [token_id for token_id in ids[:limit] if token_id not in absent])
    if not absent:
        return Decoded(text, "")
    names = listed(list(map(str, absent)), _MOST_NAMED)
    gaps = ", with gaps" if any(0 <= token_id < tokenizer.size for token_id in absent) else ""
    lacks = f"It has no ID {names}" if len(absent) == 1 else f"It lacks the IDs {names}"
    return Decoded(text, f"{lacks}: its IDs run from 0 to {tokenizer.size - 1}{gaps}.")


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
    if (returned := decoded_text(tokenizer, result)) is None:
        raise InputError(f"{tokenizer.name} has no vocabulary, so its tokens cannot be decoded.")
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
