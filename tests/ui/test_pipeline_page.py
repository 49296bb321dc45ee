"""The Pipeline page, without a browser."""

import random

import pytest

from tests.ui.visit import Visit
from tokviz.ui.common.settings import FOCUS


def narration(visit, side):
    stepper = visit.data(f"stepper-word-{side}")
    words = stepper["steps"][stepper["opening"]]["words"]
    return "".join(word if isinstance(word, str) else "".join(word["label"]) for word in words)


def test_a_long_text_is_followed_around_the_linked_word(load):
    load("bert"), load("t5")
    visit = Visit("pipeline", text="word " * 500 + "hug🦊 end", at=2501, of="bert", beside="t5")
    assert "of 2,508, as a text of their own" in visit.said
    assert "Not even ##🦊 is an entry" in narration(visit, 0) and "No entry spells 🦊" in narration(visit, 1)
    assert "BERT uncased makes 1 token of “word”" in visit.set("Place in the text", 1).said


def test_pasted_ids_are_read_by_each_tokenizer(load):
    def readings():
        return {
            row["name"]: row["cells"][0] for row in visit.data("strips-readings")["rows"] if "name" in row
        }

    load("bert")
    visit = Visit("pipeline", pipeline_tab="ids", text="Héllo", t=["llama3", "bert"], of="byt5")
    assert readings()["ByT5 (bytes)"]["text"] == "Héllo"
    assert "ByT5 (bytes) and Llama 3 give your text back exactly; BERT uncased does not." in visit.said
    assert "It loses capitals and diacritics." in str(visit.data("strips-round-trips"))
    visit.type("tensor([[9906, 1917, 128001]], device='cuda:0')", "ids")
    assert readings()["Llama 3"]["text"] == "Hello world<|end_of_text|>"
    assert "back exactly" not in visit.said and "strips-round-trips" not in visit.mounted
    assert readings()["BERT uncased"]["summary"] == "It has no ID 128001: its IDs run from 0 to 30521."
    visit.type("23", "ids")
    assert readings()["ByT5 (bytes)"]["text"] == r"\x14"
    assert "“two” is not an ID" in visit.type("1 two", "ids").said and visit.text("ids") == "1 two"


def test_several_lists_are_read_under_their_names():
    line = "{'n': 7, 'input_ids': [9906, 1917], 'attention_mask': [1, 1], 'labels': [-100, 9468]}"
    visit = Visit("pipeline", pipeline_tab="ids", t="llama3", ids=line)
    assert "The 4 IDs are in 2 lists: input_ids and labels." in visit.said
    assert "Not read as IDs: attention_mask (a mask)." in visit.said
    rows = visit.data("strips-readings")["rows"]
    assert [row.get("heading") or row["name"] for row in rows] == [
        "input_ids",
        "Llama 3",
        "labels",
        "Llama 3",
    ]
    numbers, first, _, second = (row["cells"][0] for row in rows)
    assert (numbers["summary"], first["copy"]) == ("2 IDs: 9906, 1917.", "Hello world")
    assert second["text"] == r"⟨1 masked⟩\xf0\x9f" and "ends inside a character" in second["summary"]


@pytest.mark.parametrize(("of", "beside", "side"), [("llama3", "", 0), ("claude-5", "llama3", 1)])
def test_a_group_of_digits_opens_itself(load, of, beside, side):
    load(of)
    digits = "".join(random.Random(0).choices("0123456789", k=1000))
    visit = Visit("pipeline", text=digits, at=500, of=of, beside=beside)
    for place in (5, 70, 91):
        (row,) = visit.data(f"strips-words-{side}")["rows"]
        group = row["cells"][0]["groups"][place]
        start = group["at"] // 3 * 3
        assert group["chips"][0]["label"] == [digits[start : start + 3]]
        visit.send(f"strips-words-{side}", {"at": group["at"]})
        assert f"Llama 3 takes “{digits[start : start + 3]}”" in visit.said


def test_another_page_opens_its_word_whichever_tab_was_left_open(load):
    load("bert")
    visit = Visit("pipeline", pipeline_tab="stages", text="one unbelievably long", t="bert").go("compare")
    visit.run(lambda: FOCUS.set(6))
    assert "of “unbelievably” by longest match" in visit.go("pipeline").said


def test_a_link_shows_the_same_samples():
    def samples(visit):
        return [visit.data(f"strips-sampling-{side}")["rows"] for side in (0, 1)]

    visit = Visit("pipeline", text="unbelievable", of="gpt2", beside="t5")
    usual = samples(visit)
    changed = samples(visit.set("BPE dropout", 0.7).set("Seed", 7).set("Unigram’s α", 0.2))
    assert usual[0] != changed[0] and usual[1] != changed[1]
    assert samples(Visit("pipeline", **visit.link())) == changed


def test_charbert_opens_beside_the_characters():
    assert list(Visit("compare", t="charbert").panes()) == ["charbert", "chars"]
    visit = Visit("compare", t="gpt2").set("Tokenizers", ["gpt2", "charbert"])
    assert list(visit.panes()) == ["gpt2", "charbert", "chars"]
    assert list(visit.set("Tokenizers", ["charbert"]).panes()) == ["charbert"]
    assert "Characters makes" in Visit("pipeline", of="charbert").said


def test_a_tokenizer_is_called_as_it_was_asked_for():
    assert "gpt-4o takes “hello”" in Visit("pipeline", text="hello", of="gpt-4o").said
