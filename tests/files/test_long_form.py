import csv
import io
import json
import random

import pandas
import pytest

from tokviz.errors import InputError
from tokviz.files import Upload, open_table, translations
from tokviz.files.long_form import by_language

TEXTS = {
    "en": ["Open", "Your cart is empty.", "Open"],
    "de-DE": ["Öffnen", "Dein Warenkorb ist leer.", "Geöffnet"],
    "id": ["Buka", "Keranjang Anda kosong.", ""],
}
KEYS = ["file.open", "cart.empty", "shop.open"]


def read(data, name="strings.csv"):
    table = by_language(open_table(Upload(name, data.encode())))
    return translations.from_table(table, translations.language_columns(table)).texts


def saved(header, row, languages=TEXTS):
    """`row` is given a running number, the segment's place, the language and its text."""
    found = [(place, code, text) for code in languages for place, text in enumerate(TEXTS[code]) if text]
    csv.writer(out := io.StringIO()).writerows(
        [header.split(","), *(row(n, *one) for n, one in enumerate(found))]
    )
    return out.getvalue()


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("key,locale,text", lambda n, i, code, text: (KEYS[i], code, text)),
        ("Schlüssel,Sprache,Wortlaut", lambda n, i, code, text: (i, code, text)),
        ("id,messageId,lang,value", lambda n, i, code, text: (n, i, code, text)),
        ("namespace,key,language,text", lambda n, i, code, text: (*KEYS[i].split("."), code, text)),
        (
            "Key,Locale,Translated by,Translation,Description,Context,Source",
            lambda n, i, code, text: (
                KEYS[i],
                code,
                "Al",
                text,
                "Shown at the top " * 9,
                n % 2,
                f"mt{n % 2}",
            ),
        ),
    ],
)
def test_a_row_for_each_translation(header, row):
    assert read(saved(header, row)) == TEXTS


@pytest.mark.parametrize(
    ("header", "pivot"),
    [
        ("String ID,Source language,Source text,Target language,Target text", "en"),
        ("Identification,Market,Default content,Locale,Translated content", "Default content"),
        ("Key,Status,English,Locale,Translation", "English"),
    ],
)
@pytest.mark.parametrize("languages", [["de-DE"], ["de-DE", "id"]])
def test_the_source_may_stand_beside_each_translation(header, pivot, languages):
    data = saved(header, lambda n, i, code, text: (KEYS[i], "en", TEXTS["en"][i], code, text), languages)
    assert read(data) == {pivot: TEXTS["en"]} | {code: TEXTS[code] for code in languages}


def test_rows_in_any_order_are_matched_as_pandas_matches_them():
    chance = random.Random(4)
    rows = [
        (f"k{i}", code, f"Text {i} {code}") for code in TEXTS for i in range(250) if chance.random() < 0.9
    ]
    rows[200:] = chance.sample(rows[200:], len(rows) - 200)  # the top of the file has one language
    frame = pandas.DataFrame(rows, columns=["key", "locale", "text"])
    expected = frame.pivot(index="key", columns="locale", values="text").fillna("")[list(TEXTS)]
    found = read(frame.to_csv(index=False))
    assert sorted(zip(*map(found.get, TEXTS), strict=True)) == sorted(expected.itertuples(index=False))


def test_a_row_for_each_language():
    frame = pandas.DataFrame(TEXTS, index=KEYS).T.assign(Notes="Keep it short", Traffic="30%")
    assert read(frame.to_csv(index_label="Language")) == TEXTS


@pytest.mark.parametrize("orient", ["columns", "index"])
@pytest.mark.parametrize("length", [2, 3, 4])
def test_json_by_language_or_by_key(orient, length):
    texts = {code: [*own, "More text"][:length] for code, own in TEXTS.items()}
    data = pandas.DataFrame(texts, index=[*KEYS, "a.b"][:length]).to_dict(
        "dict" if orient == "columns" else orient
    )
    assert read(json.dumps(data, indent=2), "strings.json") == texts


def test_a_locale_is_one_however_it_is_spelled_and_a_repeated_row_counts_once():
    data = "key,locale,text\na,en,Yes\na,de-DE,Ja\na,de-DE,Ja\nb,EN,No\nb, de_de ,Nein\n"
    assert read(data) == {"en": ["Yes", "No"], "de-DE": ["Ja", "Nein"]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("key,locale,text\na,en,Yes\na,de,Ja\na,de,Doch\n", "Rows 3 and 4 .* “a” two texts in de"),
        ("id,locale,text\n1,en,Yes\n2,en,No\n3,de,Nein\n4,de,Ja\n", "no key that says which rows"),
        ("key,locale,text\na.b,de,Ja\nc.d,de,Nein\n", "needs two columns"),
    ],
)
def test_rows_are_never_matched_by_guess(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


@pytest.mark.parametrize(
    "data",
    [
        "key,en,de\na,French,Deutsch\nb,German,Englisch\n",
        "Source language,Source,Target\nen,Good day,Guten Tag\n",
    ],
)
def test_a_table_with_a_column_for_each_language_is_left_alone(data):
    table = open_table(Upload("a.csv", data.encode()))
    assert by_language(table) is table
