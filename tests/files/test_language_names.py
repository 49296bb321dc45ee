"""A column that describes the text is no language, whichever language it names."""

import pytest

from tokviz.files.language_names import describe_all, describes_text, identify, names_source
from tokviz.files.translations import language_labels

ABOUT = [
    "Notes", "Comment", "Developer comments", "Description", "Context", "Max length", "maxLength",
    "Status", "Screenshot", "Screenshots", "Instructions", "devNotes", "Remarks", "Reviewer", "Translated by",
    "Char limit", "Back translation", "Last updated", "Note1", "QA", "key", "max", "URL", "Kommentar", "备注",
]  # fmt: skip
FORMS = [
    "{}",
    "{} (EN)",
    "{} [en]",
    "{} (en-US)",
    "{} (English)",
    "{} DE",
    "{}_en",
    "{}-de",
    "{}.pt_BR",
    "EN {}",
]
FORMS += ["de_{}", "English {}", "German ({})", "de ({})", "{} - German", "{} (id)", "Norwegian (no) {}"]


@pytest.mark.parametrize("about", ABOUT)
def test_a_column_that_describes_is_never_a_language(about):
    for label in (form.format(about) for form in FORMS):
        if label == "de_QA":
            continue  # German as written in Qatar
        assert describes_text(label) and not identify(label), label
        cells = ["Save your changes", "Close the window"]
        columns = {"Key": ["a.b", "c.d"], "Source": cells, label: cells, "de": cells, "hi": cells}
        assert language_labels(columns) == ["Source", "de", "hi"], label


@pytest.mark.parametrize(
    "label", ["notesEn", "commentEN", "ENNotes", "enComments", "Reviewed (de)", "MAX_LEN_DE"]
)
def test_nor_in_other_spellings(label):
    assert describes_text(label) and not identify(label)


@pytest.mark.parametrize(
    ("label", "code"),
    [
        ("Norwegian (no)", "no"),
        ("Norsk (nb-NO)", "nb"),
        ("Indonesian (id)", "id"),
        ("Bahasa Indonesia [id-ID]", "id"),
        ("Translation (id)", "id"),
        ("German (reviewed)", "de"),
        ("de [approved]", "de"),
        ("English (max 40 chars)", "en"),
        ("Source (EN)", "en"),
        ("src_en", "en"),
        ("Title (de)", "de"),
        ("Reference (de)", "de"),
    ],
)
def test_languages_that_look_like_descriptions(label, code):
    assert identify(label)[0] == code and not describes_text(label)


def test_a_note_on_the_source_is_not_the_source():
    assert [names_source(label) for label in ("Source text", "Source text notes", "sourceTextId")] == [
        True,
        False,
        False,
    ]


def languages(*labels):
    found = describe_all(dict.fromkeys(labels, ("A red mug",)))
    return {label: one.parts[0] for label, one in found.items() if one.parts}


@pytest.mark.parametrize(
    "form", ["description_{}", "Description ({})", "Product description [{}]", "{} instructions"]
)
def test_descriptions_are_the_text_where_nothing_else_is_translated(form):
    en, de = form.format("en"), form.format("de")
    assert languages("sku", en, de, "Notes (EN)") == {en: "en", de: "de"}
    assert languages("Source", en, de) == {}
    assert languages("Text", "fr", en, de) == {"fr": "fr"}
    assert languages("sku", "Status (en)", "Status (de)", en) == {}
