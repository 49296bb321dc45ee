"""JSON Lines, and the same records in a JSON array or object. Each key is a column."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from tokviz.errors import InputError, LimitError
from tokviz.files.list_cells import ListCell
from tokviz.files.sources import Source, suffix_of, table_lines
from tokviz.files.table import Choices, Format, Row, Table, filled_rows, folded, unique_names

_MAX_COLUMNS = 2_000
_MOST_FIELDS = 20
"""An object with more values than this is no record: it maps keys to strings."""
_NEXT_VALUE = re.compile(r"[^\s,]")
_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)  # 1.50 stays 1.50
_ENCODER = json.JSONEncoder(
    ensure_ascii=False, default=lambda value: float(value) if isinstance(value, Decimal) else str(value)
)

Found = tuple[str, Sequence[Any]]
"""Where in a document its records are, in words, and the records."""


def open_records(source: Source, choices: Choices) -> Table:
    names: list[str] = []
    places: dict[tuple[str, int], int] = {}

    @lru_cache(maxsize=256)
    def columns_of(keys: tuple[str, ...]) -> list[int]:
        """`Text` and `text` are one column, unless one record has both."""
        seen: Counter[str] = Counter()
        indices = []
        for key in keys:
            seen[name := folded(key)] += 1
            indices.append(places.setdefault((name, seen[name]), len(names)))
            if len(places) > len(names):
                names.append(key)
        if len(names) > _MAX_COLUMNS:
            raise LimitError(f"{source.name} has over the limit of {_MAX_COLUMNS:,} keys. Keep fewer.")
        return indices

    def rows() -> Iterator[Row]:
        for number, record in _records(source, choices.encoding)[1]:
            cells = [""] * len(names)
            for index, cell in zip(columns_of(tuple(record)), record.values(), strict=True):
                cells[index] = cell
            yield Row(number, cells)

    shape, records = _records(source, choices.encoding)
    last = 0
    for number, record in records:  # a key may first appear on the last line
        columns_of(tuple(record))
        last = number
    if not names:
        raise InputError(f"{source.name} is empty. Choose a file with a JSON object on each line.")
    chosen = Choices(choices.encoding)
    return Table(
        source.name,
        Format.RECORDS,
        unique_names(names),
        chosen,
        lambda: filled_rows(rows()),
        lambda: last,
        shape=shape,
    )


def _records(source: Source, encoding: str) -> tuple[str, Iterator[tuple[int, dict[str, str]]]]:
    """Where the records are, if that needs saying, and each with its number."""
    with _within_bounds(source, lambda: 1):
        shape, values = _values(source, encoding)

    def records() -> Iterator[tuple[int, dict[str, str]]]:
        number = 0
        with _within_bounds(source, lambda: number + 1):
            for number, value in values:
                yield number, _cells(value if isinstance(value, dict) else {"text": value})

    return shape, records()


@contextmanager
def _within_bounds(source: Source, place: Callable[[], int]) -> Iterator[None]:
    try:
        yield
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(
            f"{source.name} has a value too large or too deep, near record {place():,}. Remove it."
        ) from error


def _values(source: Source, encoding: str) -> tuple[str, Iterable[tuple[int, Any]]]:
    """A record's number is its line's or, where records are not one to a line, its place."""
    lines = ((number, line.strip()) for number, line in enumerate(table_lines(source, encoding), start=1))
    filled = ((number, line) for number, line in lines if line and not line.startswith(("#", "//")))
    top = list(islice(filled, 2))
    first, is_alone = top[0][1] if top else "", len(top) == 1
    opens_array = first.startswith("[") and (is_alone or not first.endswith("]"))  # else each line is a list
    may_be_whole = suffix_of(source) not in ("jsonl", "ndjson")
    if not (opens_array or first.endswith(("{", "[")) or (is_alone and may_be_whole)):
        return "", (
            (number, _decode(source.name, line.removeprefix("\ufeff").removesuffix(","), number))
            for number, line in chain(top, filled)
        )
    text = "".join(islice(table_lines(source, encoding), top[0][0] - 1, None))
    shape, values = "", _decode_all(source.name, text, top[0][0])
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    elif len(values) == 1 and isinstance(values[0], dict) and may_be_whole:
        is_one_line_of_many = is_alone and suffix_of(source) != "json" and _is_conversation(values[0])
        shape, values = ("", values) if is_one_line_of_many else records_in(values[0])
    return shape, enumerate(values, start=1)


def _is_conversation(record: Mapping[str, Any]) -> bool:
    """Its messages are no rows, as when `head -1` pipes in the first line of a dataset."""
    turns = record.get("messages") or record.get("conversations")
    return isinstance(turns, list) and all(
        isinstance(one, dict) and one.keys() & {"role", "from"} for one in turns
    )


def _decode(name: str, text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise _malformed(name, error, line) from error


def _decode_all(name: str, text: str, line: int) -> Sequence[Any]:
    """One value, or several that each span lines, as `jq` prints them."""
    values, end = [], 0
    while start := _NEXT_VALUE.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise _malformed(name, error, line) from error
        values.append(value)
    return values


def _malformed(name: str, error: json.JSONDecodeError, line: int) -> InputError:
    return InputError(
        f"Line {line + error.lineno - 1:,} of {name} is not JSON: {error.msg.removesuffix(' at')} at "
        f"column {error.colno:,}. Check the quotes, commas and brackets there."
    )


def _cells(record: dict[str, Any]) -> dict[str, str]:
    """
    >>> _cells({"id": 7, "meta": {"lang": "en", "note": None}, "tags": ["a"]})
    {'id': '7', 'meta.lang': 'en', 'meta.note': '', 'tags': '["a"]'}
    """
    cells = _leaves(record)
    for path, value in cells.items():
        if not isinstance(value, str):
            cells[path] = as_cell(value)
    return cells


def as_cell(value: Any) -> str:
    if isinstance(value, list):
        return ListCell(_ENCODER.encode(value))
    if isinstance(value, dict | bool):
        return _ENCODER.encode(value)
    return "" if value is None else str(value)


def records_in(document: Mapping[str, Any]) -> Found:
    """The records of a file that is one object.

    >>> records_in({"total": 1, "result": {"items": [{"text": "Where is my order?"}]}})
    ('rows from “result.items”', [{'text': 'Where is my order?'}])
    >>> records_in({"en": {"0": "Yes"}, "de": {"0": "Ja"}})
    ('a column for each outer key', [{'key': '0', 'en': 'Yes', 'de': 'Ja'}])
    """
    flat = _leaves(document)
    if found := _main_list(flat) or _grid(document):
        return found
    if len(flat) > _MOST_FIELDS:
        return "a row for each value", [{"key": path, "text": value} for path, value in flat.items()]
    return "the whole file as one row", [document]


def _grid(document: Mapping[str, Any]) -> Found | None:
    """Values that mostly have the same keys or length. Of the two sides, the longer is the rows."""
    inner = {name: _entries(value) for name, value in document.items()}
    keys = dict.fromkeys(key for one in inner.values() for key in one)
    if (
        len(inner) < 2
        or not all(inner.values())
        or 2 * sum(map(len, inner.values())) <= len(keys) * len(inner)
    ):
        return None
    if len(keys) <= len(inner) and not "".join(keys).isdecimal():
        return "a row for each outer key", [{"key": name} | one for name, one in inner.items()]
    rows = [{"key": key} | {name: one.get(key) for name, one in inner.items()} for key in keys]
    return "a column for each outer key", rows


def _entries(value: Any) -> dict[str, Any]:
    """What a row or a column holds, if the value can be one."""
    if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        return {str(place): item for place, item in enumerate(value)}
    return _leaves(value) if isinstance(value, dict) else {}


def _main_list(flat: Mapping[str, Any]) -> Found | None:
    """A list that is most of the file, and no column. Beside `columns`, its rows may be lists of cells."""
    sizes = {path: len(repr(value)) for path, value in flat.items()}
    path = max(sizes, key=sizes.__getitem__, default="")
    if not isinstance(rows := flat.get(path), list) or 2 * sizes[path] <= sum(sizes.values()):
        return None
    if _entries(rows) and sum(isinstance(one, list) and len(one) == len(rows) for one in flat.values()) > 1:
        return None
    if isinstance(names := flat.get("columns"), list):
        rows = [
            dict(zip(map(str, names), row, strict=False)) if isinstance(row, list) else row for row in rows
        ]
    return f"rows from “{path}”", rows


def _leaves(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """A nested object's values, by their dotted paths."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _leaves(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
