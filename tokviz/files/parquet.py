"""Parquet, a batch of rows at a time. As in JSON records, a struct's fields are columns with dotted names."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tokviz.errors import InputError, LimitError
from tokviz.files.records import as_cell
from tokviz.files.sources import Source, opened
from tokviz.files.table import (
    SAMPLE_ROWS,
    Choices,
    Format,
    Row,
    Table,
    filled_rows,
    quoted_names,
    unique_names,
)
from tokviz.limits import MAX_UNPACKED_BYTES

MAX_ROWS = 20_000_000
"""A few kilobytes can state billions."""

_BATCH_BYTES = 8_000_000
_BATCH_ROWS = 2_000
_VALUE_BYTES = 4
"""The least that a value takes when unpacked, be it null or empty."""


def open_parquet(source: Source, choices: Choices) -> Table:
    with _reader(source) as file:
        length, fields = file.metadata.num_rows, _flat(file.schema_arrow.empty_table()).schema
        names = fields.names
        kept = [at for at, field in enumerate(fields) if not _is_binary(field.type)]
        if not kept:
            raise InputError(f"{source.name} has only binary columns. Save its text as a column of strings.")
        if length > MAX_ROWS:
            raise LimitError(f"{source.name} has over the limit of {MAX_ROWS:,} rows. Split it.")
        row_bytes = _row_bytes(source, file.metadata, [names[at] for at in kept])
    batch_rows = max(1, min(_BATCH_BYTES // row_bytes, _BATCH_ROWS))

    def read(columns: Sequence[int], batch_rows: int = batch_rows) -> Iterator[Row]:
        wanted = [(names[kept[at]], names[: kept[at]].count(names[kept[at]])) for at in columns]
        paths = list(dict.fromkeys(name for name, _ in wanted))
        number = unpacked = 0
        with _reader(source) as file:
            for batch in file.iter_batches(batch_rows, columns=paths, use_threads=False):
                _check_size(source, unpacked := unpacked + batch.nbytes)  # the stated sizes can be false
                flat = _flat(pa.Table.from_batches([batch]))
                found = [flat.column(flat.schema.get_all_field_indices(name)[nth]) for name, nth in wanted]
                for cells in zip(*map(_cells, found), strict=True):
                    yield Row(number := number + 1, cells)

    def rows() -> Iterator[Row]:
        small = min(batch_rows, SAMPLE_ROWS)  # all columns are mostly wanted for a preview
        return filled_rows(Row(number, list(cells)) for number, cells in read(range(len(kept)), small))

    binary = [name for at, name in enumerate(names) if at not in kept]
    return Table(
        source.name,
        Format.PARQUET,
        unique_names(names[at] for at in kept),
        Choices(choices.encoding),
        rows,
        lambda: length,
        shape=f"without the binary {quoted_names(binary)}" if binary else "",
        read_columns=read,
    )


@contextmanager
def _reader(source: Source, **options: Any) -> Iterator[Any]:
    with opened(source) as stream:
        try:
            # Without a buffer, a whole column of a row group is read at once.
            yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, **options)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(
                f"{source.name} is damaged, cut short or encrypted, and cannot be read as Parquet. "
                "Download or write it again."
            ) from error


def _flat(table: Any) -> Any:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _is_binary(kind: Any) -> bool:
    while hasattr(kind, "value_type"):  # a list or a dictionary
        kind = kind.value_type
    return "binary" in str(kind) and not kind.num_fields


def _check_size(source: Source, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"{source.name} unpacks to over the limit of {MAX_UNPACKED_BYTES / 10**9:g} GB. "
            "Split it, or keep fewer columns."
        )


def _row_bytes(source: Source, metadata: Any, names: Sequence[str]) -> int:
    """What to allow for a row, unpacked. It refuses a file that unpacks to too much."""
    prefixes = tuple(f"{name}." for name in names)
    paths = (metadata.schema.column(at).path for at in range(metadata.num_columns))
    leaves = {at: path for at, path in enumerate(paths) if f"{path}.".startswith(prefixes)}
    chunks = [
        (group, metadata.row_group(group).column(at))
        for group in range(metadata.num_row_groups)
        for at in leaves
    ]
    stated = [max(chunk.total_uncompressed_size, chunk.num_values * _VALUE_BYTES) for _, chunk in chunks]
    _check_size(source, size := sum(stated))
    longest = 1
    with _reader(source, read_dictionary=list(leaves.values())) as file:
        for (group, chunk), own in zip(chunks, stated, strict=True):
            if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page:
                rows = _BATCH_BYTES * metadata.row_group(group).num_rows // (own + 1) + 1
                batches = file.iter_batches(rows, [group], [chunk.path_in_schema], use_threads=False)
                spelled, most = _spelled_out(batches)
                _check_size(source, size := size + max(spelled - own, 0))
                longest = max(longest, most)
    return int(max(longest, size // max(metadata.num_rows, 1)))


def _spelled_out(batches: Iterator[Any]) -> tuple[int, int]:
    """The bytes of a column's strings, and of the longest. No stated size counts a dictionary's repeats."""
    total = longest = entries = 0
    for batch in batches:
        for array in (found for column in batch.columns for found in _dictionaries(column)):
            if 0 < entries < len(array.dictionary):  # the writer gave up on it, so the rest is as stated
                return total, longest
            entries, lengths = len(array.dictionary), pc.binary_length(array.dictionary)
            total += pc.sum(lengths.take(array.indices)).as_py() or 0
            longest = max(longest, pc.max(lengths).as_py() or 0)
    return total, longest


def _dictionaries(array: Any) -> Iterator[Any]:
    if pa.types.is_dictionary(array.type):
        yield array
    elif pa.types.is_struct(array.type):
        for child in array.flatten():
            yield from _dictionaries(child)
    elif hasattr(array, "values"):
        yield from _dictionaries(array.values)


def _cells(column: Any) -> list[str]:
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind) or pa.types.is_float32(kind):
        column = column.cast(pa.string())  # Python's dates end sooner, and its floats have more digits
    values = column.to_pylist(maps_as_pydicts="lossy") if "map<" in str(kind) else column.to_pylist()
    return [value if isinstance(value, str) else as_cell(_as_json(value)) for value in values]


def _as_json(value: Any) -> Any:
    """A struct has every field that any row has, so a null there stands for a key that JSON would lack."""
    if isinstance(value, dict):
        return {str(key): _as_json(one) for key, one in value.items() if one is not None}
    if isinstance(value, list):
        return list(map(_as_json, value))
    return None if isinstance(value, bytes) or value != value else value  # NaN is pandas' null
