"""A model's folder, against `transformers`."""

import base64
import json

import pytest
import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from tests.catalog.test_formats import RANKS, WORDS
from tests.catalog.test_gguf import BPE, inputs, written
from tests.engines.test_spans import check_rules, no_fallback  # noqa: F401 - a fixture
from tests.mock_hub import BODY
from tokviz.catalog import downloads, folders, resolve
from tokviz.errors import InputError, UnavailableError
from tokviz.languages.counts import shipped

CONFIG = "tokenizer_config.json"
TEXTS = [
    *("x <tool> y", "x<tool>y", "<s>Hi</s> there<s> you", "a <mask> b [MASK] c", "<|endoftext|> a"),
    *("The <extra_id_0> sat<extra_id_1>x", "Hello World, Café ``ÅB'' e\u0301 ﬁ", "[INST] hi[/INST]x"),
]


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return folder


@pytest.fixture(scope="module")
def vocabularies(load, tmp_path_factory):
    """Each kind of vocabulary: its files, and its number of entries."""

    def saved(backend):
        folder = tmp_path_factory.mktemp("saved")
        backend.model.save(str(folder))
        return {path.name: path.read_bytes() for path in folder.iterdir()}, backend.get_vocab_size()

    def own(model, file):
        load(model)
        return {file: downloads.on_disk(resolve(model)).read_bytes()}

    def trained(**options):
        backend = tokenizers.Tokenizer(models.BPE())
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        backend.train_from_iterator(
            [text.lower() for text in inputs()] + inputs(),
            trainers.BpeTrainer(vocab_size=900, initial_alphabet=alphabet, show_progress=False, **options),
        )
        return saved(backend)

    return {
        "gpt2": saved(load("gpt2").backend),
        "bytes": trained(special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>", "<|endoftext|>"]),
        "clip": trained(special_tokens=["<|startoftext|>", "<|endoftext|>"], end_of_word_suffix="</w>"),
        "words": saved(load("bert-cased").backend),
        "bert.json": (own("bert-cased", "tokenizer.json"), 28996),
        "gpt2.json": (own("gpt2", "tokenizer.json"), 50257),
        "t5": (own("t5", "spiece.model"), 32100),
        "spiece": (own("t5", "spiece.model"), 32000),
        "spm": (own("t5", "spm.model"), 32000),
        "fairseq": (own("t5", "sentencepiece.bpe.model"), 32002),
        "mistral": (own("mistral-7b", "tokenizer.model"), 32768),
    }


UNIGRAM_MARKS = {"cls_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"}
UNIGRAM_MARKS |= {"bos_token": "<pad>", "eos_token": "</s>", "mask_token": "<unk>"}


@pytest.mark.usefixtures("no_fallback")
@pytest.mark.parametrize(
    ("kind", "tokenizer_class", "settings"),
    [
        ("words", "Bert", {"do_lower_case": True}),
        ("words", "Bert", {"do_lower_case": True, "strip_accents": False, "tokenize_chinese_chars": False}),
        ("bert.json", "Bert", {"do_lower_case": True}),
        ("gpt2.json", "GPT2", {"add_prefix_space": True, "pad_token": "<mask>"}),
        ("bytes", "GPT2", {"add_prefix_space": True, "add_bos_token": True}),
        ("bytes", "Roberta", {}),
        ("bytes", "Qwen2", {}),
        ("clip", "CLIP", {}),
        ("t5", "T5", {}),
        ("spm", "DebertaV2", {"do_lower_case": True} | UNIGRAM_MARKS),
        ("fairseq", "XLMRoberta", {}),
        ("mistral", "Llama", {"legacy": True, "add_bos_token": True}),
        ("mistral", "Llama", {"legacy": False, "add_bos_token": False, "add_eos_token": True}),
        ("mistral", "Llama", {"add_prefix_space": False, "add_bos_token": True}),
    ],
    ids=str,
)
def test_ids_equal_those_of_transformers(tmp_path, vocabularies, kind, tokenizer_class, settings):
    from transformers import AutoTokenizer

    files, size = vocabularies[kind]
    config = {"tokenizer_class": f"{tokenizer_class}Tokenizer"} | settings
    fill(tmp_path, files | {CONFIG: config, "added_tokens.json": {"<tool>": size}})
    ours, theirs = folders.read_path("mine", tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    assert ours.size == len(theirs)
    assert shipped(ours) is None
    # transformers merges Llama's spaces first, where SentencePiece merges them last: see the next test.
    for text in [text for text in inputs() if kind != "mistral" or "  " not in text] + TEXTS:
        result = ours.encode(text, special=True, bos_eos=True)
        check_rules(result)
        assert result.ids.tolist() == theirs.encode(text), text


def test_llamas_class_merges_in_sentencepieces_order(load, vocabularies):
    config = {CONFIG: b'{"tokenizer_class": "LlamaTokenizer"}'}
    ours = folders.from_files("mine", vocabularies["mistral"][0] | config)
    for text in inputs():
        assert ours.ids(f"a{text}").tolist() == load("mistral-7b").ids(f"a{text}").tolist()


def test_the_models_type_tells_the_class_where_nothing_else_does(load, tmp_path, vocabularies):
    fill(tmp_path, vocabularies["spiece"][0] | {"config.json": {"model_type": "albert"}})
    assert (
        folders.read_path("mine", tmp_path).ids("Hello Café").tolist()
        == load("t5").ids("hello cafe").tolist()
    )


@pytest.mark.parametrize("named", ["", "vocab.json", "merges.txt"])
def test_gpt_2s_pair_loads_by_any_of_its_names(tmp_path, vocabularies, named):
    fill(tmp_path, vocabularies["gpt2"][0])
    assert folders.read_path("mine", tmp_path / named).ids("Hello world").tolist() == [15496, 995]


def test_clips_pair_is_known_without_a_config(vocabularies):
    tokenizer = folders.from_files("mine", vocabularies["clip"][0])
    assert tokenizer.encode("Hello  hello").pieces == ["hello</w>", "hello</w>"]
    assert tokenizer.decode(tokenizer.ids("Hello  World")) == "hello world"


@pytest.mark.parametrize("kind", ["spiece", "mistral", "words", "bytes"])
@pytest.mark.parametrize("listed_in", ["added_tokens.json", CONFIG])
def test_an_added_token_has_the_id_that_it_is_given(vocabularies, kind, listed_in):
    listed = (
        {"added_tokens_decoder": {"40000": {"content": "<tool>"}}}
        if listed_in == CONFIG
        else {"<tool>": 40000}
    )
    tokenizer = folders.from_files("mine", vocabularies[kind][0] | {listed_in: json.dumps(listed).encode()})
    result = tokenizer.encode("x <tool> y")
    check_rules(result)
    assert [(token.start, token.end) for token in result if token.id == 40000] == [(2, 8)]
    assert tokenizer.batch_ids(["x <tool> y"])[0].tolist() == result.ids.tolist()
    assert [part.ids for part in tokenizer.pre_tokens(result, False) if part.reserved] == [[40000]]
    assert tokenizer.decode([40000]) == "<tool>"
    assert (tokenizer.size, tokenizer.has(39999)) == (40001, False)


def test_a_placeholder_piece_may_be_renamed(vocabularies):
    config = {"added_tokens_decoder": {"10": {"content": "<|im_start|>", "special": True}}}
    tokenizer = folders.from_files("mine", vocabularies["mistral"][0] | {CONFIG: json.dumps(config).encode()})
    assert (tokenizer.ids("<|im_start|>", special=True).tolist(), tokenizer.size) == ([10], 32768)


def test_a_lone_file_is_read_without_its_neighbours(tmp_path):
    fill(tmp_path, {"vocab.txt": WORDS + b"One\n", CONFIG: {"do_lower_case": True}})
    assert folders.read_path("mine", tmp_path / "vocab.txt").encode("One").pieces == ["One"]
    assert folders.read("mine", tmp_path / "vocab.txt").encode("One").pieces == ["one"]


@pytest.mark.parametrize(("kind", "model"), [("gpt2.json", "gpt2"), ("t5", "t5")])
def test_settings_that_change_no_count_keep_the_shipped_ones(load, vocabularies, kind, model):
    config = {"model_max_length": 512, "additional_special_tokens": ["<new>"], "chat_template": "{{ 1 }}"}
    tokenizer = folders.from_files("mine", vocabularies[kind][0] | {CONFIG: json.dumps(config).encode()})
    assert shipped(tokenizer) == shipped(load(model)) is not None
    assert tokenizer.ids("<new>", special=True).tolist() == [tokenizer.size - 1]
    assert tokenizer.chat_template.source == "{{ 1 }}"


def test_kimis_class_gives_the_pattern_and_the_special_tokens(tmp_path):
    ranks = RANKS + base64.b64encode(b"e\xe7") + b" 258\n"  # which only a part with both scripts could use
    config = {
        "tokenizer_class": "TikTokenTokenizer",
        "added_tokens_decoder": {"259": {"content": "[BOS]", "special": True}, "262": {"content": "<think>"}},
        "bos_token": "[BOS]",
    }
    fill(tmp_path, {"tiktoken.model": ranks, CONFIG: config, "chat_template.jinja": b"{{ bos_token }}"})
    tokenizer = folders.read_path("kimi", tmp_path)
    assert tokenizer.size == 259 + 256
    assert tokenizer.ids("[BOS]<think><|reserved_token_260|>", special=True).tolist() == [259, 262, 260]
    result = tokenizer.encode("e猫one")
    assert result.ids.tolist() == [*"e猫".encode(), 257]
    assert [part.text for part in tokenizer.pre_tokens(result, False)] == ["e", "猫", "one"]
    assert tokenizer.chat_template == ("{{ bos_token }}", {"bos_token": "[BOS]"})


def test_any_other_rank_file_needs_its_pattern(tmp_path):
    fill(tmp_path, {"qwen.tiktoken": RANKS, CONFIG: {"added_tokens_decoder": {"300": {"content": "<|a|>"}}}})
    with pytest.raises(InputError, match="Choose its pattern"):
        folders.read_path("mine", tmp_path)
    assert folders.read_path("mine", tmp_path, "cl100k").ids("one<|a|>", special=True).tolist() == [257, 300]


@pytest.mark.parametrize(
    ("names", "subfolder", "chosen"),
    [
        ("tokenizer.json tekken.json tokenizer_config.json", "", "tekken.json tokenizer_config.json"),
        (
            "config.json vocab.txt tokenizer.json chat_template.jinja",
            "",
            "tokenizer.json chat_template.jinja",
        ),
        ("config.json added_tokens.json spm.model", "", "spm.model added_tokens.json config.json"),
        ("merges.txt vocab.json original/tokenizer.model", "", "vocab.json merges.txt"),
        ("vocab.json model.gguf", "", ""),
        ("a/vocab.txt tokenizer/vocab.txt config.json", "", "tokenizer/vocab.txt"),
        ("a/vocab.txt b/vocab.txt", "", ""),
        ("a/vocab.txt b/vocab.txt vocab.txt", "b/", "b/vocab.txt"),
        ("a/vocab.txt", "", "a/vocab.txt"),
        ("a/vocab.txt", "b", ""),
        ("tokenizer.model.v3 ._tokenizer.model.v3", "", "tokenizer.model.v3"),
    ],
)
def test_the_files_to_read(names, subfolder, chosen):
    assert folders.files_to_read(names.split(), subfolder) == tuple(chosen.split())


def test_a_subfolder_or_a_folders_one_gguf_is_found(tmp_path):
    parts = {"m-00001-of-00002.gguf": written(BPE), "m-00002-of-00002.gguf": b"", "mmproj-f16.gguf": b""}
    assert folders.read_path("mine", fill(tmp_path / "a", parts)).size == 261
    assert folders.read_path("mine", fill(tmp_path / "b", {"tokenizer/vocab.txt": WORDS})).size == 6
    assert folders.read_path("mine", fill(tmp_path, {"sha256-0a": written(BPE)}) / "sha256-0a").size == 261


def test_an_upload_may_have_any_name():
    files = {"vocab (1).txt": WORDS + b"One\n", CONFIG: b'{"do_lower_case": true}'}
    assert folders.from_files("mine", files).encode("One").pieces == ["one"]
    assert folders.from_files("mine", {"a.gguf": written(BPE)}).size == 261
    with pytest.raises(InputError, match="not clear which file"):
        folders.from_files("mine", {"a.json": BODY, "b.json": BODY})


@pytest.mark.parametrize(
    ("files", "named", "message"),
    [
        ({"README.md": b""}, "", "holds no tokenizer file"),
        ({"a/vocab.txt": WORDS, "b/vocab.txt": WORDS}, "", r"several models \(a, b\)"),
        ({"a.gguf": b"", "b.gguf": b""}, "", "several models"),
        ({"merges.txt": b"a b"}, "merges.txt", "Put its vocab.json beside it"),
        ({"vocab.json": {"model": 0}}, "vocab.json", "a vocab.json without its merges.txt"),
        ({"vocab.json": {"a": 0}, "merges.txt": b"a a"}, "", "makes 'aa', which is not in its vocab.json"),
        (
            {"vocab.json": {str(n): n for n in range(2000)}, "merges.txt": b""},
            "",
            "lacks the merges of 1,990 entries",
        ),
        ({"vocab.json": b'{"a": 0', "merges.txt": b""}, "", "its vocab.json is not valid JSON"),
        ({"vocab.txt": WORDS, CONFIG: b"{"}, "", "The tokenizer_config.json of mine .* Mend it"),
        ({"vocab.txt": WORDS, CONFIG: {"do_lower_case": "no"}}, "", "must be true or false"),
        ({"vocab.txt": WORDS, CONFIG: {"word_tokenizer_type": "mecab"}}, "", "first found by 'mecab'"),
        ({"vocab.txt": WORDS, "added_tokens.json": {"a": 10**10}}, "", "added_tokens.json.*pass the limit"),
        ({"tokenizer.json": b"version https://git-lfs.test/spec/v1", CONFIG: {}}, "", "git lfs pull"),
        ({"mine.gguf": b"<html>"}, "mine.gguf", "does not begin with the letters GGUF"),
        ({}, "absent.gguf", "Cannot read"),
    ],
    ids=range(15),
)
def test_a_wrong_folder_is_refused_with_the_reason(tmp_path, files, named, message):
    with pytest.raises((InputError, UnavailableError), match=message):
        folders.read_path("mine", fill(tmp_path, files) / named)
