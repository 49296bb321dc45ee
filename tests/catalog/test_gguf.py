"""GGUF files: llama.cpp's own vocabularies with the IDs that it expects, and small ones written here."""

import functools
import json
import random
import struct

import pytest
from hypothesis import strategies as st
from tokenizers import Regex, pre_tokenizers

from tests.conftest import CACHE
from tests.engines.test_spans import check_rules, no_fallback  # noqa: F401 - a fixture
from tests.support import given_pool, texts
from tokviz.catalog import formats, gguf, gguf_header
from tokviz.catalog.formats import from_bytes
from tokviz.errors import Cause, LimitError, TokvizError, UnavailableError

WITH_CASES = [
    *("bert-bge", "command-r", "deepseek-coder", "deepseek-llm", "falcon", "gemma-4", "gpt-2", "llama-bpe"),
    *("llama-spm", "mpt", "phi-3", "qwen2", "qwen35", "refact", "starcoder"),
]
LETTERS = sorted(pre_tokenizers.ByteLevel.alphabet())
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
BPE = {
    "model": "gpt2",
    "pre": "llama-bpe",
    "tokens": [*LETTERS, "on", "one", "<s>", "<think>", "<|im_end|>"],
    "token_type": [1] * 258 + [3, 4, 1],
    "merges": ["o n", "on e"],
    "bos_token_id": 258,
}
SPM = {
    "model": "llama",
    "tokens": ["<unk>", "<s>", "</s>", *BYTES, "▁", "a", "▁a", "  ", "<think>", "", "a"],
    "token_type": [2, 3, 3, *[6] * 256, 1, 5, 1, 4, 4, 1, 1],
    "scores": [0.0] * 266,
}


def written(tokenizer, others=(), order="<", version=3):
    """A GGUF header. The keys of `tokenizer` get the prefix `tokenizer.ggml.`."""
    kinds = {str: 8, list: 9, bool: 7, int: 5, float: 6}

    def packed(value):
        if isinstance(value, str):
            return struct.pack(order + "Q", len(value.encode())) + value.encode()
        if isinstance(value, list):
            return struct.pack(order + "IQ", kinds[type(value[0])], len(value)) + b"".join(map(packed, value))
        return struct.pack(order + {bool: "?", int: "i", float: "f"}[type(value)], value)

    values = dict(others) | {f"tokenizer.ggml.{k}": v for k, v in tokenizer.items() if v is not None}
    pairs = (packed(key) + packed(kinds[type(value)]) + packed(value) for key, value in values.items())
    return b"GGUF" + struct.pack(order + "IQQ", version, 0, len(values)) + b"".join(pairs)


def cached(file):
    if not (CACHE / file).exists():
        pytest.skip(f"no copy of {file}: run scripts/fetch_test_data.py")
    return CACHE / file


@functools.lru_cache(1)
def vocabulary(name):
    return gguf.read(name, cached(f"gguf/{name}.gguf"))


def inputs(name="gpt-2"):
    separator = "\n__ggml_vocab_test__\n"
    return cached(f"gguf/{name}.gguf.inp").read_bytes().decode().removesuffix(separator).split(separator)


@pytest.fixture(scope="module", params=WITH_CASES)
def name(request):
    """Of module scope, so that the tests of one vocabulary run together and it is loaded once."""
    return request.param


def test_ids_equal_llama_cpps(name):
    expected = [
        list(map(int, line.split())) for line in cached(f"gguf/{name}.gguf.out").read_text().splitlines()
    ]
    assert [vocabulary(name).encode(text).ids.tolist() for text in inputs(name)] == expected


@pytest.mark.usefixtures("no_fallback")
@given_pool(40, text=texts, special=st.booleans(), bos_eos=st.booleans())
def test_the_span_rules_hold(name, text, special, bos_eos):
    tokenizer = vocabulary(name)
    check_rules(tokenizer.encode(text, special=special, bos_eos=bos_eos))
    result = tokenizer.encode(text, special=special)
    assert [at for part in tokenizer.pre_tokens(result, special) for at in part.ids] == result.ids.tolist()


def test_a_unigram_equals_the_model_that_it_came_from(load):
    ours, theirs = vocabulary("nomic-bert-moe"), load("xlm-r")
    for text in filter(str.strip, inputs()):
        result = ours.encode(text.strip(), bos_eos=True)
        check_rules(result)
        assert result.ids.tolist() == theirs.encode(text.strip(), bos_eos=True).ids.tolist()


def test_phi_3s_tokens_swallow_the_whitespace_after_them():
    tokenizer = vocabulary("phi-3")
    result = tokenizer.encode("<|user|>\nHi<|end|>\n", special=True)
    assert result.pieces == ["<|user|>", "▁Hi", "<|end|>"]
    assert result.dropped.tolist() == [[18, 19]]
    assert tokenizer.chat_template.tokens["bos_token"] == "<s>"


def test_deepseek_v3s_rule_equals_its_tokenizer_json():
    data = cached("deepseek-v3.json").read_bytes()
    steps = json.loads(data)["pre_tokenizer"]["pretokenizers"]
    theirs = [step["pattern"]["Regex"] for step in steps[:-1]]
    for text in [*inputs(), "ひらがなカタカナ漢字 12345"]:
        assert parts(gguf.rules()["deepseek-v3"].split, text) == parts(theirs, text)


def parts(patterns, text):
    splitter = pre_tokenizers.Sequence([pre_tokenizers.Split(Regex(one), "isolated") for one in patterns])
    return [span for _, span in splitter.pre_tokenize_str(text)]


@pytest.mark.parametrize(("rule", "model"), [("tekken", "tekken"), ("gpt-4o", "o200k"), ("llama4", "llama4")])
def test_a_rule_splits_as_its_publisher_does(load, rule, model):
    for text in [*inputs(), "नमस्ते दुनिया", "camelCase ÉCOLEÉlève DON'T a/\n/b"]:
        assert parts(gguf.rules()[rule].split, text) == load(model).pattern_matches(text)


def test_every_rule_loads_and_loses_nothing():
    text = "One  one's 1234567 猫か\n\n\tनमस्ते!? "
    for rule, fields in gguf.rules().items():
        tokens = {"tokens": [*BPE["tokens"], "▁", *BYTES], "token_type": None} if fields.marks_spaces else {}
        tokenizer = from_bytes(rule, written(BPE | tokens | {"pre": rule}))
        assert tokenizer.decode(tokenizer.ids(text)) == text


@pytest.mark.parametrize("order", "<>")
def test_special_and_added_tokens_and_the_template_are_read(order):
    tokenizer = from_bytes("mine", written(BPE, {"tokenizer.chat_template": "{{ bos_token }}"}, order))
    assert tokenizer.special_tokens == {"<s>": 258, "<|im_end|>": 260}
    assert tokenizer.encode("one<think><s>", special=True, bos_eos=True).ids.tolist() == [258, 257, 259, 258]
    assert tokenizer.encode("<think><s>").pieces == ["<think>", "<", "s", ">"]
    assert tokenizer.chat_template == ("{{ bos_token }}", {"bos_token": "<s>"})


def test_the_file_decides_about_bos_and_eos():
    changes = {"add_bos_token": False, "add_eos_token": True, "eos_token_id": 260}
    tokenizer = from_bytes("mine", written(BPE | changes))
    assert (tokenizer.bos_ids, tokenizer.eos_ids) == ((), (260,))


@pytest.mark.parametrize(
    ("prefix", "pieces"),
    [(True, ["▁a", "<think>", "▁a", "  ", "▁a"]), (False, ["a", "<think>", "a", "▁▁", "a"])],
)
def test_a_word_marker_follows_a_user_defined_token_if_it_begins_a_text(prefix, pieces):
    result = from_bytes("mine", written(SPM | {"add_space_prefix": prefix})).encode("a<think>a  a")
    check_rules(result)
    assert result.pieces == pieces


def test_ollamas_gemma_4_is_read_by_its_merges():
    entries = {"tokens": ["<unk>", "▁", "a", "▁a", *BYTES], "merges": ["▁ a"], "pre": "gemma4"}
    assert from_bytes("mine", written({"model": "llama"} | entries)).encode("a a").pieces == ["a", "▁a"]


def test_a_known_vocabulary_needs_no_rule():
    data = cached("gguf/llama-bpe.gguf").read_bytes().replace(b"tokenizer.ggml.pre", b"tokenizer.ggml.old")
    assert from_bytes("mine", data).split_patterns() == [formats.PATTERNS["llama3"]]


def test_the_fingerprint_is_of_the_tokenizer_alone():
    first = from_bytes("a", written(BPE)).fingerprint
    reordered = dict(reversed(BPE.items()))
    assert from_bytes("b", written(reordered, {"general.name": "b"}) + b"tensors").fingerprint == first
    assert from_bytes("c", written(BPE | {"pre": "qwen2"})).fingerprint != first


def test_the_limit_is_on_the_header_and_not_on_the_file(tmp_path, monkeypatch):
    with (tmp_path / "large.gguf").open("wb") as file:
        file.write(written(BPE))
        file.truncate(200_000_000)
    assert gguf.read("large", tmp_path / "large.gguf").size == 261
    monkeypatch.setattr(gguf_header, "MAX_FILE_BYTES", 1000)
    with pytest.raises(LimitError, match="The header of large"):
        gguf.read("large", tmp_path / "large.gguf")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (written(BPE | {"pre": "novel-9"}), "a rule that tokviz does not know: 'novel-9'. Choose"),
        (written(BPE | {"pre": None}), "does not say how it splits text"),
        (written(BPE | {"pre": "default"}), "does not say how it splits text"),
        (written(BPE | {"model": "rwkv"}), "does not know: 'rwkv'"),
        (written({}, {"general.architecture": "clip"}), "no vocabulary, such as a projector"),
        (written(BPE | {"merges": None}), "it has no merges"),
        (written(BPE | {"merges": ["one"]}), "'one' is not a pair"),
        (written(BPE | {"token_type": [1]}), "does not cover its 261 entries"),
        (written(BPE | {"tokens": [1, 2]}), "not a list of entries"),
        (written(BPE, version=4), "version 4"),
        (b"<html>", "does not begin with the letters GGUF.*Download it again"),
        (b"", "does not begin with"),
        (written(BPE)[:500] + bytes(9000), "damaged"),
    ],
    ids=range(13),
)
def test_a_wrong_file_is_refused_with_the_reason(tmp_path, data, message):
    (tmp_path / "mine.gguf").write_bytes(data)
    with pytest.raises(UnavailableError, match=f"^mine .*{message}") as raised:
        gguf.read("mine", tmp_path / "mine.gguf")
    assert raised.value.cause is Cause.NOT_A_TOKENIZER


def test_a_header_that_is_cut_anywhere_says_so():
    data = written(BPE)
    for end in [*range(4, 120), *range(120, len(data), 29), len(data) - 1]:
        with pytest.raises(UnavailableError, match=r"cut short.*Download it again"):
            from_bytes("mine", data[:end])


@pytest.mark.parametrize("entries", [BPE, SPM], ids=["bpe", "sentencepiece"])
def test_a_damaged_file_loads_or_is_refused(entries):
    chance, original, refused = random.Random(0), written(entries), 0
    for _ in range(200):
        data = bytearray(original)
        data[chance.randrange(len(data))] = chance.choice([0, 1, 9, 32, 128, 255])
        try:
            check_rules(from_bytes("mine", bytes(data)).encode("one a é<s>", special=True, bos_eos=True))
        except TokvizError:
            refused += 1
    assert refused
