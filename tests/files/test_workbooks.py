"""Workbooks as spreadsheets and programs write them, with strays, and past the limits."""

import datetime
import io
import random
import re
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.files import Choices, Upload, open_table
from tokviz.files.workbook import cell_text, check_extent, worksheet, xlsx

FIXTURES = Path(__file__).parent / "fixtures"
HEADER = ["key", "en", "de"]
BODY = [["007", "Hello, world", "Hallo; Welt"], ["NA", 'Say "yes"', "Grüße"], ["1.50", "two\nlines", "a|b"]]
SHEET, STRINGS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"


def read(data, name="a.xlsx", **choices):
    table = open_table(Upload(name, data), Choices(**choices))
    return [list(table.columns), *(list(row.cells) for row in table.rows())]


def workbook(sheets, corner=(0, 0), hidden=()):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(corner[0] + index, corner[1], row)
            sheet.hide() if name in hidden else sheet.activate()
    return out.getvalue()


def rewritten(data, change, rename=lambda name: name):
    """`change` is given each part's name and text. What it returns may be bytes."""
    with zipfile.ZipFile(io.BytesIO(data)) as before, zipfile.ZipFile(out := io.BytesIO(), "w") as after:
        for name in before.namelist():
            after.writestr(rename(name), change(name, before.read(name).decode()))
    return out.getvalue()


def with_rows(data, rows, part=SHEET):
    """Added as XML, since a writer would walk through every row on the way to a far one."""
    return rewritten(
        data, lambda name, xml: xml.replace("</sheetData>", f"{rows}</sheetData>") if name == part else xml
    )


def stray(address, row=None):
    return (
        f'<row r="{row or address.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")}"><c r="{address}"><v>1</v></c></row>'
    )


def open_document(*sheets, styles=""):
    spaces = " ".join(
        f'xmlns:{name[:2]}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    tables = "".join(
        f'<ta:table ta:name="S{number}" ta:style-name="t{number}">{rows}</ta:table>'
        for number, rows in enumerate(sheets, start=1)
    )
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml", f"<of:document-content {spaces}>{styles}{tables}</of:document-content>"
        )
    return out.getvalue()


def open_row(*cells, rows=1, columns=1, after=0):
    gap = f'<ta:table-cell ta:number-columns-repeated="{after}"/>' if after else ""
    filled = "".join(
        f'<ta:table-cell ta:number-columns-repeated="{columns}" of:value-type="string">'
        f"<te:p>{cell}</te:p></ta:table-cell>"
        for cell in cells
    )
    return f'<ta:table-row ta:number-rows-repeated="{rows}">{gap}{filled}</ta:table-row>'


@pytest.fixture
def no_rectangle(monkeypatch):
    """calamine's memory is not Python's, so it could not be seen to grow."""
    monkeypatch.setattr(xlsx, "CalamineWorkbook", None)


@pytest.fixture
def low_limit(monkeypatch):
    for module in (worksheet, xlsx):
        monkeypatch.setattr(module, "MAX_SHEET_CELLS", 1_000)


def test_workbook_values_read_as_they_are_shown():
    rows = [["Title"], [], list("abcdef"), [7, 0.5, "007", True, datetime.date(2031, 3, 14), "x\r\ny"]]
    table = open_table(Upload("a.xlsx", workbook({"Data": rows}, corner=(1, 2))))
    assert table.columns == tuple("abcdef")
    assert list(table.rows()) == [(5, ["7", "0.5", "007", "TRUE", "2031-03-14", "x\r\ny"])]


@pytest.mark.parametrize("name", ["strings.xls", "strings.ods"])
def test_old_excel_and_open_document_workbooks(name):
    """Written by xlwt and odfpy, with a cover and a title. The .ods ends in a million empty rows."""
    table = open_table(FIXTURES / name)
    assert table.summary == "Sheet “Strings” (one of 2), header in row 3"
    assert table.columns == ("key", "text", "count", "day")
    assert list(table.rows()) == [
        (4, ["007", "Grüße,  猫", "7", "2031-03-14"]),
        (5, ["NA", "two\nlines", "0.5", ""]),
    ]


def test_covers_and_hidden_sheets_are_passed_over_unless_chosen():
    sheets = {"Old": [["x", "y"]] * 50, "Empty": [], "Read me": [["Notes"]], "Strings": [HEADER, *BODY]}
    data = workbook(sheets, hidden=["Old"])
    assert read(data, "a.xlsx") == [HEADER, *BODY]
    assert read(data, "a.xlsx", sheet="read ME") == [["Notes"]]
    with pytest.raises(InputError, match=r"no sheet “Other”.*“Strings”"):
        read(data, "a.xlsx", sheet="Other")


def _prefixed(xml):
    if "spreadsheetml/2006/main" not in xml:
        return xml
    return re.sub(r"<(/?)(?=\w+[ />])", r"<\1x:", xml).replace(' xmlns="', ' xmlns:x="')


WRITINGS = {
    "as Excel does": lambda xml: xml,
    "no addresses": lambda xml: re.sub(r'(<c|<row) r="\w+"', r"\1", xml),
    "addresses last": lambda xml: re.sub(r'<c( r="\w+")([^>/]*)', r"<c\2\1", xml),
    "single quotes": lambda xml: re.sub(r'="([^"]*)"', r"='\1'", xml),
    "spaces in tags": lambda xml: xml.replace("<c ", "<c\n").replace("</v>", "</v >").replace(" r=", " r = "),
    "prefixes": _prefixed,
    "UTF-16": lambda xml: xml.replace("UTF-8", "UTF-16").encode("utf-16"),
    "strict": lambda xml: xml.replace(
        "schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"
    ),
    "other paths": lambda xml: xml.replace("worksheets/sheet", "/data/Tab"),
}


def written(data, way):
    def rename(name):
        return name.replace("xl/worksheets/sheet", "data/tab") if way == "other paths" else name

    return rewritten(data, lambda _, xml: WRITINGS[way](xml), rename)


@pytest.mark.parametrize("way", WRITINGS)
def test_how_the_xml_is_written_changes_nothing(way):
    data = workbook({"Cover": [["Ours"]], "Data": [HEADER, *BODY, [7, True, datetime.date(2031, 3, 14)]]})
    assert read(written(data, way)) == [HEADER, *BODY, ["7", "TRUE", "2031-03-14"]]


@pytest.mark.parametrize("way", WRITINGS)
def test_the_limit_holds_however_the_xml_is_written_and_only_for_the_sheet_that_is_read(
    way, low_limit, monkeypatch
):
    data = written(workbook({"Log": [[7] * 11] * 91, "Full": [[7] * 10] * 100, "Data": [HEADER, *BODY]}), way)
    assert read(data, sheet="Data") == [HEADER, *BODY]
    unchosen = open_table(Upload("a.xlsx", data))
    assert (unchosen.chosen.sheet, unchosen.shape) == ("Full", "sheet “Log” is too large to read")
    for reader in ("stream_rows", "CalamineWorkbook"):  # it is refused before either starts
        monkeypatch.setattr(xlsx, reader, None)
    with pytest.raises(LimitError, match=r"“Log” of a\.xlsx has over the limit of 1,000 cells"):
        read(data, sheet="Log")
    with pytest.raises(LimitError, match="“Log”"):
        check_extent("a.xlsx", io.BytesIO(data))


@pytest.mark.parametrize("way", [way for way in WRITINGS if way != "no addresses"])
@pytest.mark.parametrize(
    ("address", "more", "said"),
    [
        ("A1048576", [["1", "", ""]], ""),
        ("XFD1048576", [], "; 1 stray cell at XFD1048576 left out"),
        ("XFD9", [], "; 1 stray cell at XFD9 left out"),
    ],
)
def test_a_stray_cell_costs_nothing(way, address, more, said, no_rectangle):
    data = written(with_rows(workbook({"Data": [HEADER, *BODY]}), stray(address)), way)
    tracemalloc.start()
    rows, peak = read(data), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == [HEADER, *BODY, *more] and peak < 8e6
    assert open_table(Upload("a.xlsx", data)).summary == f"Sheet “Data”, header in row 1{said}"


def test_a_cover_is_not_read_in_place_of_a_sheet_that_is_too_large(low_limit):
    with pytest.raises(LimitError, match="“Log”"):
        read(workbook({"Cover": [["Our log"]], "Log": [[7] * 11] * 91}))


def test_a_stray_cell_does_not_make_a_note_the_main_sheet_or_a_header_a_title():
    data = workbook({"Note": [["Ask Ana"]], "Data": [HEADER, *BODY * 2]})
    assert read(with_rows(data, stray("XFD1048576"))) == [HEADER, *BODY * 2]
    assert read(workbook({"Data": [["text"], ["Hi", *[None] * 99, "x"], ["Ho"]]})) == [
        ["text"],
        ["Hi"],
        ["Ho"],
    ]


def test_formatted_but_empty_cells_are_nothing():
    blank = '<row r="1048576"><c r="XFD1048576" s="0"/></row>'
    assert read(with_rows(workbook({"Data": [HEADER, *BODY]}), blank)) == [HEADER, *BODY]


def test_an_empty_cell_keeps_its_place_before_one_with_no_address():
    row = '<row><c r="A2" s="0"/><c r="B2" s="0"/><c><v>7</v></c></row>'
    assert read(with_rows(workbook({"Data": [HEADER]}), row)) == [HEADER, ["", "", "7"]]


def test_a_table_far_from_the_corner_keeps_its_row_numbers():
    table = open_table(Upload("a.xlsx", workbook({"Data": [HEADER, *BODY]}, corner=(5_000, 16_000))))
    assert (table.columns, list(table.rows())) == (tuple(HEADER), list(enumerate(BODY, start=5_002)))


def test_an_old_workbook_with_strays():
    """Written by xlwt: `text` over `Hello`, and on both sheets a cell at IV65536."""
    table = open_table(FIXTURES / "strays.xls")
    assert table.summary == "Sheet “Data” (one of 2), header in row 1; 1 stray cell at IV65536 left out"
    assert list(table.rows()) == [(2, ["Hello"])]


VALUES = st.one_of(
    st.text("ab <&>_x0D\r\n\t猫\x01😀", min_size=1),
    st.integers(-(10**12), 10**12),
    st.floats(-1e20, 1e20),
    st.booleans(),
    st.dates(datetime.date(1905, 1, 1)),
    st.datetimes(datetime.datetime(1905, 1, 1), datetime.datetime(2200, 1, 1)).map(
        lambda one: one.replace(microsecond=0)
    ),
    st.times().map(lambda one: one.replace(microsecond=0)),
)


@settings(max_examples=40, deadline=None)
@given(st.lists(VALUES, min_size=1, max_size=12), st.booleans())
def test_a_streamed_sheet_reads_as_calamine_reads_it(values, since_1904):
    options = {"in_memory": True, "default_date_format": "d mmm yy h:mm", "date_1904": since_1904}
    with xlsxwriter.Workbook(out := io.BytesIO(), options) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.write_row(0, 0, values)
        sheet.write_rich_string(1, 0, "a ", bold, "bold", " word")
        sheet.write_formula(1, 1, '="a"&"b"', None, "ab")
        sheet.write_formula(1, 2, "=1/0", None, "#DIV/0!")
        for column, code in enumerate(
            ["[h]:mm", '0.0 "days"', "[Red]0.00", "0%", "0.00E+00", "General"], start=3
        ):
            sheet.write(1, column, 1.5, book.add_format({"num_format": code}))
    theirs = CalamineWorkbook.from_filelike(io.BytesIO(out.getvalue())).get_sheet_by_index(0).to_python()
    data = io.BytesIO(written(out.getvalue(), "addresses last"))
    ours = xlsx.XlsxBook("a.xlsx", data, zipfile.ZipFile(data)).rows("Sheet1")
    assert {(row.number, *cell) for row in ours for cell in zip(row.columns, row.cells, strict=True)} == {
        (number, column, cell_text(value))
        for number, row in enumerate(theirs, start=1)
        for column, value in enumerate(row)
        if value != ""
    }


def test_inline_strings_and_phonetic_guides():
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.save(out := io.BytesIO())
    cell = '<row><c t="inlineStr"><is><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></is></c></row>'
    assert read(with_rows(out.getvalue(), cell)) == [["text"], ["東京"]]


def test_one_long_string_in_many_cells_is_refused_without_being_copied(no_rectangle):
    data = workbook({"Data": [["LONG"]] * 1_001})
    with pytest.raises(LimitError, match="1 GB"):
        read(rewritten(data, lambda _, xml: xml.replace("LONG", "x" * 1_000_000)))


def test_counts_that_a_file_states_are_not_believed(no_rectangle):
    data = workbook({"Data": [HEADER, *BODY]})
    vast = rewritten(data, lambda _, xml: re.sub(r'uniqueCount="\d+"', f'uniqueCount="{10**12}"', xml))
    assert read(vast) == [HEADER, *BODY]


@pytest.mark.parametrize("part", [SHEET, STRINGS, "xl/workbook.xml"])
def test_entities_are_neither_expanded_nor_fetched(part, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("secret")
    for entity in ('"ha"', f'SYSTEM "{secret.as_uri()}"'):
        doctype = f"?><!DOCTYPE x [<!ENTITY e {entity}>]>"
        data = rewritten(
            workbook({"Data": [HEADER, *BODY]}),
            lambda name, xml, doctype=doctype: (
                xml.replace("?>", doctype).replace("Hello", "&e;") if name == part else xml
            ),
        )
        with pytest.raises(InputError, match="declares XML entities"):
            read(data)


def test_an_open_documents_runs_spaces_comments_and_hidden_sheets():
    note = "<of:annotation><te:p>Ask Ana</te:p></of:annotation>"
    text = f'a<te:s te:c="2"/><te:span>b</te:span><te:tab/>c{note}</te:p><te:p>d'
    hidden = '<st:style st:name="t1"><st:table-properties ta:display="false"/></st:style>'
    data = open_document(
        open_row("x", rows=99), open_row("en", "de") + open_row(text, rows=2, columns=2), styles=hidden
    )
    assert read(data, "a.ods") == [["en", "de"], *[["a  b\tc\nd"] * 2] * 2]


def test_an_open_documents_strays_cost_nothing_and_its_repeats_count():
    table = open_row("text") + open_row("Hi") + open_row(rows=1_048_573) + open_row("x", after=16_383)
    data = open_document(table, open_row("x", rows=10**6, columns=16_384), open_row("x" * 2_000, rows=10**6))
    found = open_table(Upload("a.ods", data), Choices(sheet="S1"))
    assert list(found.rows()) == [(2, ["Hi"])] and found.shape == "1 stray cell at XFD1048576 left out"
    for sheet, limit in (("S2", "20,000,000 cells"), ("S3", "1 GB")):
        with pytest.raises(LimitError, match=limit):
            read(data, "a.ods", sheet=sheet)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (["_rels/.rels", "word/document.xml"], "is a Word document, not a table"),
        (["_rels/.rels", "ppt/presentation.xml"], "is a presentation"),
        (["xl/workbook.bin"], "binary workbook"),
        (["mimetype", "content.xml"], "is a document, not a workbook"),
        (["a.csv", "b.csv"], "is an archive"),
        (["xl/workbook.xml"], "is damaged"),
    ],
)
def test_other_zips_are_told_apart(parts, message):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for part in parts:
            archive.writestr(part, "application/vnd.oasis.opendocument.text")
    with pytest.raises(InputError, match=message):
        read(out.getvalue())


@pytest.mark.parametrize("name", ["strings.xlsx", "strings.ods", "strings.xls"])
def test_damaged_workbooks_raise_only_our_errors(name, capfd):
    chance = random.Random(name)
    clean = workbook({"Data": [HEADER, *BODY]}) if name.endswith("x") else (FIXTURES / name).read_bytes()

    def damaged(data):
        data = bytearray(data)
        data[chance.randrange(len(data))] = chance.choice(b'"<>/19A \0\xff')
        return bytes(data)

    outcomes = set()
    for attempt in range(150):
        data = damaged(clean)
        if attempt % 2 and not name.endswith(".xls"):  # inside a part, where no checksum catches it
            data = rewritten(clean, lambda _, xml: damaged(xml.encode()) if chance.random() < 0.2 else xml)
        try:
            header, *body = read(data, name)
            assert header and all(len(row) == len(header) for row in body)
            outcomes.add("read")
        except TokvizError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"} and not capfd.readouterr().out
