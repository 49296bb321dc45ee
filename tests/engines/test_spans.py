"""The span rules, for every engine."""

import unicodedata

import numpy as np
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import models, normalizers, pre_tokenizers, trainers

from tests.support import LOADABLE, given_pool, texts
from tokviz.catalog.formats import from_bytes
from tokviz.engines import sentencepiece_engine, tokenizers_engine
from tokviz.tokenization import Kind

BYTE_LEVEL = ["o200k", "cl100k", "gpt-oss", "llama3", "llama4", "tekken", "gpt2", "roberta", "byt5"]


def check_rules(result):
    text = result.text
    assert len(result.ids) == len(result.starts) == len(result.ends) == len(result.kinds)
    assert np.all(np.diff(result.starts) >= 0)
    seen = set()
    for start, end in [*zip(result.starts, result.ends, strict=True), *result.dropped]:
        assert 0 <= start <= end <= len(text)
        seen.update(range(start, end))
    assert seen == set(range(len(text)))
    assert 0 <= result.lost <= 1


@pytest.fixture
def no_fallback(monkeypatch):
    """The catalog's tokenizers must never need the libraries' own offsets."""
    for engine in (tokenizers_engine, sentencepiece_engine):
        monkeypatch.setattr(engine, "spans_of_offsets", lambda *_: pytest.fail("the alignment failed"))


@pytest.mark.parametrize("name", LOADABLE)
@given_pool(text=texts, special=st.booleans(), bos_eos=st.booleans())
def test_spans_are_ordered_and_cover_the_text(load, no_fallback, name, text, special, bos_eos):
    check_rules(load(name).encode(text, special=special, bos_eos=bos_eos))


@pytest.mark.parametrize("name", BYTE_LEVEL)
@given_pool(text=texts)
def test_byte_spans_equal_a_slow_obvious_count(load, name, text):
    tokenizer = load(name)
    result = tokenizer.encode(text)
    owners = [index for index, character in enumerate(text) for _ in character.encode()]
    expected, at = [], 0
    for token in result:
        size = len(tokenizer.token_bytes(token.id))
        expected.append((owners[at], owners[at + size - 1] + 1))
        at += size
    assert [(token.start, token.end) for token in result] == expected
    assert tokenizer.decode(result.ids) == text


@pytest.mark.parametrize("name", ["bert", "mbert", "xlm-r", "t5", "mistral-7b", "gemma3"])
@given(text=texts)
def test_a_span_holds_the_text_that_produced_its_token(load, name, text):
    def skeleton(part):
        return {c for c in unicodedata.normalize("NFKD", part).lower() if c.isascii() and c.isalnum()}

    tokenizer = load(name)
    for token in tokenizer.encode(text):
        if token.kind is Kind.TEXT:
            spelled = tokenizer.token_bytes(token.id).decode(errors="ignore")
            assert skeleton(spelled) <= skeleton(text[token.start : token.end])


@pytest.mark.parametrize(
    ("name", "text", "spans", "dropped"),
    [
        ("xlm-r", "a\u00b4b", [(0, 1), (1, 2), (2, 3)], []),  # normalizing puts a space inside it
        ("xlm-r", "cafe\u0301", [(0, 5)], []),
        ("t5", "cafe\u0301", [(0, 5)], []),
        ("t5", "a   the", [(0, 0), (0, 1), (3, 7)], [[1, 3]]),
        ("mistral-7b", " the", [(0, 0), (0, 4)], []),
        ("qwen3", "e\u0301", [(0, 2)], []),
        ("bert", "the\u200dme", [(0, 6)], [[3, 4]]),
        ("bert", "cafe\u0301", [(0, 4)], [[4, 5]]),
        ("bert", "a 你", [(0, 1), (2, 3)], [[1, 2]]),
    ],
)
def test_normalized_text_maps_back(load, name, text, spans, dropped):
    result = load(name).encode(text)
    assert [(token.start, token.end) for token in result] == spans
    assert result.dropped.tolist() == dropped


def test_lost_counts_unknown_and_dropped_characters_but_no_whitespace(load):
    assert load("bert").encode("the cat\n sat ").lost == 0
    assert load("bert").encode("ab 🦊 c\u200d").lost == 2 / 5


def test_changes_name_what_the_normalizer_made(load):
    assert load("bert").encode("Aé b").changed == [(0, 1, "a"), (1, 2, "e")]
    assert load("t5").encode("ﬁe\u0301").changed == [(0, 1, "fi"), (1, 3, "é")]
    assert load("bert").encode("[CLS] A", special=True).changed == [(6, 7, "a")]
    assert load("gemma3").encode("a b").changed == []


RECIPES = {
    "no unknown token": (models.BPE, normalizers.NFKC(), pre_tokenizers.Whitespace(), {}),
    "word-end suffix": (
        models.BPE,
        normalizers.NFD(),
        pre_tokenizers.Whitespace(),
        {"end_of_word_suffix": "</w>"},
    ),
    "prefix space": (
        models.BPE,
        normalizers.Lowercase(),
        pre_tokenizers.ByteLevel(add_prefix_space=True),
        {},
    ),
    "prepended marker": (
        lambda: models.BPE(unk_token="<unk>"),
        normalizers.Sequence([normalizers.Strip(), normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]),
        None,
        {"special_tokens": ["<unk>"]},
    ),
    "rules across characters": (models.BPE, normalizers.Replace("he", "X"), pre_tokenizers.Metaspace(), {}),
}


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_rules_hold_for_unusual_files(recipe):
    model, normalizer, pre_tokenizer, options = RECIPES[recipe]
    backend = tokenizers.Tokenizer(model())
    backend.normalizer, backend.pre_tokenizer = normalizer, pre_tokenizer
    trainer = trainers.BpeTrainer(vocab_size=80, show_progress=False, **options)
    backend.train_from_iterator(["the hello 12345 café 猫 's"], trainer)
    tokenizer = from_bytes(recipe, backend.to_str().encode())

    @given(texts)
    def holds(text):
        result = tokenizer.encode(text, special=True)
        check_rules(result)
        assert result.ids.tolist() == backend.encode(text).ids

    holds()
