"""The Languages page, without a browser."""

import json

from tests.ui.visit import Visit


def test_a_link_and_every_tab(load):
    load("bert")
    shares = json.dumps({"en": 3, "hi": 1})
    visit = Visit("languages", t=["llama3", "bert", "o200k"], lang=["hi", "de"], share=shares)
    assert any("Japanese" in option and "日本語" in option for option in visit.widget("Languages").options)
    assert "the median of 3 languages" in visit.set("Languages", ["hi", "de", "ja"]).said
    expected = {
        "Heat map": "of 4 languages",
        "By script": "Across 3 languages",
        "Best for me": "For your traffic, o200k needs the fewest tokens",
        "A against B": "Moving from bert to llama3 saves tokens in 1 of 2 languages",
        "Script or tokenizer?": "the bytes; llama3 turns that into",
    }
    for tab, sentence in expected.items():
        assert sentence in visit.tab(tab).said
        assert "Counted on FLORES-200, 2,009 sentences, NFC, with" in visit.said
    assert visit.tab("Heat map").charts[0]["data"][1]["text"] == ["cannot encode"] * 2
    assert "lang=ja" in visit.data("address-bar")["query"]


def test_a_tokenizer_of_ones_own_is_counted_on_a_corpus_that_has_its_text():
    visit = Visit("languages", t="byt5", lang="de").upload(
        "A tokenizer", ("vocab.txt", b"[UNK]\n[CLS]\n[SEP]\na\n##a\n")
    )
    assert "so every tokenizer is counted on the Declaration instead" in visit.press("Add tokenizer").said
