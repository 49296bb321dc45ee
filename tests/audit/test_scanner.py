"""The quick way, from IDs and tables, against the obvious way: encode and decode every row."""

import random

import pytest
import tokenizers
from hypothesis import strategies as st

from tests.support import given_pool, texts
from tokviz.audit.dataset import sample
from tokviz.audit.scanner import Batch, Scanner
from tokviz.engines.tokenizers_engine import HuggingFaceTokenizer
from tokviz.languages.corpus import declaration

# One of each way to cut, normalize, lose and decode text.
NAMES = [
    "llama3",
    "gpt2",
    "smollm2",
    "bert",
    "bert-cased",
    "xlm-r",
    "mistral-7b",
    "t5",
    "byt5",
    "chars",
    "words",
]


def slowly(tokenizer, batch):
    rows = []
    for row, text in enumerate(batch.texts):
        result = tokenizer.encode(text)
        spans = [(token.start, token.end) for token in result if token.end > token.start]
        words = batch.words[batch.word_edges[row] : batch.word_edges[row + 1]] - batch.edges[row]
        pieces = [sum(start < last and first < end for start, end in spans) for first, last in words.tolist()]
        altered = bool(tokenizer.size) and tokenizer.decode(result.ids) != text
        rows.append((text, result.count, result.lost_characters, altered, pieces))
    return rows


def quickly(scanner, batch):
    scan, edges = scanner.scan(batch), batch.word_edges
    pieces = [scan.pieces[edges[row] : edges[row + 1]].tolist() for row in range(len(batch.texts))]
    columns = scan.tokens.tolist(), scan.lost.tolist(), scan.altered.tolist()
    return list(zip(batch.texts, *columns, pieces, strict=True))


@pytest.fixture(scope="module")
def real_rows():
    corpus = declaration()
    codes = random.Random(0).sample(sorted(corpus.languages), 40)
    articles = [corpus.segments(code)[2] for code in codes]
    return [text for _, text, _ in sample().entries()] + [
        *filter(None, articles),
        "a ,b",
        " lead",
        "a▁b",
        "two  gaps ",
    ]


@pytest.mark.parametrize("name", NAMES)
def test_real_rows(load, name, real_rows):
    batch = Batch(real_rows)
    assert quickly(Scanner(load(name)), batch) == slowly(load(name), batch)


@pytest.fixture
def scanner(load, name):
    """One for all of a test's examples, as one serves all of an audit's batches."""
    return Scanner(load(name))


@pytest.mark.parametrize("name", NAMES)
@given_pool(count=30, rows=st.lists(texts.filter(str.strip), min_size=1, max_size=4))
def test_awkward_rows(load, name, scanner, rows):
    assert quickly(scanner, Batch(rows)) == slowly(load(name), Batch(rows))


def test_a_decoder_that_looks_at_the_token_before():
    vocabulary = {"a": 0, "b": 1, "a</w>": 2, "b</w>": 3}
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [], end_of_word_suffix="</w>"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    backend.decoder = tokenizers.decoders.BPEDecoder()
    scan = Scanner(HuggingFaceTokenizer("suffix", "0", backend)).scan(Batch(["ab ba", "ab  ba"]))
    assert scan.altered.tolist() == [False, True]


def test_ordinary_rows_are_never_encoded_with_spans(load, monkeypatch):
    tokenizer = load("bert")
    monkeypatch.setattr(tokenizer, "encode", None)
    scan = Scanner(tokenizer).scan(Batch(["Crème brûlée, s'il vous plaît", "zero\u200bwidth"]))
    assert scan.lost.tolist() == [0, 1]


@pytest.mark.parametrize(("name", "lost"), [("bert", [4, 2, 0]), ("t5", [1, 2, 0])])
def test_nor_are_rows_with_unknown_characters(load, monkeypatch, name, lost):
    monkeypatch.setattr(load(name), "encode", None)
    assert Scanner(load(name)).scan(Batch(["a fox🦊, yes", "鬱鬱", "plain"])).lost.tolist() == lost


@pytest.mark.parametrize("row", ["🇷\u0338🇷م", "x" * 101, "x" * 101 + " 🦊", "[UNK] <unk> 🦊"])
@pytest.mark.parametrize("name", ["bert", "t5"])
def test_unknown_tokens_that_are_hard_to_place(load, name, row):
    batch = Batch([row, "a🦊b c"])
    assert quickly(Scanner(load(name)), batch) == slowly(load(name), batch)


def test_rows_without_spaces_have_no_words():
    rows = ["don't stop_2 x²", "नमस्ते दुनिया", "I ❤️ 1️⃣", "猫が好き OK", "Tokyo is written 東京 in Japanese"]
    batch = Batch(rows)
    words = [batch.text[start:end] for start, end in batch.words]
    assert " ".join(words) == "don't stop_2 x नमस्ते दुनिया I 1️⃣ Tokyo is written 東京 in Japanese"
    assert batch.word_counts.tolist() == [3, 2, 2, 0, 6]
