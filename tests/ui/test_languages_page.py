"""The Languages page, without a browser."""

import json

from tests.support import MARKUP
from tests.ui.visit import Visit


def test_a_link_and_every_tab(load):
    load("bert")
    shares = json.dumps({"en": 3, "hi": 1})
    visit = Visit("languages", t=["llama3", "bert", "o200k"], lang=["hi", "de"], share=shares)
    assert any("Japanese" in option and "日本語" in option for option in visit.widget("Languages").options)
    assert "the median of 3 languages" in visit.set("Languages", ["hi", "de", "ja"]).said
    said = visit.tab("Best model").said
    assert "For your traffic, GPT-5 needs the fewest tokens" in said and "of 4 languages" in said
    assert "Moving from BERT uncased to Llama 3 saves tokens in 1 of 2 languages" in said
    assert visit.charts[1]["data"][1]["text"] == ["cannot encode"] * 2
    said = visit.tab("Script or tokenizer?").said
    assert "the bytes; Llama 3 turns that into" in said and "Across 3 languages" in said
    assert "Counted on FLORES-200, 2,009 sentences, NFC." in said
    assert "lang=ja" in visit.data("address-bar")["query"]


def test_a_tokenizer_of_ones_own_is_counted_on_a_corpus_that_has_its_text():
    visit = Visit("languages", t="byt5", lang="de").upload(
        "A tokenizer", ("vocab.txt", b"[UNK]\n[CLS]\n[SEP]\na\n##a\n")
    )
    assert "so every tokenizer is counted on the UDHR instead" in visit.press("Add tokenizer").said


def test_a_table_of_ones_own_translations():
    visit, column = Visit("languages", t="byt5", lang="de"), MARKUP.replace(";", "")
    visit.dialog = "Add translations"
    table = f"Key;English;de-DE;{column}\na.b;Good day;Guten Tag;{'y' * 24}\nc.d;OK;OK;\n"
    assert "Left out: Key and <b>" in visit.run().upload("Drop a", ("**strings**.csv", table.encode())).said
    assert "Left out: Key." in visit.set("Columns that hold", ["English", "de-DE", column]).said
    visit.press("Count these").dialog = ""
    assert f"{column} takes 3.00× the tokens of English" in visit.said
    assert "Untranslated (the same as in English), and still counted: 1 in de-DE." in visit.said
    assert "&lt;b&gt;$1 or $2" in visit.charts[0]["layout"]["yaxis"]["ticktext"][0]
    assert "untranslated, and left out: 1 in de-DE" in visit.press("Leave out 1 untranslated").said
    assert "Counted on **strings**.csv, 2 rows" in visit.reloaded().said
    assert "strings" not in visit.data("address-bar")["query"]


def test_pasted_translations_must_have_as_many_lines():
    visit = Visit("languages", t="byt5", lang="de")
    visit.dialog = "Add translations"
    visit.run().set("Where they are", "Paste")
    visit.type("One\nTwo", "pasted-English").type("Eins", "pasted-German")
    assert "English has 2 lines and German has 1" in visit.press("Count these").said
    assert "your pasted text" in visit.type("Eins\nZwei", "pasted-German").press("Count these").said


def test_a_projects_files_give_their_costliest_strings_by_key_and_price_a_conversation():
    visit = Visit("languages", t="byt5")
    visit.dialog = "Add translations"
    files = {"en": {"a": "Go", MARKUP: "Stop", "c": "Wait"}, "de": {"a": "Los", MARKUP: "Anhalten", "c": ""}}
    uploads = [(f"app/{code}.json", json.dumps(strings).encode()) for code, strings in files.items()]
    said = visit.run().upload("Drop a", *uploads).said
    assert "app/, 2 files" in said and "English (3) and German (2). Entries left out: 1 empty." in said
    visit.press("Count these").dialog = ""
    assert f"German takes {11 / 6:.2f}× the tokens of English" in visit.said
    assert f"Key: {MARKUP}" in visit.said and not visit.misread()
    rows = visit.rows("All strings (CSV)")
    assert [(row["key"], row["premium"]) for row in rows] == [(MARKUP, "2.0"), ("a", "1.5")]
    assert "Counted on app, 3 strings" in visit.go("cost").said


def test_a_file_in_another_encoding_names_the_control_and_no_flag():
    visit = Visit("languages", t="byt5")
    visit.dialog = "Add translations"
    files = ("m.properties", b"a=Green"), ("m_de.properties", "a=Grün".encode("cp1252"))
    said = visit.run().upload("Drop a", *files).said
    assert "choose its encoding" in said and "--" not in said
    assert "1 string in 2 languages" in visit.set("Encoding", "cp1252").said
