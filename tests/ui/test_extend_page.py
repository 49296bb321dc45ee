"""Extending a tokenizer on the Train page, without a browser."""

from unittest.mock import patch

import tokenizers

from tests.support import MARKUP
from tests.ui.visit import Visit

EXTEND = {"train_tab": "real", "train_goal": "extend"}


def test_the_result_is_on_every_page_with_the_ids_of_its_file():
    text = "ሰላም ለሁሉም ሰው"
    visit = Visit("train", **EXTEND, extend="mistral-7b", add=200, t="mistral-7b")
    assert "Adding 200 tokens to Mistral 7B v0.3 shortens held-out Amharic by" in visit.said
    assert "must first be trained further" in visit.said and "819,200 parameters" in visit.said
    backend = tokenizers.Tokenizer.from_buffer(visit.download("tokenizer.json"))
    rows = visit.rows("New tokens (CSV)")
    assert [backend.token_to_id(row["piece"]) for row in rows] == list(range(32_768, 32_968))
    assert len(visit.chips()) == 200

    assert "mistral-7b+200 is now one of your tokenizers" in visit.press("Use on every page").said
    panes = visit.go("compare").type(text).panes()
    assert (
        panes["mistral-7b+200"] == len(backend.encode(text, add_special_tokens=False)) < panes["mistral-7b"]
    )
    assert "mistral-7b+200 makes" in visit.go("pipeline").set("Tokenizer", "mistral-7b+200").said
    assert "mistral-7b+200 learnt from this very text" in visit.go("languages").said


def test_ones_own_text_waits_for_a_press_and_outlasts_a_refusal():
    corpus = "\n".join(f"{MARKUP} Die Würde des Menschen ist unantastbar, Satz {n}." for n in range(20))
    visit = Visit("train", **EXTEND, extend="gpt2", train_on="paste")
    assert "press Extend" in visit.said and "The corpus is empty" in visit.press("Extend").said
    assert "too little to learn" in visit.type("one\ntwo", "train_text").press("Extend").said
    visit.type(corpus, "train_text").press("Extend")
    assert "looks like German" in visit.said and "of the 500 asked for" in visit.said and not visit.misread()
    assert "the last result" not in visit.run().said
    assert "the last result" in visit.set("Tokenizer to extend", "bert").said
    assert "it is a WordPiece model" in visit.press("Extend").said
    assert visit.text("train_text") == corpus and "to GPT-2 shortens" in visit.said


def test_languages_leads_there_from_a_costly_language():
    visit = Visit("languages", t=["claude-5", "llama3"], lang=["ta", "de"])
    with patch("tokviz.ui.common.page.go") as go:
        visit.press("Extend Llama 3 for Tamil")
    go.assert_called_with("train")
    assert "to Llama 3 shortens held-out Tamil" in visit.go("train").said
    assert not [one for one in Visit("languages", t="claude-5").app.button if one.label.startswith("Extend")]
