"""Entries that say something about the text that a tokenizer was trained on, or that it never produces."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import regex

from tokviz.engines import Tokenizer
from tokviz.engines.base import as_ids
from tokviz.engines.per_tokenizer import per_tokenizer
from tokviz.text import Ints
from tokviz.unicode.findings.damage import mojibake
from tokviz.unicode.scan import Scan
from tokviz.vocabulary.index import FRAGMENT, index

LONGEST = 100
_BATCH = 2_000
_NEIGHBOURS = 3

_SCRAP = regex.compile(
    r"""</|/>|<!|<\?|-->|=["']|["']>|<[a-z][a-z0-9]*>"""  # tags and their attributes
    r"|&(?:nbsp|amp|quot|[lg]t|\#)|^ ?nbsp$"  # entities
    r"|://|%[0-9A-F]{2}|(?<![a-z])(?:https?|www|href)(?![a-z])"  # addresses
    r"|\.(?:com|org|net|edu|gov|html?|php|aspx?|jpe?g|png|gif)(?![a-zA-Z])"
)
# Mojibake too short or too damaged to repair: GPT-2's ÃÂÃÂ has lost every other character.
_STUMP = regex.compile(r"ÃÂ|ÂÃ|Ã[ƒ‚]|â€|ï¿½|Â\xa0")
_CONTROL = regex.compile(r"(?![\t\n\r])[\p{Cc}\p{Cf}]")


class OddEntries(NamedTuple):
    title: str
    meaning: str
    find: Callable[[Tokenizer], Ints]
    """It gives rows of the index."""


@per_tokenizer
def unreachable(tokenizer: Tokenizer) -> Ints:
    """Rows of the index. Special tokens and parts of a character have no text of their own to try.

    An entry is listed if every try fails, though it may still come out of some longer text.
    """
    found = index(tokenizer)
    rows = np.flatnonzero(found.ordinary & ~found.in_script(FRAGMENT)).astype(np.int32)
    for before, after in _contexts(tokenizer):
        batches = np.array_split(rows, len(rows) // _BATCH + 1)
        rows = np.concatenate([_missed(tokenizer, batch, before, after) for batch in batches])
    return rows


def _missed(tokenizer: Tokenizer, rows: Ints, before: str, after: str) -> Ints:
    found = index(tokenizer)
    results = tokenizer.batch_ids([before + found.meanings[row].decode() + after for row in rows.tolist()])
    wanted = zip(rows.tolist(), found.ids[rows].tolist(), results, strict=True)
    return as_ids([row for row, token_id, ids in wanted if token_id not in ids.tolist()])


def _contexts(tokenizer: Tokenizer) -> Iterator[tuple[str, str]]:
    """What to put before and after an entry's text.

    A tokenizer that marks words reads `ing` alone as `▁ing`, and may trim a space at either end. To reach
    the inside of a word it needs a neighbour, and a rare letter is the least likely to merge with the entry.
    """
    yield "", ""
    found = index(tokenizer)
    uses = Counter(b" ".join(found.meanings).decode("utf-8", "ignore"))
    rarest = (char for char, _ in reversed(uses.most_common()) if char.isalpha())
    for letter in islice((char for char in rarest if _stands_alone(tokenizer, char)), _NEIGHBOURS):
        if _spelled(tokenizer, letter) != letter.encode():
            yield from ((letter, ""), (letter, letter), ("", letter))


def _stands_alone(tokenizer: Tokenizer, letter: str) -> bool:
    """Whether the letter is known, left as it is, and not made a word of its own as BERT makes Chinese."""
    return _spelled(tokenizer, letter * 2).strip(b" ") == (letter * 2).encode()


def _spelled(tokenizer: Tokenizer, text: str) -> bytes:
    return b"".join(map(tokenizer.entry_bytes, tokenizer.ids(text).tolist()))


def longest(tokenizer: Tokenizer) -> Ints:
    found = index(tokenizer)
    return _longest_first(tokenizer, np.flatnonzero(found.ordinary).astype(np.int32))[:LONGEST]


def _matching(pattern: regex.Pattern[str], tokenizer: Tokenizer) -> Ints:
    found = index(tokenizer)
    texts = (data.decode("utf-8", "replace") for data in found.meanings)
    rows = as_ids([row for row, text in enumerate(texts) if pattern.search(text)])
    return _longest_first(tokenizer, rows[found.ordinary[rows]])


@per_tokenizer
def _garbled(tokenizer: Tokenizer) -> Ints:
    """The Unicode page's rule, run once over all the entries that are not ASCII, one a line."""
    found = index(tokenizer)
    rows = np.flatnonzero(found.ordinary & ~found.in_script(FRAGMENT)).astype(np.int32)
    rows = rows[[not found.meanings[row].isascii() for row in rows.tolist()]]
    lines = [found.meanings[row].decode() + "\n" for row in rows.tolist()]
    starts = [finding.start for finding in mojibake(Scan("".join(lines)))]
    places = np.cumsum([len(line) for line in lines]).searchsorted(starts, side="right")
    return _longest_first(tokenizer, np.union1d(rows[places], _matching(_STUMP, tokenizer)))


def _longest_first(tokenizer: Tokenizer, rows: Ints) -> Ints:
    return rows[np.argsort(-index(tokenizer).lengths[rows], kind="stable")]


ODDITIES = {
    "longest": OddEntries("Longest", f"The {LONGEST} entries with the most characters.", longest),
    "markup": OddEntries(
        "Markup and URLs",
        "Scraps of tags, attributes, entities and web addresses.",
        per_tokenizer(partial(_matching, _SCRAP)),
    ),
    "mojibake": OddEntries(
        "Mojibake",
        "UTF-8 that was read in an older encoding before the tokenizer was trained on it.",
        _garbled,
    ),
    "controls": OddEntries(
        "Control characters",
        "Entries with a control or an invisible format character, other than a tab or a line end.",
        per_tokenizer(partial(_matching, _CONTROL)),
    ),
    "unreachable": OddEntries(
        "Never produced", "Entries that encoding their own text never produces.", unreachable
    ),
}
