"""The Train page, without a browser."""

import tokenizers

from tests.support import MARKUP
from tests.ui.visit import Visit
from tokviz.languages.corpus import declaration


def test_stepping_through_a_typed_corpus():
    visit = Visit("train").type("abc abcd", "train_lines")
    assert "Step 2 merges “ab” with “c”, seen 2 times" in visit.said
    assert visit.panes("train-steps") == {"BPE": 3}
    assert visit.set("Step", 3).chips()[:7] == ["a", "b", "c", "d", "ab", "abc", "abcd"]
    assert "Vocabulary: 7 pieces" in visit.said
    assert "Step 2 prunes “abc”" in visit.set("Algorithm", "unigram").said
    assert any("<img" in chip for chip in visit.type(MARKUP, "train_lines").chips())
    assert not any("<img" in one.proto.body for one in visit.app.get("html"))
    assert "The corpus is empty" in visit.type(" ", "train_lines").said


def test_adding_hindi_closes_the_gap_and_the_result_is_only_this_visitors():
    text = "सभी मनुष्यों को rights"
    visit = Visit("train", train_tab="real", t="llama3").wait_for("With trained-1, English takes")
    assert "add Hindi above" in visit.said
    visit.set("Languages to train on", ["en", "hi"]).press("Train").wait_for("Hindi falls from")
    assert "train_lang=hi" in visit.data("address-bar")["query"]
    chart = visit.charts[0]
    assert chart["layout"]["yaxis"]["range"][1] > 1.2 * max(max(bars["y"]) for bars in chart["data"])
    visit = visit.reloaded()
    assert "Hindi falls from" in visit.said
    ids = tokenizers.Tokenizer.from_buffer(visit.download("tokenizer.json")).encode(text).ids
    panes = visit.go("compare").type(text).panes()
    assert (list(panes), panes["trained-2"]) == (["llama3", "trained-2"], len(ids))
    assert "There is no tokenizer named" in Visit("compare", t="trained-2").panes()["trained-2"]


def test_each_refusal_names_its_cause_and_keeps_the_corpus():
    visit = Visit("train", train_tab="real", train_on="paste", vocab_size=100, t="chars")
    assert "The corpus is empty" in visit.press("Train").said
    visit.type(MARKUP, "train_text").press("Train").wait_for(
        "A vocabulary of 100 is smaller than the alphabet"
    )
    assert visit.text("train_text") == MARKUP

    visit.set("Corpus", "upload").set("Vocabulary size", 300)
    visit.upload("Text files", ("latin.txt", "café".encode("cp1252")))
    assert "latin.txt is not UTF-8" in visit.said and "Nothing was trained" in visit.press("Train").said
    visit.press("Remove").upload("Text files", ("<i>x.txt", b"\xef\xbb\xbfone line\r\nand another\r\n"))
    visit.press("Train").wait_for("trained-1 is now one of your tokenizers")
    assert "&lt;i&gt;x.txt" in visit.charts[0]["data"][0]["name"]


def test_the_download_knows_every_line_unless_some_are_left_out():
    def unknown(visit):
        return (
            "[UNK]" in tokenizers.Tokenizer.from_buffer(visit.download("tokenizer.json")).encode("zyx").tokens
        )

    visit = Visit("train", train_tab="real", train_on="paste", pre_tokenizer="words", t="chars")
    visit.type("one line\nzyx", "train_text").press("Train").wait_for(
        "trained like trained-1, but without that text"
    )
    assert "It learnt from all of your text" in visit.said and not unknown(visit)
    assert [code.value for code in visit.app.code] == ["zyx"]
    visit.set("Leave every fifth line out", True).press("Train").wait_for("1 of your text's 2 passages")
    assert unknown(visit) and "train_hold_out=1" in visit.data("address-bar")["query"]


def test_articles_that_were_learnt_from_are_not_called_held_out():
    text = "\n".join(declaration().segments(declaration().find("en").code))
    visit = Visit("train", train_tab="real", train_on="paste", t="chars").type(text, "train_text")
    visit.press("Train").wait_for("not held out: trained-1 learnt from some")
    assert "held-out articles" not in visit.said


def test_the_page_says_how_files_were_read_and_shows_what_was_extracted():
    visit = Visit("train", train_tab="real", train_on="upload", t="chars")
    visit.upload("Text files", ("menu.html", b"<h1>Fish &amp; chips</h1>"))
    assert "HTML, UTF-8: 12 bytes of text" in visit.said
    visit.upload("Text files", ("site/a.csv", b"id,text\n1,Tea"), ("site/logo.png", b"\x89PNG\0\0"))
    assert "2 files read: 15 bytes of text; 1 skipped" in visit.said
    assert [code.value for code in visit.app.code] == ["Fish & chips\nTea"]
