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
from tokviz.pipeline.id_lists import find_ids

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
    "shape=torch.Size([1, 3]) tensor([[101, 7592, 102]])",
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


LOG_LINES = [
    '{"id": 42, "output_ids": IDS, "latency_ms": 318}',
    "step=3 output_ids=IDS",
    "INFO 05-12 09:30:11 logger.py:41 request 7: prompt_token_ids: IDS, lora_request: None",
    "logger.py:36] prompt: 'sort [3, 1, 2]', params: SamplingParams(n=1, stop=[]), prompt_token_ids: IDS",
    "CompletionOutput(index=0, token_ids=array('l', IDS), logprobs=[{101: Logprob(logprob=-0.1, rank=1)}])",
    "[2024-05-12 09:30:11,123] [INFO] [rank0] [4711] [3/10] x[0][1] is IDS",
    "May 12 09:30:11 host llama[4711]: INFO: [4711] got IDS, 3 of them",
    "\x1b[38;5;208mINFO\x1b[0m torch.Size([1, 3]) tensor([IDS], device='cuda:0')",
    'time=2024-05-12T09:30:11Z level=DEBUG string="a [1, 2]" ids="IDS"',
    '{"log": "step=3 out=IDS\\n", "id": 5}',
    '{"context": IDS, "logprobs": [-0.5, -1.0], "text_offset": [17, 22], "usage": {"total_tokens": 3}}',
    '{"tokens": ["a", "[1]"], "out": IDS, "word_ids": [null, 0], "bytes": [72, 105], "shape": [1, 3]}',
]


@pytest.mark.parametrize("line", LOG_LINES)
@settings(max_examples=15)
@given(st.lists(st.integers(0, 300_000), min_size=1, max_size=8))
def test_only_the_list_in_a_log_line_is_read(line, ids):
    assert [one.ids for one in find_ids(line.replace("IDS", str(ids))).lists] == [ids]


@pytest.mark.parametrize(
    ("copy", "lists"),
    [
        ("in=[5, 6] out=[0]", {"in": [5, 6], "out": [0]}),
        ("Prompt tokens: [5 6] Output tokens: [7]", {"Prompt tokens": [5, 6], "Output tokens": [7]}),
        (
            "prompt_token_ids=[5], outputs=[Output(token_ids=(6, 7))]",
            {"prompt_token_ids": [5], "token_ids": [6, 7]},
        ),
        ('{"id": 1, "out": [5]}\n{"id": 2, "out": [6, 7]}', {"out 1": [5], "out 2": [6, 7]}),
        ("[5, 6]\n[7]", {"list 1": [5, 6], "list 2": [7]}),
        ("a=[[5, 6], [7]] b=[tensor([8]), tensor([-100])]", {"a": [5, 6, 7], "b": [8, -100]}),
        ("[1715506211] eval: [ 'Hi':5, ',':6 ]", {"eval": [5, 6]}),
        ('{"id": 9, "text": "a [1, 2]", "tokens": [{"id": 5, "top": [{"id": 8}]}, {"id": 6}]}', {"": [5, 6]}),
        ('{"id": 42, "output_ids": []}', {"": []}),
        ("a=[[5, 6], [7, 8]] m=[[1, 1], [1, 0]]", {"a": [5, 6, 7, 8]}),
        ("{'input_ids': [5], 'pixel_values': tensor([0., ..., 1.])}", {"input_ids": [5]}),
        ("[1, 1, 0]", {"": [1, 1, 0]}),
    ],
)
def test_lists_keep_apart_under_their_names(copy, lists):
    assert {one.name: one.ids for one in find_ids(copy).lists} == lists


def test_what_a_real_tokenizer_gives_beside_its_ids_is_left_out_under_any_name(load):
    made = load("bert").backend.encode("Hello, unbelievable", "world")
    beside = [made.attention_mask, made.type_ids, list(range(len(made))), made.offsets]
    for names in (["attention_mask", "token_type_ids", "position_ids", "offset_mapping"], "abcd"):
        record = dict(zip(names, beside, strict=True)) | {"out": made.ids}
        for copy in (
            repr(record),
            json.dumps(record, indent=1),
            repr({k: [v, v] for k, v in record.items()}),
        ):
            (one,), left_out = find_ids(copy)
            assert one.ids in (made.ids, made.ids * 2)
            assert [reason.split()[0] for reason in left_out] == list(names)


@pytest.mark.parametrize("rest", ["", ", ", "\n2024 INFO done", "\n[4711] done", ", 'mask': [1, 1]}"])
def test_a_list_that_was_cut_short_is_read_and_says_so(rest):
    (one,) = find_ids("{'id': 4, 'out': [101, 75" + rest).lists
    assert one.ids == [101, 75] and "cut short" in one.warning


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
        ('{"id": 42, "output_ids": [101, 7592, ...]}', "leaves IDs out"),
        ('{"id": 42, "output_ids": [101, 7592, oops]}', "“oops” is not an ID"),
        ('{"id": 42, "latency_ms": 318}', "no list here, only id and latency_ms"),
        ("attention_mask: [1, 1, 1]", "a mask"),
        ("[4711] x[0] failed", "“failed” is not an ID"),
    ],
    ids=range(12),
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
    for bad in ("-1", "999999", "1e30"):
        refused = run("decode", "-t", "llama3", "9906", bad)
        assert (refused.status, refused.out) == (2, "")
        assert f"has no ID {int(float(bad)) if bad != '1e30' else 10**30}" in refused.err


@pytest.mark.parametrize(
    ("copy", "out", "err"),
    [
        ("in=[13225, 2375] out=[12194, 198, 1354]", "Hello world\nHi\\n there\n", ""),
        ("[-100, -100, 13225, 2375]", "⟨2 masked⟩Hello world", ""),
        ("-100, -100, 13225 -100", "⟨2 masked⟩Hello⟨1 masked⟩", ""),
        ("{'input_ids': [13225], 'labels': [-100]}", "Hello", "Add --all to decode labels too."),
        ("--all {'input_ids': [13225], 'labels': [-100]}", "Hello\n⟨1 masked⟩\n", ""),
        ("out=[13225, 4103]", "Hello\\xf0\\x9f", "out: The list ends inside a character"),
        ("a=[13225] b=[999999]", "Hello\n\n", "b: o200k has no ID 999999"),
    ],
)
def test_the_command_keeps_texts_and_remarks_apart(load, run, copy, out, err):
    load("o200k")
    outcome = run("decode", "-t", "o200k", *copy.split())
    assert outcome.out == out
    assert err in outcome.err and bool(outcome.err) == bool(err)


def test_chat_markers_decode_but_are_never_encoded(load, run):
    cl100k, text = load("cl100k"), "<|im_start|>system<|im_sep|><|im_end|>"
    assert run("decode", "-t", "cl100k", 100264, 9125, 100266, 100265).out == text
    assert cl100k.ids(text, special=True).tolist() == cl100k.encoding.encode(text, allowed_special="all")
    assert not cl100k.has(100264)
