import gzip
import json

import pytest

from tests.files.documents import docx, fixture, paragraph, pdf, zipped
from tests.support import MARKUP
from tests.ui.visit import Visit

OPEN = "A text file"
BACK = "Bring back my text"


def answer(visit):
    return visit.data("view-compare")["answer"]


def test_compare_says_that_a_text_was_extracted_while_it_is_in_the_box():
    visit = Visit("compare", t="chars").upload(OPEN, ("terms.pdf", pdf("Pay in time", "")))
    assert (visit.text(), visit.panes()) == ("Pay in time", {"chars": 11})
    assert "extracted from terms.pdf: PDF, 2 pages, 1 with no text" in answer(visit)
    assert "extracted" not in answer(visit.type("Pay later"))
    assert "extracted" not in answer(visit.upload(OPEN, ("terms.txt", b"Pay in time")))


def test_a_file_that_cannot_be_opened_leaves_the_text():
    visit = Visit("compare", t="chars", text="kept")
    for name, data, words in [
        ("locked.docx", fixture("locked.docx"), "password"),
        ("logo.png", b"\x89PNG\0", "is binary"),
        ("two.zip", zipped({"a": "a", "b": "b"}), "holds 2 files"),
        ("app.html", b"<script>start()</script>", "no text outside its markup"),
        ("long.txt", b"a" * 2_000_001, "the limit is 2,000,000"),
    ]:
        assert words in visit.upload(OPEN, (name, data)).said and visit.text() == "kept"


def test_an_encoding_is_offered_for_the_file_that_needs_one_and_no_other():
    visit = Visit("compare", t="chars").upload(OPEN, ("latin.txt", b"caf\xe9"))
    assert "choose its encoding" in visit.said and "--" not in visit.said
    assert visit.set("Encoding", "cp1252").text() == "café" and "latin.txt" not in visit.said
    assert visit.upload(OPEN, ("next.txt", "thé".encode())).text() == "thé"
    assert "Encoding" not in [one.label for one in visit.app.selectbox]


def test_context_opens_a_document():
    visit = Visit("cost", cost_tab="context", document="own", t="chars", own_limit=4)
    visit.upload(OPEN, (name := f"{MARKUP.replace('/', '')}.docx", docx(paragraph("Dear Ann"))))
    assert "loses 4 of 8 characters" in visit.said and f"extracted from {name}: Word" in visit.said
    assert not visit.misread() and "extracted" not in visit.type("Dear Bob").said


def test_a_system_prompt_comes_from_a_document(load):
    load("o200k")
    visit = Visit("cost", source="sizes", model="openai/gpt-4o").upload(OPEN, ("rules.html", b"<p>Be brief."))
    assert visit.text("system") == "Be brief." and "extracted from rules.html" in visit.said


def test_a_log_may_be_gzipped(load):
    load("o200k")
    request = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Hi"}]}
    line = json.dumps(request | {"usage": {"prompt_tokens": 8, "completion_tokens": 2}})
    visit = Visit("cost", source="log", model="openai/gpt-4o")
    assert (
        "3 requests" in visit.upload("A log", ("log.jsonl.gz", gzip.compress(f"{line}\n".encode() * 3))).said
    )


@pytest.mark.parametrize(
    ("name", "link", "box"),
    [
        ("compare", {}, "text"),
        ("cost", {"cost_tab": "context", "document": "own"}, "text"),
        ("cost", {"source": "sizes"}, "system"),
    ],
)
def test_a_file_never_loses_what_was_typed(name, link, box):
    def offered():
        return BACK in [button.label for button in visit.app.button]

    visit = Visit(name, t="chars", model="groq/llama-3.3-70b-versatile", **link)
    visit.upload(OPEN, ("a.txt", b"over the example"))
    assert not offered()
    visit.type("mine", box).upload(OPEN, ("b.txt", b"one")).upload(OPEN, ("c.txt", b"two"))
    assert visit.press(BACK).text(box) == "mine" and not offered()
    visit.upload(OPEN, ("d.txt", b"three")).type("three, edited", box).upload(OPEN, ("e.txt", b"four"))
    assert [visit.press(BACK).text(box) for _ in range(3)] == ["three, edited", "mine", "three, edited"]
