"""Nothing entered is lost or changed unseen. `tests/browser/test_state.py` has these with a slow server."""

import threading

import pytest
import tokenizers

from tests.tiny_model import word_tokenizer
from tests.ui.visit import Visit
from tokviz.catalog import jobs, loading, resolve
from tokviz.errors import Cause, UnavailableError
from tokviz.ui.common.session import BY_ID
from tokviz.ui.common.settings import TEXT

TOKENIZER = "A tokenizer.json"
EIGHT = ["chars", "byt5", "words", "sentences", "llama3", "llama4", "mistral-7b", "tekken"]


def add_tokenizer(visit, *words):
    return visit.upload(TOKENIZER, ("tokenizer.json", word_tokenizer(["?", *words]))).press("Add tokenizer")


def train(visit, size, number):
    return visit.set("Vocabulary size", size).press("Train").wait_for(f"trained-{number} is now one of")


def test_a_share_goes_with_english():
    visit = Visit("cost", model="groq/llama-3.3-70b-versatile", lang=["en", "hi"]).enter(
        "shares", "en", "share", 60
    )
    visit.enter("shares", "hi", "share", 40)
    assert "for these 2 languages" in visit.said
    visit.set("Languages", ["hi"])
    alone = Visit("cost", model="groq/llama-3.3-70b-versatile", lang="hi")
    assert visit.download("CSV") == alone.download("CSV")


def test_a_released_link_that_gives_english_only_a_share_still_bills_it():
    assert "for these 2 languages" in Visit("cost", lang="hi", share='{"en":60,"hi":40}').said


def test_two_tokenizers_of_one_name_are_two_and_one_file_twice_is_one():
    visit = Visit("compare", t="chars", text="one two")
    for word in ("one", "two", "one"):
        add_tokenizer(visit, word)
    assert visit.panes().keys() == {"chars", "tokenizer.json (yours)", "tokenizer (2).json (yours)"}


def test_a_ninth_tokenizer_asks_for_room():
    visit = add_tokenizer(Visit("compare", t=EIGHT), "one")
    assert "Which should tokenizer.json (yours) replace?" in visit.said and list(visit.panes()) == EIGHT
    visit.set("Tokenizer to replace", "byt5")
    assert list(visit.panes()) == ["chars", "tokenizer.json (yours)", *EIGHT[2:]]
    add_tokenizer(visit, "two").press("None of them")
    assert "replace?" not in visit.said and len(visit.session.own) == 2
    assert "tokenizer (2).json (yours)" not in visit.panes()


def test_a_fourth_run_asks_and_a_corpus_outlasts_another_page():
    visit = Visit("train", train_tab="real", train_on="upload", t="chars")
    visit.upload("Text files", ("mine.txt", b"one line\nand another\n")).go("compare").go("train")
    for number in (1, 2, 3):
        train(visit, 256 + number, number)
    assert "Which should the new one replace?" in visit.set("Vocabulary size", 260).press("Train").said
    assert list(visit.press("Cancel").session.own) == ["trained-1", "trained-2", "trained-3"]
    visit.press("Train").press("Replace trained-2").wait_for("trained-4 is now one of")
    assert list(visit.go("compare").panes()) == ["chars", "trained-1", "trained-3", "trained-4"]


def test_a_size_past_the_limit_is_refused():
    visit = Visit("train", train_tab="real", train_on="paste", train_text="a few words")
    visit.set("Vocabulary size", 50_000).press("Train")
    assert "Vocabulary size cannot be 50,000" in visit.said and "Nothing was trained" in visit.said
    assert not visit.session.values["train-history"].started
    assert visit.widget("Vocabulary size").value == 50_000


def test_a_download_during_a_run_is_of_that_run(monkeypatch):
    visit = train(Visit("train", train_tab="real", train_on="paste", train_text="a few more words"), 257, 1)
    monkeypatch.setattr("tokviz.training.runs._SMALL_LANE", lane := threading.Lock())
    with lane:
        assert visit.set("Vocabulary size", 260).press("Train").download("tokenizer.json") is None
    saved = visit.wait_for("trained-2 is now").download("tokenizer.json")
    assert tokenizers.Tokenizer.from_buffer(saved).get_vocab_size() == 260


def test_audit_keeps_its_files_and_choices():
    visit = Visit("audit", t=["byt5", "chars"], audit_tab="outliers", row_limit=1)
    visit.upload("A table", ("a.txt", "né".encode())).go("compare").go("audit").upload(
        "A table", ("b.txt", b"yes")
    )
    visit.app.selectbox[-1].set_value("chars")
    assert "2 of 2 rows pass 1 token with Characters" in visit.run().tab("Overview").tab("Outliers").said


def test_a_link_holds_the_opening_text():
    link = Visit("compare").link()
    assert link["text"] == [TEXT.default]
    assert Visit("compare", **link).data("box-text")["origin"] == "link"
    assert Visit("compare", v=1).data("box-text")["origin"] == "link"  # as released links have it


def test_a_link_that_leaves_out_an_upload_says_so_to_both():
    visit = add_tokenizer(Visit("compare", t=""), "one")
    link = visit.link()
    assert "The link cannot hold tokenizer.json (yours)" in visit.said
    assert "which a link cannot hold" in Visit("compare", **link).said


@pytest.mark.parametrize("expired", [False, True])
def test_a_tab_takes_back_its_uploads_or_says_that_they_expired(expired):
    earlier = add_tokenizer(Visit("compare", t="chars"), "one").session
    if expired:
        del BY_ID[earlier.id]
    visit = Visit("compare", t="chars").send("address-bar", {"resume": earlier.id, "held": earlier.held})
    assert ("tokenizer.json (yours) has expired" in visit.said) is expired
    assert ("tokenizer.json (yours)" in visit.panes()) is not expired
    assert visit.data("address-bar")["continues"] == earlier.id


def test_a_default_has_a_stand_in_until_it_arrives_whatever_the_browser_repeats(load, monkeypatch):
    """The browser sends every widget's value with each request, even before it has seen a change."""
    load("o200k")
    failing = threading.Event()

    def download(*_, **__):
        failing.wait(60)
        raise UnavailableError(Cause.NOT_FOUND, "It was not found.")

    monkeypatch.setattr(jobs, "_jobs", {})
    monkeypatch.setattr("tokviz.catalog.downloads.download", download)
    visit = Visit("compare", online=True)
    assert "Mistral NeMo stands in until the download ends" in visit.said
    behind = visit.app._tree.get_widget_states()
    failing.set()
    visit.wait_for("Run tokviz fetch")
    monkeypatch.setitem(loading._loaded, resolve("gemini"), load("gemma3"))
    visit.run()
    monkeypatch.setattr(visit.app._tree, "get_widget_states", lambda: behind)
    assert list(visit.run().panes()) == ["o200k", "claude-5", "gemini-3.5", "llama4"]
    assert "t" not in visit.session.params
