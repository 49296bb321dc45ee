import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import texts
from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.files import Upload, open_table, translations
from tokviz.files.corpora import from_files, from_folder
from tokviz.files.language_names import identify
from tokviz.languages.checks import gaps


def from_csv(text):
    table = open_table(Upload("strings.csv", text.encode()))
    return translations.from_table(table, translations.language_columns(table))


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        (" ENGLISH ", "en Latn"),
        ("eng_Latn", "en Latn"),
        ("de-DE", "de Latn DE"),
        ("pt_BR", "pt Latn BR"),
        ("es-419", "es Latn 419"),
        ("zh-TW", "zh Hant TW"),
        ("English (UK)", "en Latn GB"),
        ("English (US)", "en Latn US"),
        ("English (source)", "en Latn"),
        ("German (de-AT)", "de Latn AT"),
        ("French - Canada", "fr Latn CA"),
        ("Brazilian Portuguese", "pt Latn BR"),
        ("Chinese (Traditional)", "zh Hant"),
        ("Serbian (Latin)", "sr Latn"),
        ("Deutsch", "de Latn"),
        ("日本語", "ja Jpan"),
        ("messages.pt_BR", "pt Latn BR"),
        ("en_text", "en Latn"),
        ("Pt Br", "pt Latn BR"),
        ("Spanish (LATAM)", "es Latn 419"),
        ("Canadian French", "fr Latn CA"),
        ("German (formal)", "de Latn"),
        ("Brazilian Portuguese v2", "pt Latn BR"),
        ("Arabic 🇸🇦", "ar Arab"),
    ],
)
def test_labels_that_name_a_language(label, expected):
    assert " ".join(identify(label)).strip() == expected


@pytest.mark.parametrize(
    "label",
    [
        "Key",
        "Notes",
        "String ID",
        "Row no",
        "Max",
        "url",
        "English notes",
        "created_at",
        "Assigned to",
        "Used as",
        "notes_de",
        "German (reviewer)",
        "DE approved",
    ],
)
def test_labels_that_do_not(label):
    assert identify(label) is None


def test_id_is_indonesian_only_over_text():
    assert list(from_csv("id,en,de\nhome.title,Home,Start\n17,Back,Zurück\n").languages) == ["en", "de"]
    assert list(from_csv("en,id,de\nHome,Beranda,Start\nGo back,Kembali,Zurück\n").languages) == [
        "en",
        "id",
        "de",
    ]


@pytest.mark.parametrize(
    ("label", "text", "name"),
    [
        ("JP", "ようこそ", "Japanese"),
        ("KR", "환영합니다", "Korean"),
        ("text_kr", "환영합니다", "Korean"),
        ("kr", "Wushe", "Kanuri"),
        ("tw", "歡迎", "Chinese (Taiwan)"),
        ("UK", "Вітаємо", "Ukrainian"),
        ("SE", "Välkommen", "Swedish"),
        ("se", "Bures boahtin", "Northern Sami"),
    ],
)
def test_a_country_stands_for_its_language_where_the_text_agrees(label, text, name):
    corpus = from_csv(f"Key,US,{label},{label} chars\na.b,Welcome,{text},7\n")
    assert [one.name for one in corpus.languages.values()] == ["English", name]


def test_two_forms_of_a_language_keep_their_own_names():
    corpus = from_csv("en,German (formal),German (informal),de\nYou,Sie,Du,Ihr\n")
    names = ["English", "German (formal)", "German (informal)", "German (de)"]
    assert [one.name for one in corpus.languages.values()] == names


def test_placeholders_and_misplaced_cells_are_reported():
    sentence = "Your order is on its way."
    spanish = ["Tu pedido va en camino."] * 3 + ["TODO", "#N/A", "Todo", "Tu pedido va en camino." * 5]
    corpus = translations.from_lines("x", {"en": [sentence] * 7 + ["N/A"], "es": [*spanish, "N/A"]})
    assert gaps(corpus, corpus.languages.values(), corpus.english).sentences == [
        "Untranslated (the same as in en), and still counted: 1 in es.",
        "Placeholders such as “TODO”, and still counted: 2 in es.",
        "Over 4 times too short or too long for a translation, and still counted: 2 in es.",
    ]


def test_columns_that_name_no_language_serve_when_there_are_no_others():
    corpus = from_csv("Key,source,target,Notes\na.b,Good morning,Доброе утро,Keep it short\n")
    assert [(one.code, one.script) for one in corpus.languages.values()] == [
        ("source", "Latn"),
        ("target", "Cyrl"),
    ]
    assert [one.tag for one in corpus.languages.values()] == [
        "und",
        "und-x-2",
    ]  # no user's word reaches a link
    assert corpus.english is None


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Source string,German,French", "Source string,German,French"),
        ("Source,English,French", "English,French"),
        ("Description,Source,French", "Source,French"),
    ],
)
def test_the_source_is_kept_unless_a_column_names_english(header, expected):
    assert list(from_csv(f"{header}\nGood day,Guten Tag,Bon jour\n").languages) == expected.split(",")


def test_cells_stay_text_and_gaps_are_reported():
    corpus = from_csv("Key,en,de,fr\na,NA,007,NA\nb,Yes, ,Oui \nheading,,,\nc,OK,OK,OK\n")
    assert corpus.texts == {"en": ["NA", "Yes", "OK"], "de": ["007", " ", "OK"], "fr": ["NA", "Oui ", "OK"]}
    assert gaps(corpus, corpus.languages.values(), corpus.english).sentences == [
        "Blank, and left out: 1 in de.",
        "Untranslated (the same as in en), and still counted: 2 in fr and 1 in de.",
        "With spaces at either end, which are counted too: 1 in fr.",
    ]


def test_a_table_needs_two_languages_and_a_row(monkeypatch):
    with pytest.raises(InputError, match="two columns"):
        from_csv("Key,English\na.b,Hello there\n")
    with pytest.raises(InputError, match="no translations"):
        translations.from_lines("x", {"en": [""], "de": []})
    monkeypatch.setattr(translations, "MAX_CELLS", 3)
    with pytest.raises(LimitError, match="over the limit"):
        from_csv("en,de\nYes,Ja\nNo,Nein\n")


def test_files_as_people_save_them(tmp_path):
    (tmp_path / "English.TXT").write_bytes("\ufeffOne\r\nTwo\u2028too\r\nThree\r\n\r\n".encode())
    (tmp_path / "de.txt").write_bytes(b"Eins\n\nDrei")
    (tmp_path / "README.txt").write_text("About these files")
    (tmp_path / ".DS_Store").write_bytes(b"\xff\x00")
    corpus = from_folder(tmp_path)
    assert corpus.texts == {"English": ["One", "Two\u2028too", "Three"], "de": ["Eins", "", "Drei"]}
    assert "README" in corpus.caveat


def test_files_of_unequal_length_are_refused_with_both_counts():
    with pytest.raises(InputError, match="en has 3 lines and de has 2"):
        from_files("x", [Upload("en.txt", b"a\nb\nc\n"), Upload("de.txt", b"a\nb\n")])


@pytest.mark.parametrize("suffix", ["CSV", "xlsx", "resx", "ts"])
def test_files_with_keys_in_their_lines_are_not_counted_as_text(suffix):
    files = [Upload(f"{code}.{suffix}", b'{\n"cart.title": "OK"\n}') for code in ("en", "de")]
    with pytest.raises(InputError, match=f"none were found in en.{suffix} and de.{suffix}"):
        from_files("x", files)


def test_a_file_in_another_encoding_says_so():
    files = [Upload("en.txt", b"Green"), Upload("de.txt", "Grün".encode("cp1252"))]
    with pytest.raises(InputError, match=r"de\.txt is not UTF-8"):
        from_files("x", files)
    assert from_files("x", files, "cp1252").texts["de"] == ["Grün"]


def test_flores_splits_must_each_be_aligned():
    lines = {"eng_Latn.dev": 2, "eng_Latn.devtest": 1, "deu_Latn.dev": 1, "deu_Latn.devtest": 2}
    with pytest.raises(InputError, match=r"eng_Latn\.dev has 2 lines and deu_Latn\.dev has 1"):
        from_files("x", [Upload(name, b"text\n" * count) for name, count in lines.items()])


def test_ntrex(unpacked):
    corpus = from_folder(unpacked("ntrex128"))
    assert (corpus.length, len(corpus.languages), corpus.english.code) == (1997, 129, "eng")
    assert corpus.texts["spa"][48] == ","
    assert corpus.find("zh-Hant").code == "zho-TW"


@given(
    st.dictionaries(texts | st.sampled_from(["en", "de", "id", "zh (", "a_b-c"]), st.lists(texts, max_size=3))
)
def test_any_files_give_a_corpus_or_a_clear_error(files):
    uploads = [Upload(f"{name}.txt", "\n".join(lines).encode()) for name, lines in files.items()]
    with contextlib.suppress(TokvizError):
        corpus = from_files("x", uploads)
        assert {len(lines) for lines in corpus.texts.values()} == {corpus.length}
        assert len({one.tag for one in corpus.languages.values()}) == len(corpus.languages)
