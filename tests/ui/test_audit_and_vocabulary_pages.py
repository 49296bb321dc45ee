"""What the Audit and Vocabulary pages say, without a browser."""

import re

import tokviz
from tests.tiny_model import model_hub, redirect
from tests.ui.visit import Visit


def test_every_tab_of_the_sample_opens_on_a_sentence():
    visit = Visit("audit", t=["chars", "byt5"])
    sentences = {
        "Overview": "90 rows take",
        "Outliers": "pass 128 tokens with ByT5 (bytes)",
        "Robustness": "more tokens with",
        "Morphemes": "Characters and ByT5 (bytes) follow the morphemes equally well",
        "Migration": "Moving from Characters to ByT5 (bytes)",
    }
    assert "highest for “Japanese” with ByT5 (bytes)" in visit.said
    assert {tab: sentences[tab] in visit.said for tab in visit.tabs()} == dict.fromkeys(sentences, True)


def test_morphemes_of_ones_own():
    visit = Visit("audit", t="chars", audit_tab="morphemes")
    assert "model-written" in visit.said
    visit.upload("A word on each line", ("gold.tsv", b"cats\tcat @@s\nran\trun @@ed\n<b>|x"))
    assert "gold.tsv: 2 words; 1 row left out" in visit.said and visit.chips()[:2] == ["cat", "s"]
    assert [row["precision"] for row in visit.rows("CSV")] == ["0.333333"]
    assert not any("<b>x" in one.proto.body for one in visit.app.get("html"))
    visit.upload("A word on each line", ("gold.csv", b"cats,cat-s"))
    assert "gold.csv is not a list of morphemes" in visit.said
    assert "model-written" in visit.press("Back to the sample words").said


def test_each_list_of_outliers(load):
    load("bert")
    visit = Visit("audit", t="bert", audit_tab="outliers")
    lists = {
        "rows": "the worst row takes",
        "words": "BERT uncased splits",
        "undecoded": "to another text",
    }
    for name, sentence in lists.items():
        visit.set("List", name)
        assert sentence in visit.said and "Choose another line above" in visit.said


def test_gpt2_shows_with_an_empty_cache_and_another_model_after_its_size(tmp_path, monkeypatch):
    with model_hub() as hub:
        redirect(hub, tmp_path, monkeypatch)
        shipped = Visit("vocabulary", online=True, t="byt5", vocabulary_tab="under-trained").said
        assert "·externalToEVA" in shipped and "only prompting the model confirms one" in shipped
        assert not hub.sent

        tokviz.load("us/tiny")  # the page would fetch it in the background
        visit = Visit("vocabulary", t="byt5", vocabulary_tab="under-trained", model_of="us/tiny", online=True)
        visit.press("Check the download's size")
        assert "The download is wte.weight of us/tiny, 64 bytes." in visit.said
        assert not (tmp_path / "embeddings").exists()
        visit.press("Download 64 bytes")
        visit.wait_for("The most suspect")
        assert re.findall(r"·[a-z]+(?=\d)", visit.said) == ["·near", "·far", "·across", "·opposite"]


def test_a_link_never_names_a_file(tmp_path, load):
    load("gpt2")
    (path := tmp_path / "m.safetensors").write_bytes(b"")
    link = dict.fromkeys(("weights", "weights_path"), str(path))
    assert (
        "is not a repo on the Hub"
        in Visit("vocabulary", t="byt5", vocabulary_tab="under-trained", **link).said
    )
