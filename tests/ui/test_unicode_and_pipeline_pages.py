"""The Unicode and Pipeline pages, without a browser."""

import json

from tests.ui.visit import Visit
from tokviz.ui.common.settings import FOCUS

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


def narration(visit, side):
    stepper = visit.data(f"stepper-word-{side}")
    words = stepper["steps"][stepper["opening"]]["words"]
    return "".join(word if isinstance(word, str) else "".join(word["label"]) for word in words)


def test_a_long_text_is_followed_around_the_linked_word(load):
    load("bert"), load("t5")
    visit = Visit("pipeline", text="word " * 500 + "hug🦊 end", at=2501, of="bert", beside="t5")
    assert "of 2,508, as a text of their own" in visit.said
    assert "Not even ##🦊 is an entry" in narration(visit, 0) and "No entry spells 🦊" in narration(visit, 1)
    assert "bert makes 1 token of “word”" in visit.set("Place in the text", 1).said


def test_pasted_ids_are_read_by_each_tokenizer(load):
    def readings():
        return {row["name"]: row["cells"][0] for row in visit.data("strips-readings")["rows"]}

    load("bert")
    visit = Visit("pipeline", pipeline_tab="ids", text="Héllo", t=["llama3", "bert"], of="byt5")
    assert readings()["byt5"]["text"] == "Héllo"
    assert "byt5 and llama3 give your text back exactly; bert does not." in visit.said
    assert "It loses capitals and diacritics." in str(visit.data("strips-round-trips"))
    visit.type("tensor([[9906, 1917, 128001]], device='cuda:0')", "ids")
    assert readings()["llama3"]["text"] == "Hello world<|end_of_text|>"
    assert readings()["bert"]["summary"] == "It has no ID 128001: its IDs run from 0 to 30521."
    visit.type("23", "ids")
    assert readings()["byt5"]["text"] == r"\x14"
    assert "“two” is not an ID" in visit.type("1 two", "ids").said and visit.text("ids") == "1 two"


def test_another_page_opens_its_word_whichever_tab_was_left_open(load):
    load("bert")
    visit = Visit("pipeline", pipeline_tab="stages", text="one unbelievably long", t="bert").go("compare")
    visit.run(lambda: FOCUS.set(6))
    assert "of “unbelievably” by longest match" in visit.go("pipeline").said
