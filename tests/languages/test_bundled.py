import unicodedata
from collections import Counter

import pytest

from tokviz.errors import InputError
from tokviz.languages import checks
from tokviz.languages.corpus import BUNDLED, declaration, everyday, flores200, presets


def test_the_declaration_has_every_translation_by_article():
    corpus = declaration()
    assert len(corpus.languages) == 532
    assert {len(articles) for articles in corpus.texts.values()} == {30}
    assert corpus.segments("eng")[2] == "Everyone has the right to life, liberty and the security of person."
    assert not any("&1" in article for articles in corpus.texts.values() for article in articles)


def test_text_is_stored_as_published_and_read_in_nfc():
    stored, read = (declaration().segment("vie", 0, as_is=as_is) for as_is in (True, False))
    assert stored != read == unicodedata.normalize("NFC", stored)


@pytest.mark.parametrize("name", BUNDLED)
def test_tags_and_names_tell_languages_apart(name):
    corpus = BUNDLED[name]()
    for field in ("tag", "name"):
        assert Counter(getattr(one, field) for one in corpus.languages.values()).most_common(1)[0][1] == 1
    assert all(
        corpus.match(one.tag) is one and corpus.match(one.code) is one for one in corpus.languages.values()
    )
    assert all(map(corpus.match, presets()["spoken"].tags))


@pytest.mark.parametrize(
    ("name", "in_flores", "in_declaration"),
    [
        ("HINDI", "hin_Deva", "hin"),
        ("हिन्दी", "hin_Deva", "hin"),
        ("de-AT", "deu_Latn", "deu_1996"),
        ("deu_Latn", "deu_Latn", "deu_1996"),
        ("zh_TW", "zho_Hant", "cmn_hant"),
        ("zh", "zho_Hans", "cmn_hans"),
        ("pt-PT", "por_Latn", "por_PT"),
        ("ar", "arb_Arab", "arb"),
        ("tl", "tgl_Latn", "tgl"),
        ("Bengali", "ben_Beng", "ben"),
        ("no", "nob_Latn", "nob"),
    ],
)
def test_a_language_is_found_in_every_corpus(name, in_flores, in_declaration):
    assert (flores200().find(name).code, declaration().find(name).code) == (in_flores, in_declaration)


def test_another_script_is_another_language():
    assert flores200().match("sr-Latn") is None
    with pytest.raises(InputError, match=r"no language 'Hindy'.*hin"):
        declaration().find("Hindy")


def test_presets_are_covered():
    assert len([tag for tag in presets()["eu"].tags if flores200().match(tag)]) == 24
    assert all(map(flores200().match, presets()["africa"].tags))
    assert [tag for tag in presets()["india"].tags if not flores200().match(tag)] == ["brx", "doi", "kok"]


def test_everyday_sentences_are_aligned_and_labelled():
    assert {len(sentences) for sentences in everyday().texts.values()} == {12}
    assert all("49" in text[4] or "৪৯" in text[4] for text in everyday().texts.values())
    assert "model-written" in everyday().description


@pytest.mark.parametrize(
    ("code", "fault"),
    [("chv", "misaligned"), ("kmb", "misaligned"), ("nym", "misaligned"), ("taj", "too short"), ("csw", "")],
)
def test_known_faults_are_flagged(code, fault):
    assert declaration().languages[code].fault == fault


def test_major_languages_are_whole():
    for tag in (*presets()["spoken"].tags, *presets()["eu"].tags):
        language = declaration().find(tag)
        assert all(declaration().texts[language.code]) and not language.fault


def damaged(change):
    texts = {code: declaration().segments(code) for code in ("eng", "spa", "rus", "cmn_hans", "hin")}
    french = list(declaration().segments("fra"))
    change(french)
    return checks.check_alignment({**texts, "fra": french})["fra"]


def test_the_rule_leaves_out_both_halves_of_a_merge():
    def merge(articles):
        articles[6:8] = [articles[6] + articles[7], ""]

    assert damaged(lambda articles: None) == ([], "")
    assert damaged(merge) == ([6, 7], "")


@pytest.mark.parametrize("start", [0, 8, 20])
def test_the_rule_finds_a_shift(start):
    assert damaged(lambda articles: articles.append(articles.pop(start))).fault == "misaligned"
