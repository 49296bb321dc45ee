"""Parquet, against the same records in JSON Lines."""

import datetime
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tokviz.errors import InputError, LimitError
from tokviz.files import Upload, open_table, parquet
from tokviz.files.list_cells import strings_in

RECORDS = [
    {"id": 1, "text": "café", "meta": {"lang": "fr", "seen": {"ok": True}}, "turns": ["a", None]},
    {"id": 2, "text": None, "meta": None, "turns": [], "messages": [{"role": "user"}, {"name": "x"}]},
]


def saved(table, **options):
    pq.write_table(table, data := io.BytesIO(), **options)
    return Upload("a.parquet", data.getvalue())


def by_name(table):
    return [
        {name: cell for name, cell in zip(table.columns, cells, strict=True) if cell}
        for _, cells in table.rows()
    ]


@pytest.mark.parametrize(
    "options", [{}, {"row_group_size": 1, "compression": "zstd", "use_dictionary": False}]
)
def test_it_reads_as_json_records_do(options):
    table = open_table(saved(pa.Table.from_struct_array(pa.array(RECORDS)), **options))
    lines = open_table(Upload("a.jsonl", "\n".join(map(json.dumps, RECORDS)).encode()))
    assert by_name(table) == by_name(lines)
    chosen = table.select([table.column("turns"), table.column("meta.lang")])
    assert [(number, strings_in(cells[0]), cells[1]) for number, cells in chosen] == [
        (1, ["a"], "fr"),
        (2, [], ""),
    ]


def test_the_types_that_json_lacks():
    columns = {
        "label": pa.array(["spam"]).dictionary_encode(),
        "image": [{"bytes": b"\xff\xd8", "path": "a.jpg"}],
        "day": [datetime.date(2024, 2, 1)],
        "score": pa.array([0.1], pa.float32()),
        "missing": [float("nan")],
        "a.b": pa.array(["dotted"], pa.large_string()),
    }
    table = open_table(saved(pa.table(columns)))
    assert by_name(table) == [
        {"label": "spam", "image.path": "a.jpg", "day": "2024-02-01", "score": "0.1", "a.b": "dotted"}
    ]
    assert table.summary == "Parquet; without the binary “image.bytes”"
    with pytest.raises(InputError, match="only binary columns"):
        open_table(saved(pa.table({"audio": [b"\0"]})))


def test_a_column_that_is_not_wanted_is_not_decoded_and_damage_is_named():
    data = saved(pa.table({"other": ["x" * 99], "text": ["kept"]}), use_dictionary=False).data
    table = open_table(Upload("a.parquet", data[:5] + b"\xff" * 20 + data[25:]))
    assert list(table.select([1])) == [(1, ("kept",))]
    for read in (lambda: table.preview(1), lambda: open_table(Upload("a.parquet", data[:-20]))):
        with pytest.raises(InputError, match=r"a\.parquet is damaged"):
            read()


@pytest.mark.parametrize("in_list", [False, True])
def test_a_small_file_that_unpacks_to_a_huge_one_is_refused_on_opening(in_list):
    repeats = pa.DictionaryArray.from_arrays([0] * 20_000, ["a" * 500_000])
    column = pa.ListArray.from_arrays([0, len(repeats)], repeats) if in_list else repeats
    upload = saved(pa.table({"text": column}), store_schema=False)
    assert len(upload.data) < 50_000
    with pytest.raises(LimitError, match="unpacks to over the limit of 1 GB"):
        open_table(upload)


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(parquet, "MAX_ROWS", 2)
    with pytest.raises(LimitError, match="limit of 2 rows"):
        open_table(saved(pa.table({"text": ["a"] * 3})))
