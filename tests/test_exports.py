import csv
import io
import json

import pytest
from python_calamine import CalamineWorkbook

from tests.support import MARKUP
from tokviz.exports import csv_file, excel_file, tokens_csv, tokens_json

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "'=1"]


def read(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_a_csv_cell_never_passes_for_a_formula():
    rows = read(csv_file({"text": text, "number": -1} for text in [*FORMULAS, MARKUP, "a\r\nb"]))
    assert [row["text"] for row in rows] == [*(f"'{text}" for text in FORMULAS), MARKUP, "a\r\nb"]
    assert {(row["number"], row["format"]) for row in rows} == {("-1", "1")}


def test_an_excel_cell_stays_text():
    texts = ["=1+1", "{=1+1}", "007", MARKUP, "http://example.org", "<r><t>x</t></r>"]
    book = CalamineWorkbook.from_filelike(
        io.BytesIO(excel_file({"Sheet": [{"text": text} for text in texts]}))
    )
    assert book.get_sheet_by_index(0).to_python() == [["text"], *([text] for text in texts)]


@pytest.mark.parametrize("text", [MARKUP, "a🦊\r\n", ""])
def test_token_exports_hold_the_whole_result(load, text):
    results = {"mine": load("chars").encode(text)}
    assert [int(row["id"]) for row in read(tokens_csv(results))] == list(map(ord, text))
    exported = json.loads(tokens_json(text, results))
    assert (exported["text"], exported["results"][0]["fingerprint"]) == (text, load("chars").fingerprint)
