"""Workbooks with a sheet for each platform or for each language."""

import io

import pytest
import xlsxwriter

from tokviz.errors import InputError
from tokviz.files import Choices, Upload, translations
from tokviz.files.sheets import whole_workbook
from tokviz.files.workbook import opening

KEYS = ["file.save", "cart.empty", "help"]
EN = ["Save your changes", "Your cart is empty.", "How can we help?"]
DE = ["Änderungen speichern", "Dein Warenkorb ist leer.", "Wie können wir helfen?"]
HI = ["बदलाव सहेजें", "आपका कार्ट खाली है।", "हम कैसे मदद करें?"]
NOTES = ["A button", "Shown when there is nothing in it", "The title of the chat"]
COVER = [["Our strings"], ["Ask Ana before you change them."]]


def sheet(header, *columns, order=(0, 1, 2)):
    return [*([header.split(",")] if header else []), *([column[at] for column in columns] for at in order)]


def whole(sheets, hidden=(), **choices):
    with xlsxwriter.Workbook(out := io.BytesIO(), {"in_memory": True}) as book:
        for name, rows in sheets.items():
            page = book.add_worksheet(name)
            for index, row in enumerate(rows):
                page.write_row(index, 0, row)
            page.hide() if name in hidden else page.activate()
    return whole_workbook(Upload("strings.xlsx", out.getvalue()), Choices(**choices))


def texts(table):
    return translations.from_table(table, translations.language_columns(table)).texts


PLATFORMS = {
    "Read me": COVER,
    "iOS": sheet("Key,en,de,hi,Notes (EN)", KEYS, EN, DE, HI, NOTES, order=[0]),
    "Android": [["Android strings"], [], *sheet("German,Name,English", DE, KEYS, EN, order=[1])],
    "Web": sheet("Key,Source,hi-IN,de_DE", KEYS, EN, HI, DE, order=[2]),
    "Progress": [["Platform", "de", "hi"], ["iOS", 1, 0.5]],
    "Vendors": [["Language", "Agency"], ["German", "Wort und Satz"], ["Hindi", "Shabd"]],
    "Sheet3": [],
    "Old": sheet("Key,en,de", KEYS, EN, DE),
}


def test_platforms_are_stacked_by_language_and_the_rest_is_named(monkeypatch):
    opened, real = [], opening._open_book
    monkeypatch.setattr(opening, "_open_book", lambda *given: opened.append(1) or real(*given))
    table = whole(PLATFORMS, hidden=["Old"])
    assert texts(table) == {"en": EN, "de": DE, "hi": [HI[0], "", HI[2]]}
    assert [row.cells[0] for row in table.rows()] == ["iOS / file.save", "Android / cart.empty", "Web / help"]
    assert (table.name, table.sheets, table.warning, opened) == (
        "strings.xlsx (3 sheets)",
        tuple(PLATFORMS),
        "",
        [1],
    )
    assert table.summary == (
        "Sheets “iOS”, “Android” and “Web”, stacked, without the column “Notes (EN)”; "
        "not counted: “Read me”, “Progress” and “Vendors” (no translations), “Sheet3” (empty), “Old” (hidden)"
    )


def test_one_sheet_is_named_if_there_are_others():
    assert whole(PLATFORMS, sheet="ios").name == "strings.xlsx (sheet “iOS”)"
    table = whole({"Log": [["when", "who"], *[["today", "Ana"]] * 99], "iOS": PLATFORMS["iOS"]})
    assert table.name == "strings.xlsx (sheet “iOS”)"
    assert table.summary == "Sheet “iOS” (one of 2), header in row 1; not counted: “Log” (no translations)"
    assert whole({"iOS": PLATFORMS["iOS"]}).name == "strings.xlsx"
    unnamed = whole({"Cover": COVER[:1], "Texts": sheet("Ours,Theirs", EN, DE)})
    assert texts(unnamed) == {"Ours": EN, "Theirs": DE} and unnamed.summary.endswith("not counted: “Cover”")
    assert whole_workbook(Upload("a.csv", b"key,lang,text\nok,en,Yes\nok,de,Ja")).columns == (
        "Key",
        "en",
        "de",
    )


BACKWARDS = (2, 1, 0)
LANGUAGES = {
    "key and text": (
        "key",
        sheet("Key,Text,Comment", KEYS, EN, NOTES),
        sheet("Wert,ID", DE, KEYS, order=BACKWARDS),
        sheet("key,Hindi", KEYS, HI, order=(1, 2, 0)),
    ),
    "key, source and target": (
        "key",
        sheet("Key,Text", KEYS, EN),
        sheet("Key,Source,Target,Notes", KEYS, EN, DE, NOTES, order=BACKWARDS),
        sheet("Key,English,Translation", KEYS, EN, HI),
    ),
    "no header": ("key", *(sheet("", KEYS, own) for own in (EN, DE, HI))),
    "one column": ("row", sheet("Text", EN), [["Our strings"], [], *sheet("Text", DE)], sheet("hi", HI)),
    "one column and no header": ("row", *(sheet("", own) for own in (EN, DE, HI))),
}


@pytest.mark.parametrize(("way", "en", "de", "hi"), LANGUAGES.values(), ids=LANGUAGES)
def test_languages_are_joined(way, en, de, hi):
    table = whole({"Notes": COVER, "en": en, "German": de, "hi": hi})
    assert list(texts(table).values()) == [EN, DE, HI]
    assert [one.name for one in translations.column_languages(table).values()][1:] == [
        "English",
        "German",
        "Hindi",
    ]
    notes = "".join(
        f", without the column “{name}”" for name in en[0] + de[0] if name in ("Comment", "Notes")
    )
    assert table.summary == (
        f"Sheets “en”, “German” and “hi”, joined by {way}{notes}; not counted: “Notes” (no translations)"
    )


@pytest.mark.parametrize(
    ("names", "de", "hi", "expected"),
    [
        (("de", "hi"), "Source,Target", "Source,Target", ["Source", "de", "hi"]),
        (("de", "hi"), "English,German", "en,hi", ["English", "German", "hi"]),
        (("Batch 1", "Batch 2"), "en,de", "en,hi", ["en", "de", "hi"]),
    ],
)
@pytest.mark.parametrize("keyed", [True, False])
def test_a_source_that_every_sheet_repeats_is_counted_once(names, de, hi, expected, keyed):
    key, keys = ("Key,", [KEYS]) if keyed else ("", [])
    pages = sheet(key + de, *keys, EN, DE), sheet(key + hi, *keys, EN, HI, order=(2, 0))
    found = texts(whole(dict(zip(names, pages, strict=True))))
    assert found == dict(zip(expected, (EN, DE, [HI[0], "", HI[2]]), strict=True))


def test_a_sheet_for_each_platform_and_language_and_long_sheets():
    pages = {
        f"{platform} {code}": sheet("Key,Text", ["title"] * 3, own, order=order)
        for platform, order in (("iOS", [0]), ("Web", [1, 2]))
        for code, own in (("en", EN), ("de", DE))
    }
    assert list(texts(table := whole(pages)).values()) == [EN, DE]
    assert table.columns == ("Key", "en", "de") and table.summary.endswith("joined by key and stacked")
    long = {
        name: [
            ["key", "locale", "text"],
            *([KEYS[at], *one] for at in order for one in (("en", EN[at]), ("de", DE[at]))),
        ]
        for name, order in (("iOS", [0]), ("Web", [1, 2]))
    }
    assert texts(whole(long)) == {"en": EN, "de": DE}


def test_keys_of_two_columns_and_regions_that_differ():
    files, keys = ["a", "b", "b"], ["title", "title", "body"]
    table = whole(
        {
            "de": sheet("File,Key,Text", files, keys, DE),
            "de-AT": sheet("Key,File,Text", keys, files, EN, order=BACKWARDS),
        }
    )
    assert texts(table) == {"de": DE, "de-AT": EN}


def test_rows_that_may_have_slipped_are_refused_and_a_broken_sheet_is_named():
    with pytest.raises(InputError, match="“en” has 3 rows and “de” has 2"):
        whole({"en": sheet("Text", EN), "de": sheet("Text", DE, order=(0, 2))})
    twice = [["key", "lang", "text"], ["a", "en", "Yes"], ["a", "de", "Ja"], ["a", "de", "Doch"]]
    assert (
        "“Web” (unreadable; choose it to see why)" in whole({"iOS": PLATFORMS["iOS"], "Web": twice}).summary
    )
