"""The Unicode page, without a browser."""

import json

from tests.ui.visit import Visit

SECRET = "Hello world" + "".join(chr(0xE0000 + ord(char)) for char in "secret")


def clean_copy(visit):
    return visit.data("copy-clean")["text"]


def test_it_opens_on_its_own_example_until_a_text_is_given():
    visit = Visit("unicode", t="byt5")
    assert "Once it is decoded: 4 findings." in visit.said and visit.link()["text"] == [visit.text()]
    assert clean_copy(visit) == "ERROR no user Renée at paypal.com 🦊"
    assert (shared := visit.go("compare").text()).startswith("Tokenizers")
    assert Visit("unicode", t="byt5", text=shared).text() == shared
    assert visit.type("mine").go("unicode").text() == "mine"


def test_hidden_text_is_cleaned_and_that_is_undone(load):
    load("o200k")
    visit = Visit("unicode", text=SECRET, t="o200k", unicode_tab="clean-up")
    assert "makes 1 fix: 26 → 2 tokens with GPT-5" in visit.said and "default" not in visit.said
    assert "Still in the clean text: hidden text (1)" in visit.set("Remove hidden text", False).said
    assert visit.set("Remove hidden text", True).press("Apply").text() == clean_copy(visit) == "Hello world"
    assert visit.press("Undo repair").text() == SECRET
    assert visit.open("export").data("copy-json")["text"] == json.dumps(SECRET)


def test_what_has_been_decoded_is_not_decoded_again():
    visit = Visit("unicode", t="byt5").type(r'"print(\"caf\u00c3\u00a9\\n\")"')
    assert "decodes this string literal, then makes 1 fix" in visit.said
    assert clean_copy(visit) == clean_copy(visit.press("Apply")) == visit.text() == r'print("café\n")'
    assert clean_copy(visit.type(r'print("café\n") # x')) == visit.text()
    assert clean_copy(visit.type(r"a\u200bb")) == "ab"


def test_undoing_an_example_brings_back_both_texts():
    visit = Visit("unicode", t="byt5", text="one", other="two").choose("Examples", "A look-alike address")
    assert (visit.press("Undo example").text(), visit.text("other")) == ("one", "two")


def test_a_text_that_can_be_read_in_two_ways_shows_both():
    visit = Visit("unicode", t="byt5").type(r"C:\new caf\u00e9")
    assert clean_copy(visit) == r"C:\new café" and "C:↵ew café if read with paths decoded too" in visit.said
    assert clean_copy(visit.set("Read the text", "with paths decoded too")) == "C:\new café"
    assert clean_copy(Visit("unicode", **visit.link())) == "C:\new café"


def test_a_log_line_a_broken_file_and_two_strings():
    visit = Visit("unicode", t="byt5").type(r"caf\xc3\xa9&amp;")
    assert "decodes backslash escapes and HTML entities: 16 → 6 tokens" in visit.said
    assert (
        visit.set("Read the text", "with only HTML entities decoded").press("Decode only").text()
        == r"caf\xc3\xa9&"
    )

    visit.upload("Any file", ("log.txt", b"\xc3\xa9t\xe9"))
    assert "Byte 0xE9 at offset 3 is not UTF-8" in visit.said and visit.text() == "ét\ufffd"
    assert "Byte 0xE9 at offset 4 is not UTF-8" in visit.type("xét\ufffd").said

    assert (
        "They differ in 2 places, and are equal under NFC"
        in visit.choose("Examples", "Two spellings of café").said
    )
    assert "only look-alikes" in visit.type("cafe\u0301 cre\u0300m\u0435", "other").said
    assert "U+0435 CYRILLIC SMALL LETTER IE" in visit.said
    assert visit.type("аррӏеӏа").type("applela", "other").said.count("LATIN SMALL LETTER") == 7


def test_a_fix_that_is_off_is_offered_and_a_finding_without_one_is_owned_up_to():
    visit = Visit("unicode", text="ten\u00a0dollars", t="llama3")
    assert "Nothing here needs repair, but Options can make typographic spaces plain." in visit.said
    assert "unchanged, so it still has 1 finding." in visit.type("\u0430\u0440\u0440\u04cf\u0435.com").said


def test_a_loan_word_keeps_its_latin_letters_among_latin_words():
    assert clean_copy(Visit("unicode", text="Ask the ITшник", t="llama3")) == "Ask the ITшник"
