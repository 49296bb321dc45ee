"""IDs are exactly those of each publisher's own code."""

import functools

import pytest
import tiktoken
import tokenizers
from hypothesis import strategies as st

from tests.conftest import CACHE
from tests.support import LOADABLE, given_pool, mistrals_own, texts
from tokviz.catalog import catalog, downloads
from tokviz.catalog.formats import PATTERNS
from tokviz.errors import InputError

PUBLISHED = [name for name in LOADABLE if not catalog().tokenizers[name].is_computed]


@functools.lru_cache(maxsize=1)
def publisher(name):
    """The publisher's encoder, as a function of the text and whether to read special tokens."""
    entry = catalog().tokenizers[name]
    path = downloads.on_disk(entry) if entry.verified else CACHE / f"{name}.json"
    if entry.url:
        encoding = tiktoken.get_encoding(entry.encoding)
        return lambda text, special: (
            encoding.encode(text, allowed_special="all") if special else encoding.encode_ordinary(text)
        )
    if entry.format == "llama":
        from llama_models.llama3.tokenizer import Tokenizer as Llama3
        from llama_models.llama4.tokenizer import Tokenizer as Llama4

        meta = {"llama3": Llama3, "llama4": Llama4}[name].get_instance()
        return lambda text, special: meta.encode(
            text, bos=False, eos=False, allowed_special="all" if special else None
        )
    if entry.package:
        mistral = mistrals_own(name).instruct_tokenizer.tokenizer
        return lambda text, special: None if special else mistral.encode(text, bos=False, eos=False)
    if path.suffix == ".model":
        import sentencepiece

        processor = sentencepiece.SentencePieceProcessor(str(path))
        return lambda text, special: None if special else processor.encode(text)
    backend = tokenizers.Tokenizer.from_file(str(path))

    def encode(text, special):
        backend.encode_special_tokens = not special
        return backend.encode(text, add_special_tokens=False).ids

    return encode


@pytest.mark.parametrize("name", PUBLISHED)
@given_pool(text=texts, special=st.booleans())
def test_ids_equal_the_publishers(load, name, text, special):
    tokenizer = load(name)
    ids = tokenizer.encode(text, special=special).ids.tolist()
    assert ids == tokenizer.ids(text, special=special).tolist()
    assert publisher(name)(text, special) in (ids, None)
    assert tokenizer.batch_ids([text])[0].tolist() == publisher(name)(text, False)


@pytest.mark.parametrize(("name", "file"), [("gpt2", "gpt-2"), ("bert", "bert-bge"), ("llama3", "llama-bpe")])
def test_llama_cpp_cases(load, reference_data, name, file):
    stem = reference_data / "llamacpp" / f"ggml-vocab-{file}.gguf"
    inputs = stem.with_suffix(".gguf.inp").read_bytes().decode().split("\n__ggml_vocab_test__\n")[:-1]
    expected = [
        list(map(int, line.split())) for line in stem.with_suffix(".gguf.out").read_text().splitlines()
    ]
    assert len(inputs) == 46
    assert [load(name).encode(text).ids.tolist() for text in inputs] == expected


def test_long_text_is_cut_into_parts_as_meta_does(load):
    text = "ab " * 133_000 + "x" * 30_001 + " " * 50_001 + "end"
    assert load("llama3").encode(text).ids.tolist() == publisher("llama3")(text, False)


def test_a_million_spaces_get_a_result_or_a_clear_error(load):
    spaces = " " * 1_000_000
    assert load("llama3").decode(load("llama3").encode(spaces).ids) == spaces
    assert load("bert").encode(spaces).dropped.tolist() == [[0, 1_000_000]]
    with pytest.raises(InputError, match=r"o200k cannot encode.*spaces\. Shorten"):
        load("o200k").encode(spaces)


def test_tekkens_special_tokens_are_mistrals(load):
    mistral = mistrals_own("tekken").instruct_tokenizer.tokenizer
    assert load("tekken").special_tokens == {mistral.id_to_piece(i): i for i in range(1000)}


def test_patterns_are_the_publishers(load):
    from tiktoken_ext.openai_public import r50k_pat_str

    assert {"gpt2": r50k_pat_str} | {
        name: load(name).pattern for name in ("cl100k", "o200k", "llama3")
    } == PATTERNS


@pytest.mark.parametrize(
    ("name", "pieces"),
    [
        ("bert", ["[CLS]", "the", "[SEP]"]),
        ("roberta", ["<s>", "the", "</s>"]),
        ("t5", ["▁the", "</s>"]),
        ("llama3", ["<|begin_of_text|>", "the", "<|end_of_text|>"]),
        ("gpt2", ["the"]),
    ],
)
def test_start_and_end_tokens_are_special_and_empty(load, name, pieces):
    result = load(name).encode("the", bos_eos=True)
    assert result.pieces == pieces
    assert all((token.kind == "special") == (token.start == token.end) for token in result)


def test_special_text_in_the_vocabulary_keeps_its_id(load):
    assert [(token.id, token.kind) for token in load("xlm-r").encode("<s>")][-1] == (0, "special")
    assert load("bert").encode("[UNK]", special=True).lost == 0
    assert load("mistral-7b").encode("[INST]hi", special=True).pieces == ["[INST]", "▁hi"]


def test_a_special_token_with_two_spellings_keeps_its_span(load):
    result = load("gpt-oss").encode("<|endofprompt|><|reserved_200018|>a", special=True)
    assert [(token.start, token.end) for token in result] == [(0, 15), (15, 34), (34, 35)]


@pytest.mark.parametrize("name", ["llama3", "bert", "t5", "chars"])
def test_lone_surrogates_are_replaced_once_and_reported(load, name):
    result = load(name).encode("a\ud800b")
    assert (result.text, result.replaced_surrogates) == ("a\ufffdb", 1)
