"""The Compare page, without a browser."""

import pytest

from tests.mock_hub import BODY, mock_hub
from tests.tiny_model import redirect
from tests.ui.visit import Visit


def test_a_bad_link_says_what_is_wrong_and_reads_no_path(tmp_path):
    (path := tmp_path / "tokenizer.json").write_bytes(BODY)
    visit = Visit("compare", text="one", t=["lama3", str(path), "Claude", "chars"], view="3d")
    misspelt, by_path, unpublished, count = visit.panes().values()
    assert "Did you mean llama3" in misspelt and "is not published as a file" in unpublished
    assert ("There is no tokenizer named" in by_path, count) == (True, 3)
    assert "must be one of text, tokens, aligned" in visit.said
    assert "must be one of" not in visit.press("Dismiss").said
    assert "the limit is 8" in Visit("compare", t=list("abcdefghi")).said


def test_a_text_too_long_for_a_link_says_so():
    assert "too long for a link" in Visit("compare", t="chars").type("é" * 2_000).open("share").said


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


@pytest.mark.parametrize("shared", ["", "1"])
def test_a_visitor_cannot_start_a_download_or_give_a_path(shared, monkeypatch, tmp_path):
    monkeypatch.setattr("tokviz.ui.common.server.host", lambda: "127.0.0.1")
    monkeypatch.setenv("TOKVIZ_SHARED", shared)
    with mock_hub() as hub:
        redirect(hub, tmp_path, monkeypatch)
        visit = Visit("compare", online=True, t=f"team{shared}/good")
        while "" in visit.panes().values():
            visit.run()
    assert ("visitors cannot start downloads" in str(visit.panes())) == bool(shared)
    assert bool(hub.requests) != bool(shared)
    assert any("path on this computer" in field.label for field in visit.app.text_input) != bool(shared)
