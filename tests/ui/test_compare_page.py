"""The Compare page, without a browser."""

import sys

import pytest

from tests.mock_hub import BODY, mock_hub
from tests.tiny_model import redirect
from tests.ui.visit import Visit
from tokviz.catalog import catalog, loading, ollama, resolve
from tokviz.catalog.models import models


def test_a_bad_link_says_what_is_wrong_and_reads_no_path(tmp_path):
    (path := tmp_path / "tokenizer.json").write_bytes(BODY)
    visit = Visit("compare", text="one", t=["lama3", str(path), "Claude 2", "chars"], view="3d")
    misspelt, by_path, unpublished, count = visit.panes().values()
    assert "Did you mean llama3" in misspelt and "neither published nor reconstructed" in unpublished
    assert ("There is no tokenizer named" in by_path, count) == (True, 3)
    assert "must be one of text, tokens, aligned" in visit.said
    assert "must be one of" not in visit.press("Dismiss").said
    assert "the limit is 8" in Visit("compare", t=list("abcdefghi")).said


OLD_DEFAULTS = ["o200k", "llama3", "mistral-7b", "bert"]


@pytest.mark.parametrize("link", [{"v": 1}, {"v": 1, "text": "a"}, {"view": "tokens"}])
def test_a_version_1_link_keeps_its_defaults_and_is_shared_by_name(load, link):
    load("o200k"), load("bert")
    visit = Visit("compare", **link)
    assert list(visit.panes()) == list(Visit("compare", **visit.session.address).panes()) == OLD_DEFAULTS
    assert (visit.link()["v"], visit.link()["t"]) == (["2"], OLD_DEFAULTS)
    assert visit.go("cost").link()["model"][0] == "openai/gpt-5-mini"


def test_a_new_link_names_the_models_in_view_and_the_address_bar_keeps_the_new_defaults(load):
    load("o200k")
    visit = Visit("compare").set("View", "tokens")
    shown = ["o200k", "claude-5", "tekken", "llama4"]
    assert visit.link()["t"] == list(Visit("compare", **visit.session.address).panes()) == shown
    assert visit.go("languages").link()["t"] == list(catalog().defaults)
    assert visit.go("cost").link()["model"] == models().defaults


def test_without_ctok_the_command_is_given_and_the_shipped_counts_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "ctok", None)
    monkeypatch.delitem(loading._loaded, resolve("claude"), raising=False)
    command = "python -m pip install --ignore-requires-python ctok==1.3.0"
    assert command in Visit("compare", t="claude", online=True).panes()["claude"]
    first = Visit("compare")
    assert command in first.said and [type(count) for count in first.panes().values()] == [int] * 4
    assert {row["basis"] for row in Visit("languages", t="claude").rows("CSV")} == {"reconstructed"}


@pytest.mark.parametrize(
    ("typed", "name"), [("GPT-4o mini", "GPT-4o mini"), ("nemo", "tekken"), ("no such", "no such")]
)
def test_the_picker_takes_a_models_name_or_part_of_one(typed, name):
    assert list(Visit("compare", t="chars").set("Tokenizers", ["chars", typed]).panes()) == ["chars", name]


@pytest.mark.parametrize("is_host", [True, False])
def test_ollamas_models_are_for_the_host_alone(load, monkeypatch, is_host):
    monkeypatch.setattr(ollama, "installed", lambda: ["ollama:mine:latest"])
    monkeypatch.setattr(ollama, "load", lambda name: load("byt5"))
    monkeypatch.setenv("TOKVIZ_SHARED", str(int(not is_host)))
    monkeypatch.setattr("tokviz.ui.common.components.host", lambda: "127.0.0.1")
    options = Visit("compare", t="chars").widget("Tokenizers").options
    assert any("ollama:mine" in option for option in options) is is_host
    shown = Visit("compare", t="ollama:mine", text="abc").panes()["ollama:mine"]
    assert shown == 3 if is_host else "Visitors cannot" in shown


def test_a_text_file_opens_exactly_or_says_why_not():
    visit = Visit("compare", text="kept here", t="chars").upload("A text file", ("latin.txt", b"caf\xe9"))
    assert "latin.txt is not UTF-8: byte 0xE9 at offset 3" in visit.said and visit.text() == "kept here"
    visit.upload("A text file", ("windows.txt", b"\xef\xbb\xbfa\r\n"))
    assert (visit.text(), visit.panes(), "not UTF-8" in visit.said) == ("\ufeffa\r\n", {"chars": 4}, False)


def test_an_uploaded_tokenizer_is_its_owners_alone():
    visit = Visit("compare", text="one two", t="chars").upload("A tokenizer", ("mine.json", BODY))
    assert visit.press("Add tokenizer").panes() == {"chars": 7, "mine.json (yours)": 2}
    assert visit.reloaded().reloaded().type("one two one").panes()["mine.json (yours)"] == 3
    assert visit.link()["t"] == ["chars"]
    (error,) = Visit("compare", t="mine.json (yours)").panes().values()
    assert "There is no tokenizer named" in error


def test_the_files_of_one_model_are_uploaded_together():
    files = {
        "vocab.txt": b"[UNK]\n[CLS]\n[SEP]\nOne\no\n##n\n##e\n",
        "tokenizer_config.json": b'{"do_lower_case": true}',
    }
    visit = Visit("compare", t="chars", text="One").upload("A tokenizer.json", *files.items())
    assert visit.press("Add tokenizer").panes() == {"chars": 3, "vocab.txt (yours)": 3}


@pytest.mark.parametrize("shared", ["", "1"])
def test_a_visitor_cannot_start_a_download_or_give_a_path(shared, monkeypatch, tmp_path):
    monkeypatch.setattr("tokviz.ui.common.components.host", lambda: "127.0.0.1")
    monkeypatch.setenv("TOKVIZ_SHARED", shared)
    with mock_hub() as hub:
        redirect(hub, tmp_path, monkeypatch)
        visit = Visit("compare", online=True, t=f"team{shared}/good")
        while "" in visit.panes().values():
            visit.run()
    assert ("visitors cannot start downloads" in str(visit.panes())) == bool(shared)
    assert bool(hub.requests) != bool(shared)
    assert any("Or the path" in field.label for field in visit.app.text_input) != bool(shared)
