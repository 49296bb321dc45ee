"""Whatever the word, its picture can be drawn, and shows the real tokens at its opening step."""

import json
from itertools import combinations

import pytest
from hypothesis import example, given, settings

from tests.support import texts
from tokviz.catalog.formats import from_bytes
from tokviz.engines import Algorithm
from tokviz.pipeline.words import NoSteps, trace, words
from tokviz.training.recipes import Recipe, train
from tokviz.ui.common.chips import label
from tokviz.ui.common.word_steps import diagram, sentence


def visible(picture, step):
    step %= len(picture.steps)
    looks = [(box, [look for start, look in box["looks"] if start <= step][-1:]) for box in picture.boxes]
    return [(box, look[0].split()) for box, look in looks if look and look != ["gone"]]


@pytest.mark.parametrize("name", ["llama3", "smollm2", "mistral-7b", "bert", "t5"])
@settings(max_examples=25)
@given(text=texts)
@example(text="unbelievably hug🦊 नमस्ते")
def test_the_opening_step_shows_the_tokens_and_nothing_overlaps(load, name, text):
    tokenizer = load(name)
    for word in words(tokenizer, text):
        steps = trace(tokenizer, word)
        if isinstance(steps, NoSteps) or not word.tokens:
            continue
        picture = diagram(tokenizer, steps)
        json.dumps(vars(picture), ensure_ascii=False).encode()
        boxes = visible(picture, picture.opening)
        tokens = sorted(
            (box["start"], box["label"]) for box, look in boxes if "token" in look and "unknown" not in look
        )
        expected = [label(tokenizer.token_label(i)) for i in word.ids if i != tokenizer.unknown_id]
        assert [shown for _, shown in tokens] == expected
        for (one, _), (other, _) in combinations(boxes, 2):
            assert one["row"] != other["row"] or one["end"] <= other["start"] or other["end"] <= one["start"]


def test_an_entry_that_merging_cannot_reach_is_drawn_without_merges(load):
    # Meta added entries for other languages to Llama 3 without the merges that would build them.
    llama = load("llama3")
    (word,) = words(llama, " Việt")
    steps = trace(llama, word)
    picture = diagram(llama, steps)
    assert "straight from its vocabulary" in sentence(llama, " Việt", word, steps)
    assert (len(picture.steps), picture.lines) == (1, [])
    assert "nothing is merged" in picture.steps[0]["words"][0]


def test_a_rank_cannot_be_taken_for_an_id(load):
    # Tekken keeps its first 1,000 IDs for special tokens, so its ranks run 1,000 behind.
    tekken = load("tekken")
    (word,) = words(tekken, "ably")
    picture = diagram(tekken, trace(tekken, word))
    assert [box["note"] for box, look in visible(picture, -1) if "token" in look] == ["#3118"]
    assert picture.steps[-1]["table"][0][-1] == "4118"


def test_byte_letters_are_explained_only_where_they_are_shown(load):
    file = train(Recipe(Algorithm.UNIGRAM, 300), ["a a"]).to_str().encode()
    for tokenizer in (from_bytes("own", file), load("gpt2"), load("t5")):
        shown = [tokenizer.token_label(token_id) for token_id in tokenizer.ids("a a").tolist()]
        assert bool(tokenizer.label_note) == ("Ġ" in str(shown)) == (tokenizer.name == "own")
