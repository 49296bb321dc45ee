"""Encoding only around an edit gives exactly what encoding the whole text does."""

import pytest
import tokenizers
from hypothesis import strategies as st

from tests.support import LOADABLE, given_pool, texts
from tokviz.engines.editing import Versions, encode_edited, words_stand_alone
from tokviz.engines.tokenizers_engine import HuggingFaceTokenizer

WORD_BY_WORD = [
    *("o200k", "cl100k", "gpt-oss", "llama3", "llama4", "tekken"),
    "mistral-7b",
    "gpt2",
    "bert",
    "bert-cased",
    "charbert",
    "distilbert",
    "mbert",
    "roberta",
    "xlm-r",
    "smollm2",
    "gemma3",
    "mistral-7b-v0.1",
    "claude-3",
    "claude-4.7",
    "claude-5",
]

# Odd letters too: a filler that is dropped, and two that normalize into text with spaces.
words = st.sampled_from(
    ["a", "Hello", "unbelievably", "é", "猫", "नमक", "it's", "\u3164", "\ufdfa", "\u037a"]
)
prose = st.lists(st.one_of(words, words, words, texts), min_size=4, max_size=14).map(" ".join)


def arrays(result):
    return [
        (part.dtype, part.tolist())
        for part in (result.ids, result.starts, result.ends, result.kinds, result.dropped)
    ]


@pytest.mark.parametrize("name", WORD_BY_WORD)
@given_pool(
    head=prose,
    tail=prose,
    edits=st.lists(texts | words, min_size=2, max_size=4),
    switches=st.tuples(st.booleans(), st.booleans()),
)
def test_a_run_of_edits(load, name, head, tail, edits, switches):
    tokenizer, switches = load(name), dict(zip(("special", "bos_eos"), switches, strict=True))
    result = tokenizer.encode(head + tail, **switches)
    for text in [*(head + edit + tail for edit in edits), head, head + edits[0], tail + head, ""]:
        result = encode_edited(tokenizer, result, text, **switches)
        assert (result.text, arrays(result)) == (text, arrays(tokenizer.encode(text, **switches)))


@pytest.mark.parametrize("name", WORD_BY_WORD)
@given_pool(
    count=12, lines=st.lists(prose, min_size=5, max_size=7), edit=texts | prose, special=st.booleans()
)
def test_versions_of_a_text_are_counted_exactly(load, name, lines, edit, special):
    lines = [f"{line}. It goes on" for line in lines]
    tokenizer, versions = load(name), Versions("\n".join(lines), special)
    for at in range(len(lines)):
        text = "\n".join([*lines[:at], edit, *lines[at + 1 :]])
        assert versions.count(tokenizer, text) == len(tokenizer.ids(text, special=special))


def test_llamas_cut_after_400_000_characters_moves_with_an_edit(load):
    llama, text = load("llama3"), "An unbelievably long line.\n" * 15_000
    for edited in (f"{'a' * shift} {text}" for shift in (3, 9)):
        assert Versions(text).count(llama, edited) == len(llama.ids(edited))
        assert encode_edited(llama, llama.encode(text), edited).ids.tolist() == llama.ids(edited).tolist()


def test_only_the_words_around_the_edit_reach_the_library(load, monkeypatch):
    bert, asked = load("bert"), []
    before, encode = bert.encode("a b c d e f g h i j k"), bert.encode
    monkeypatch.setattr(
        bert, "encode", lambda text, **switches: asked.append(text) or encode(text, **switches)
    )
    assert encode_edited(bert, before, "a b c d e X g h i j k").pieces == list("abcdexghijk")
    assert asked == [" c d e X g h"]


def test_which_tokenizers_cut_word_by_word(load):
    assert {name for name in LOADABLE if words_stand_alone(load(name))} == set(WORD_BY_WORD)


def test_a_token_that_spans_words_has_the_whole_text_encoded():
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel({"a": 0, "?": 1}, unk_token="?"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    backend.add_tokens(["a a a a a a b"])
    tokenizer = HuggingFaceTokenizer("mine", "", backend)
    assert encode_edited(tokenizer, tokenizer.encode("a a a a a a "), "a a a a a a b").ids.tolist() == [2]
