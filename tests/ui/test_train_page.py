"""The Train page, without a browser."""

import tokenizers

from tests.support import MARKUP
from tests.ui.visit import Visit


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
    visit = Visit("train", train_tab="real", t="llama3").wait_for("With trained-1, Hindi takes")
    assert "add Hindi above" in visit.said
    visit.set("Languages to train on", ["en", "hi"]).press("Train").wait_for("Hindi falls from")
    assert "train_lang=hi" in visit.data("address-bar")["query"]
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
    assert "latin.txt is not UTF-8" in visit.press("Train").said
    visit.press("Remove").upload("Text files", ("<i>x.txt", b"\xef\xbb\xbfone line\r\nand another\r\n"))
    visit.press("Train").wait_for("trained-1 is now one of your tokenizers")
    assert "&lt;i&gt;x.txt" in visit.charts[0]["data"][0]["name"]
