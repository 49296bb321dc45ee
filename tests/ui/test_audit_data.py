"""Audit's own files, without a browser."""

import gc
import weakref

import pytest

from tests.ui.visit import Visit
from tokviz.ui.common import uploads

FILES = "A table (CSV"


def texts(visit):
    return [text for part in visit.session.values["audit-work"].parts for _, text, _ in part.entries()]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("There is no header", ["Where is it?", "Thanks"]), ("It is the header", ["Thanks"])],
)
def test_a_doubtful_header_is_asked_about(answer, expected):
    visit = Visit("audit", t="chars").upload(FILES, ("a.csv", b"Where is it?,en\nThanks,de\n"))
    assert "Row 1 of a.csv reads like data" in visit.said
    assert texts(visit.press(answer)) == expected
    assert "reads like data" not in visit.said


def test_going_back_to_the_sample_forgets_the_files():
    visit = Visit("audit", t="chars").upload(FILES, ("a.csv", b"text\nsecret\n"))
    assert texts(visit) == ["secret"]
    file = weakref.ref(visit.session.values["audit-files"][0])
    visit.press("Back to the sample").run()
    gc.collect()
    assert (file(), visit.session.held, visit.session.values["audit-work"].identity) == (None, [], "sample")


def test_files_that_are_too_large_together_are_refused_and_the_earlier_ones_stay(monkeypatch):
    monkeypatch.setitem(uploads.held_files.__kwdefaults__, "most", 2 * 10**6)
    visit = Visit("audit", t="chars").upload(FILES, ("first.txt", b"one"))
    visit.upload(FILES, ("a.txt", b"a" * 10**6), ("b.txt", b"b" * 10**6))
    assert "over the limit of 2 MB in all" in visit.said
    assert visit.session.held == ["first.txt"]


def test_two_files_of_one_name_are_both_kept_and_one_file_twice_is_one():
    visit = Visit("audit", t="chars")
    for data in (b"one", b"two", b"one"):
        visit.upload(FILES, ("a.txt", data))
    assert (visit.session.held, texts(visit)) == (["a.txt", "a (2).txt"], ["one", "two"])
    assert texts(visit.press("Remove")) == ["two"]


def test_a_table_in_another_encoding_is_read_once_that_is_chosen():
    table = "Tickets;\n\nNote;Team\ncafé;a\nthé;b\n".encode("cp1252")
    visit = Visit("audit", t="chars").upload(FILES, ("tickets.csv", table))
    assert "tickets.csv is not UTF-8" in visit.said
    assert "Separated by semicolons, header in row 3" in visit.set("Encoding", "cp1252").said
    assert texts(visit.go("compare").go("audit")) == ["café", "thé"]
