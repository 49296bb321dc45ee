"""From IDs back to text: IDs as people copy them, what any tokenizer reads in them, and what is lost."""

import csv
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from typing import NamedTuple

from tokviz.engines import Tokenizer
from tokviz.engines.round_trip import decoded_text
from tokviz.errors import InputError
from tokviz.limits import check_text
from tokviz.text import counted, listed
from tokviz.tokenization import Tokenization
from tokviz.unicode.forms import effects_of

_EXAMPLE = "Give whole numbers, such as [9906, 1917]."
_NUMBER = re.compile(r"(-?[0-9]{1,40}(?:\.[0-9]{0,20})?(?:e[+-]?[0-9]{1,2})?)[nL]?")
_ITEM = re.compile(r"""[^\s,;|\[\](){}<>"'`“”‘’，、\ufeff\u200b]+""")
# The IDs among other lists, such as an attention mask. The first name that is present wins.
_FIELDS = [
    re.compile(rf"""\b{name}["']?\s?[:=][^\[\]]{{0,100}}(?=\[)""")
    for name in ("input_ids", "token_ids", "ids", "tokens")
]
_ID_MEMBER = re.compile(r'"id": ?(-?[0-9]+)')
_SERIES_FOOTER = re.compile(r"^(?:Name: .{0,80}, )?(?:Length: \d+, )?dtype: \w+\s*\Z", re.MULTILINE)
_GROUPED = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})?")
_WRAPPING = re.compile(
    r"""
      ```\w*                                                          # a code fence
    | \A\s*+(?:Out\[\d+\]:|\(\d+\)(?=\ \[))                           # a notebook's or a console's prompt
    | ^\ *+\[\d+\](?=\ +\d)                                           # R's place in a vector
    | \b(?:shape|size|device|dtype|grad_fn|requires_grad)=(?:\([^()]{0,80}\)|[^\s,)]+)
    | \b\w++\(\d+\)(?=\ \[)                                           # Uint32Array(2) [
    | (?<![\w.])[A-Za-z_][\w.]*+(?:[(\[]|["']?\ ?[:=])                # tensor(, np.int64(, ids =
    | \A\s*+"?(?i:(?:input|token)?[\ _]?ids?|tokens?)"?:?(?=\s)       # a heading
    """,
    re.VERBOSE | re.MULTILINE,
)

_MOST_NAMED = 5
_LOSSES = {
    "folds case": "capitals",
    "strips accents": "diacritics",
    "removes characters": "invisible characters",
    "turns characters into spaces": "invisible characters",
}


def parse_ids(text: str) -> list[int]:
    """The IDs in some copied text, in order. The rows of a batch follow one another.

    >>> parse_ids("tensor([[ 101, 7592,  102]], device='cuda:0')")
    [101, 7592, 102]
    >>> parse_ids("{'input_ids': [9906, 1917], 'attention_mask': [1, 1]}")
    [9906, 1917]
    """
    check_text(text)
    text = _selected(text.removeprefix("\ufeff").strip())
    chunks = text.split()
    if len(chunks) > 1 and "," in text and all(map(_GROUPED.fullmatch, chunks)):
        grouped = next(chunk for chunk in chunks if "," in chunk)
        raise InputError(
            f"“{grouped}” could be one ID or two. "
            "Remove the thousands separators, or put a space after each comma."
        )
    return [_number(item) for item in _ITEM.findall(_WRAPPING.sub(" ", text))]


def _selected(text: str) -> str:
    """The part that holds the IDs, where the text holds other numbers too."""
    lines = text.splitlines()
    for separator in ",\t;":
        header = [name.strip('" ').lower() for name in lines[0].split(separator)] if lines else []
        if "id" in header and len(header) > 1:
            return _column(text, header, separator)
    if '"fingerprint":' in text:  # `tokviz encode --json`
        _check_one_tokenizer(text.count('"fingerprint":'))
        return " ".join(_ID_MEMBER.findall(text))
    for field in _FIELDS:
        if lists := [_bracketed(text, found.end()) for found in field.finditer(text)]:
            return " ".join(lists)
    if _SERIES_FOOTER.search(text):
        return _without_index(lines[:-1])
    if len(lines) > 1 and lines[0].isidentifier() and _is_numbered(lines[1:]):
        return _without_index(lines[1:])
    if len(lines) > 2 and _is_numbered(lines):
        return _without_index(lines)
    return " ".join(_ID_MEMBER.findall(text)) or text


def _is_numbered(lines: list[str]) -> bool:
    return all(line.split()[:-1] == [str(index)] for index, line in enumerate(lines))


def _without_index(lines: list[str]) -> str:
    """pandas prints a row's index before its value."""
    return " ".join(cell for line in lines for cell in line.split()[-1:])


def _bracketed(text: str, start: int) -> str:
    depth = 0
    for at in range(start, len(text)):
        depth += (text[at] == "[") - (text[at] == "]")
        if not depth or text[at] in ":=":  # a list that was cut short ends at the next field
            return text[start:at]
    return text[start:]


def _column(text: str, header: list[str], separator: str) -> str:
    try:
        rows = list(csv.DictReader(text.splitlines(keepends=True)[1:], header, delimiter=separator))
    except csv.Error as error:
        raise InputError(f"The table cannot be read: {error}. Copy its ID column alone.") from error
    _check_one_tokenizer(len({row.get("tokenizer") for row in rows}))
    return " ".join(row["id"] or "" for row in rows)


def _check_one_tokenizer(count: int) -> None:
    if count > 1:
        raise InputError(f"This export holds the IDs of {count} tokenizers. Export one at a time.")


def _number(item: str) -> int:
    if "..." in item or "…" in item:
        raise InputError(
            "The print-out leaves IDs out at “...”. Print them all, with .tolist(), and copy that."
        )
    match = _NUMBER.fullmatch(item)
    if not match or (value := Decimal(match[1])) != int(value):
        raise InputError(f"“{item[:30]}” is not an ID. {_EXAMPLE}")
    return int(value)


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
    absent = dict.fromkeys(token_id for token_id in dict.fromkeys(ids) if not tokenizer.has(token_id))
    text = tokenizer.decode(token_id for token_id in ids[:limit] if token_id not in absent)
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
