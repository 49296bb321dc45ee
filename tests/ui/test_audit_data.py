"""Audit's own files, without a browser."""

import gc
import io
import json
import weakref
import zipfile

import openpyxl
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


def test_every_row_over_the_limit_is_on_some_page_and_in_the_download():
    table = "id,text\n" + "".join(f"T{n},{'a' * n}\n" for n in range(1, 131))
    visit = Visit("audit", t="chars", row_limit=5, audit_tab="outliers").upload(
        FILES, ("a.csv", table.encode())
    )
    assert "Rows 101 to 125 of 125" in visit.set("Page", 9).said
    assert visit.data("audit-outliers-list")["rows"][-1][:2] == [7, "T6"]
    assert [row["chars tokens"] for row in visit.rows("Every row (CSV)")] == list(map(str, range(1, 131)))


@pytest.mark.parametrize(
    ("record", "count"),
    [
        ({"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}, 13),
        ({"turns": ["Hi", "Hello"]}, 2),
    ],
)
def test_the_token_view_shows_what_was_counted(record, count):
    visit = Visit("audit", t=["llama3", "bert"], row_limit=1, audit_tab="outliers")
    visit.upload(FILES, ("a.jsonl", json.dumps(record).encode()))
    assert visit.panes("audit-outliers") == {"llama3": count, "bert": 2}
    assert ("No chat template was found for BERT uncased" in visit.said) == ("messages" in record)
    list(visit.tabs())


def test_a_zip_is_a_file_to_a_row_and_a_document_shows_its_text():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "one\ntwo")
        archive.writestr("b.png", b"\x89PNG\0\0")
    visit = Visit("audit", t="chars").upload(FILES, ("docs.zip", packed.getvalue()))
    assert "1 row takes 7 tokens" in visit.said and "Skipped 1 file: docs.zip/b.png (binary" in visit.said
    visit.upload(FILES, ("menu.html", b"<p>Fish &amp; chips"))
    assert [code.value for code in visit.app.code] == ["Fish & chips"]
    assert "2 rows take 19 tokens" in visit.said


def test_the_counted_sheet_is_named_under_the_chart():
    book = openpyxl.Workbook()
    book.active.title = "Web"
    for sheet in (book.active, book.create_sheet("App")):
        sheet.append(["text"])
        sheet.append(["hello"])
    book.save(saved := io.BytesIO())
    visit = Visit("audit", t="chars").upload(FILES, ("a.xlsx", saved.getvalue()))
    assert "a.xlsx, sheet “Web”, 1 row" in visit.said


def test_a_prompt_and_its_completion_can_be_counted_together():
    visit = Visit("audit", t="chars").upload(FILES, ("a.csv", b"prompt,completion\nName a fish.,A pike."))
    assert "1 row takes 12 tokens" in visit.said and "“completion” is not counted" in visit.said
    visit.set("Text column", "prompt + completion")
    assert "1 row takes 19 tokens" in visit.said and "not counted" not in visit.said


def test_the_highest_of_some_groups_is_not_called_the_highest_of_all():
    rows = "".join(f"g{at},{'a' * (at + 1)}\n" for at in range(30))
    visit = Visit("audit", t="chars", audit_tab="groups", group_figure="max")
    visit.upload(FILES, ("a.csv", f"group,text\n{rows}".encode()))
    assert "in the 24 largest groups: highest for “g23”" in visit.said
