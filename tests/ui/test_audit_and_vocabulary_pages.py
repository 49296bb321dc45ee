"""What the Audit and Vocabulary pages say, without a browser."""

import html
import re

import pytest

import tokviz
from tests.tiny_model import model_hub, redirect
from tests.ui.test_every_page import Visit


@pytest.fixture(autouse=True)
def no_browser(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr("tokviz.ui.common.components.mount", lambda *args, **kwargs: None)


def said(visit):
    return html.unescape("\n".join(re.sub("<.*?>", " ", one.proto.body) for one in visit.app.get("html")))


def press(visit, label):
    next(button for button in visit.app.button if button.label == label).click()
    visit.run()


def test_every_tab_of_the_sample_opens_on_a_sentence():
    visit = Visit("audit", t=["chars", "byt5"])
    sentences = {
        "Overview": "90 rows take",
        "Groups": "highest for “Japanese” with byt5",
        "Outliers": "pass 128 tokens with byt5",
        "Robustness": "more tokens with",
        "Migration": "Moving from chars to byt5",
    }
    assert {tab: sentences[tab] in said(visit) for tab in visit.tabs()} == dict.fromkeys(sentences, True)


def test_each_list_of_outliers(load):
    load("bert")
    visit = Visit("audit", t="bert", audit_tab="outliers")
    lists = {
        "Worst rows": "the worst row takes",
        "Worst words": "bert splits",
        "Not decoded": "to another text",
    }
    for name, sentence in lists.items():
        visit.app.segmented_control[0].set_value(name)
        visit.run()
        assert sentence in said(visit) and "Choose another line above" in said(visit)


def test_gpt2_shows_with_an_empty_cache_and_another_model_after_its_size(tmp_path, monkeypatch):
    with model_hub() as hub:
        redirect(hub, tmp_path, monkeypatch)
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        shipped = said(Visit("vocabulary", t="byt5", vocabulary_tab="under-trained"))
        assert "·externalToEVA" in shipped and "only prompting the model confirms one" in shipped
        assert not hub.sent

        tokviz.load("us/tiny")  # the page would fetch it in the background
        visit = Visit("vocabulary", t="byt5", vocabulary_tab="under-trained", model_of="us/tiny")
        press(visit, "Check the download's size")
        assert "The download is wte.weight of us/tiny, 64 bytes." in said(visit)
        assert not (tmp_path / "embeddings").exists()
        press(visit, "Download 64 bytes")
        assert re.findall(r"·[a-z]+(?= )", said(visit)) == ["·near", "·far", "·across", "·opposite"]


def test_a_link_never_names_a_file(tmp_path, load):
    load("gpt2")
    (path := tmp_path / "m.safetensors").write_bytes(b"")
    link = dict.fromkeys(("weights", "weights_path"), str(path))
    assert "is not a repo on the Hub" in said(
        Visit("vocabulary", t="byt5", vocabulary_tab="under-trained", **link)
    )
