"""IDs are read however they were copied."""

import contextlib
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.exports import tokens_csv, tokens_json
from tokviz.pipeline.decoding import parse_ids

COPIES = [
    "101 7592 102",
    "101,7592,102",
    "101\r\n7592\r\n102\r\n",
    "\ufeffid\r\n101\r\n7592\r\n102",
    "Token IDs\n101\n7592\n102",
    "101\t7592\u00a0102;",
    "Token IDs: [101, 7592, 102]",
    "ids = (101, 7592, 102,)",
    '["101", "7592", "102"]',
    "```python\n[101, 7592, 102]\n```",
    "Out[12]: [101, 7592, 102]",
    ">>> [101, 7592, 102]",
    "tensor([[ 101, 7592,\n          102]], device='cuda:0', dtype=torch.int32)",
    "tensor([1.0100e+02, 7.5920e+03, 1.0200e+02])",
    "tensor([[101], [7592], [102]])",
    "tf.Tensor([ 101 7592  102], shape=(3,), dtype=int32)",
    "<tf.Tensor: shape=(1, 3), dtype=int32, numpy=array([[ 101, 7592,  102]], dtype=int32)>",
    "{'input_ids': tensor([[ 101, 7592,  102]]), 'attention_mask': tensor([[1, 1, 1]])}",
    "{'token_type_ids': [0, 0, 0], 'input_ids': [101, 7592, 102]}",
    "{'input_ids': <tf.Tensor: shape=(1, 3), dtype=int32, numpy=array([[101, 7592, 102]], dtype=int32)>}",
    '{"count": 3, "max_model_len": 4096, "tokens": [101, 7592, 102]}',
    '{"id": 7, "input_ids": [101, 7592, 102]}',
    "Uint32Array(3) [ 101, 7592, 102 ]",
    "BigInt64Array(3) [101n, 7592n, 102n]",
    "ids\n101 7592\n102",
    "0  101\n1  7592\n2  102",
    "(3) [101, 7592, 102]",
    "[1]  101 7592\n[3]  102",
    "piece\tID\n[CLS]\t101\nhello\t7592\n[SEP]\t102\n",
]


@pytest.mark.parametrize("copy", COPIES)
def test_copies_give_the_same_ids(copy):
    assert parse_ids(copy) == [101, 7592, 102]


@given(st.lists(st.integers(0, 300_000), min_size=1, max_size=40))
def test_what_python_prints_is_read_back(ids):
    array = np.array(ids, dtype=np.int32)
    printed = [ids, tuple(ids), array, [array], list(array), array[None], array.astype(float), pd.Series(ids)]
    copies = [*map(repr, printed), *map(str, printed), json.dumps({"ids": ids}, indent=2)]
    copies += [
        repr(pd.Series(ids, name="input_ids")),
        repr(pd.DataFrame({"id": ids})),
        ", ".join(map(str, ids)),
    ]
    for copy in copies:
        assert parse_ids(copy) == ids, copy


def test_the_projects_own_exports_are_read(load):
    text = 'a, "id": 7 ids = [3]\n'
    result = load("llama3").encode(text)
    for export in (tokens_json(text, {"a": result}), tokens_csv({"a": result}).decode()):
        assert parse_ids(export) == result.ids.tolist()
    both = {"a": result, "b": result}
    for export in (tokens_json(text, both), tokens_csv(both).decode()):
        with pytest.raises(InputError, match="2 tokenizers"):
            parse_ids(export)


@pytest.mark.parametrize(
    ("copy", "cause"),
    [
        (repr(np.arange(5000)), "leaves IDs out"),
        (repr(pd.Series(range(5000))), "leaves IDs out"),
        ("[ 1, 2, ... 900 more items ]", "leaves IDs out"),
        ("15,339\n1,917", "“15,339” could be one ID or two"),
        ("12 hello 13", "“hello” is not an ID"),
        ("[0.25, 0.75]", "“0.25” is not an ID"),
        ("9" * 5000, "is not an ID"),
    ],
    ids=range(7),
)
def test_what_is_not_a_whole_list_is_refused_by_name(copy, cause):
    with pytest.raises(InputError, match=cause):
        parse_ids(copy)


def test_a_copy_past_the_limit_is_refused():
    with pytest.raises(LimitError):
        parse_ids("1 " * 1_000_001)


FRAGMENTS = [
    *"[](){},.-e \n\r\t\"':=0179٣\x00",
    "id",
    "ids",
    '"id": ',
    "dtype: a",
    "tensor(",
    "shape=",
    "e+99",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS + COPIES[-8:]), max_size=12).map("".join))
def test_fuzz_gives_ids_or_a_clear_error(copy):
    with contextlib.suppress(TokvizError):
        assert all(type(token_id) is int for token_id in parse_ids(copy))


def test_the_command_reads_arguments_or_standard_input(run):
    assert run("decode", "-t", "llama3", "[9906,", "1917]").out == "Hello world"
    assert (
        run("decode", "-t", "llama3", stdin="tensor([[9906, 1917]], device='cuda:0')\n").out == "Hello world"
    )
    for bad in ("-100", "999999", "1e30"):
        refused = run("decode", "-t", "llama3", "9906", bad)
        assert (refused.status, refused.out) == (2, "")
        assert f"has no ID {int(float(bad)) if bad != '1e30' else 10**30}" in refused.err
