"""The Unicode page, without a browser."""

import json

from tests.ui.visit import Visit

SECRET = "Hello world" + "".join(chr(0xE0000 + ord(char)) for char in "secret")


def test_hidden_text_is_cleaned_and_that_is_undone(load):
    load("o200k")
    visit = Visit("unicode", text=SECRET, t="o200k").tab("Clean up")
    assert "Tokens saved24" in visit.said
    assert "Tick a fix" in visit.set("Remove hidden text", False).said
    assert visit.set("Remove hidden text", True).press("Apply").text() == "Hello world"
    assert visit.press("Undo clean-up").text() == SECRET
    assert visit.open("export").data("copy-json")["text"] == json.dumps(SECRET)


def test_a_log_line_a_broken_file_and_two_strings():
    visit = Visit("unicode", t="byt5").type(r"caf\xc3\xa9&amp;")
    assert "byt5 needs 16 tokens as pasted and 6 decoded" in visit.said
    assert (
        "byt5 needs 12 tokens as pasted"
        in visit.choose("Decode", "With only HTML entities decoded: 12 tokens").said
    )
    assert visit.press("Decode").text() == "café&"

    visit.upload("Any file", ("log.txt", b"\xc3\xa9t\xe9"))
    assert "Byte 0xE9 at offset 3 is not UTF-8" in visit.said and visit.text() == "ét\ufffd"
    assert "Byte 0xE9 at offset 4 is not UTF-8" in visit.type("xét\ufffd").said

    assert (
        "They differ in 2 places, and are equal under NFC"
        in visit.choose("Examples", "Two spellings of café").said
    )
    assert "only look-alikes" in visit.type("cafe\u0301 cre\u0300m\u0435", "other").said
    assert "U+0435 CYRILLIC SMALL LETTER IE" in visit.said
