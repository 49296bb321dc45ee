"""The stages of a text, its way back from IDs, and the part of a long text that is followed."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokviz.explain.stages import tokenizer_stages as released_stages

from tests.support import texts
from tokviz.engines import StageName
from tokviz.pipeline.decoding import broken_characters, read, round_trip
from tokviz.pipeline.stages import tokenizer_stages
from tokviz.pipeline.words import context, excerpt, most_instructive, token_starts, word_at, words
from tokviz.vocabulary.card import card


def stages(tokenizer, text, **switches):
    return {stage.name: stage for stage in tokenizer_stages(tokenizer, text, **switches)}


def shown(stage):
    return [item.shown for item in stage.items]


def test_berts_stages(load):
    found = stages(load("bert"), "Héllo, World", bos_eos=True)
    assert [(item.was, item.shown) for item in found["Normalizer"].items] == [
        ("H", "h"),
        ("é", "e"),
        ("W", "w"),
    ]
    assert shown(found["Pre-tokenizer"]) == ["hello", ",", "world"]
    assert shown(found["Special tokens"]) == ["[CLS]", "[SEP]"]
    assert shown(found["IDs"]) == ["101", "7592", "1010", "2088", "102"]
    assert found["Back to text"].summary == "It loses capitals and diacritics."


@pytest.mark.parametrize(
    ("name", "lacks"),
    [
        ("bert", []),
        ("cl100k", ["Normalizer"]),
        ("mistral-7b", ["Normalizer"]),
        ("byt5", ["Normalizer", "Pre-tokenizer"]),
        ("chars", ["Normalizer", "Pre-tokenizer", "Special tokens"]),
        ("words", ["Normalizer", "Special tokens", "Back to text"]),
    ],
)
def test_only_the_stages_that_it_has(load, name, lacks):
    assert list(stages(load(name), "a")) == [stage for stage in StageName if stage not in lacks]
    assert [stage.name for stage in released_stages(load(name), "a")] == list(StageName)


@pytest.mark.parametrize("name", ["bert", "t5", "xlm-r", "gpt2", "smollm2", "words"])
def test_a_card_describes_a_stage_as_the_pipeline_does(load, name):
    found, said = card(load(name), None), stages(load(name), "a", names=StageName)
    for phrases, stage in ((found.normalizer, "Normalizer"), (found.pre_tokenizer, "Pre-tokenizer")):
        assert all(phrase in said[stage].summary.lower() for phrase in phrases.lower().split(", "))


def test_a_stage_that_does_nothing_says_so(load):
    found = stages(load("cl100k"), "it's 12345", names=StageName)
    assert found["Normalizer"][1:3] == ("None: the text goes on as it is.", [])
    assert shown(found["Pre-tokenizer"]) == ["it", "'s", " ", "123", "45"]
    assert found["Special tokens"].summary == "It adds none."
    assert found["Back to text"].summary == "Exactly the original."


def test_sentencepiece_collapses_spaces_and_splits_nothing(load):
    found = stages(load("t5"), "a   ﬁne")
    assert [(item.was, item.shown) for item in found["Normalizer"].items] == [("  ", ""), ("ﬁ", "fi")]
    assert found["Pre-tokenizer"].summary.startswith("No split")
    assert "".join(shown(found["Pre-tokenizer"])) == "▁a▁fine"


@pytest.mark.parametrize(
    ("name", "text", "losses"),
    [
        ("gpt2", " Größe\r\n🦊 ", []),
        ("mistral-7b", "  two\n", []),
        ("bert", "Hello", ["capitals"]),
        ("bert", "a\u200bb", ["invisible characters"]),
        ("bert-cased", "a_b", ["spacing"]),
        ("t5", "a 你好", ["2 unknown characters"]),
        ("t5", "ﬁne", ["the form of some characters"]),
        ("t5", "a\nb", ["line breaks"]),
        ("smollm2", "a\x04b", ["1 unknown character"]),
    ],
)
def test_losses_are_named(load, name, text, losses):
    assert round_trip(load(name), text).losses == losses


@pytest.mark.parametrize("name", ["bert", "t5", "xlm-r", "llama3"])
@given(text=texts)
def test_a_round_trip_holds_both_texts(load, name, text):
    tokenizer = load(name)
    trip, returned = round_trip(tokenizer, text), tokenizer.decode(tokenizer.ids(text))
    assert "".join(stretch.original for stretch in trip.stretches) == text
    assert "".join(stretch.returned for stretch in trip.stretches) == returned
    assert bool(trip.losses) == (returned != text)


def test_ids_out_of_range_are_named_and_the_rest_read(load):
    reading = read(load("bert"), [7592, 50000, 2088, -1, 50000])
    assert reading == ("hello world", "It lacks the IDs 50000 and -1: its IDs run from 0 to 30521.")
    assert read(load("bert"), [7592, 2088, 50000], limit=1) == (
        "hello",
        "It has no ID 50000: its IDs run from 0 to 30521.",
    )


@pytest.mark.parametrize("name", ["byt5", "mistral-7b"])
def test_a_list_cut_inside_a_character_is_explained(load, name):
    tokenizer = load(name)
    ids = tokenizer.ids("𓀀a𓀀").tolist()[-9:]  # four bytes, a letter, four bytes
    for start in range(5):
        for end in range(5, 10):
            said = broken_characters(tokenizer, ids[start:end])
            assert ("starts inside" in said, "ends inside" in said) == (start in (1, 2, 3), end in (6, 7, 8))
            assert "missing" not in said
    assert "IDs are missing there" in broken_characters(tokenizer, ids[:2] + ids[4:])


@given(st.lists(texts, min_size=1, max_size=8).map(" ".join).filter(bool), st.integers(0, 200))
def test_an_excerpt_is_bounded_and_holds_its_place(text, at):
    part = excerpt(text, at, limit=30)
    assert len(part.text) <= 30
    assert part.text == text[part.start : part.end]
    assert part.start <= min(at, len(text) - 1) < part.end


@pytest.mark.parametrize("name", ["o200k", "mistral-7b", "bert", "xlm-r"])
def test_a_word_deep_in_a_long_text_keeps_its_tokens(load, name):
    tokenizer, before = load(name), "Some words. " * 100 + "字" * 400
    text, at = f"{before} unbelievably {before}", len(before) + 3
    part = excerpt(text, at)
    word = word_at(words(tokenizer, part.text), at - part.start)
    span = range(len(before), len(before) + len(" unbelievably"))
    assert word.ids == [token.id for token in tokenizer.encode(text) if token.start in span]


@pytest.mark.parametrize("name", ["o200k", "gpt2", "xlm-r", "claude-5"])
@pytest.mark.parametrize("alphabet", ["0123456789", "0", "=", "ACGT"])
def test_a_token_deep_in_a_run_is_the_whole_texts(load, name, alphabet):
    tokenizer = load(name)
    text = "Some words. " * 50 + "".join(random.Random(0).choices(alphabet, k=1000)) + " and more. " * 50
    whole = tokenizer.encode(text).tokens
    for at in range(601, 1600, 83):
        part = excerpt(text, at, starts=[token_starts(tokenizer, text, context(text, at))])
        shown = tokenizer.encode(part.text)
        assert [
            (one.id, one.start + part.start) for one in shown if one.start <= at - part.start < one.end
        ] == [(one.id, one.start) for one in whole if one.start <= at < one.end]


def test_the_opening_word_is_a_plain_one_that_gets_cut(load):
    text = "the 1234567890 tokenizers strawberries"
    assert most_instructive(words(load("gpt2"), text), text).text == "Ġtokenizers"
