"""The Vocabulary page, without a browser."""

import json

from tests.support import MARKUP
from tests.tiny_model import word_tokenizer
from tests.ui.visit import Visit


def test_a_walk_through_the_tabs(load):
    load("gpt2"), load("bert")
    visit = Visit("vocabulary", t=["gpt2", "bert", "words"])
    assert "of GPT-2's 50,257 entries" in visit.said and "no stored vocabulary: words" in visit.said
    assert "38,597,376 parameters" in visit.set("Model width", 768).said

    visit.tab("Search").set("Search", "magikarp")
    assert visit.chips("gpt2")[-3:] == ["Magikarp", "GoldMagikarp", "·SolidGoldMagikarp"]
    assert len(visit.set("Search by", "id").chips("bert")) == 10
    assert "is not an ID" in visit.set("Search", "the").said
    assert visit.set("Search", "1996").chips("bert") == ["·the"]

    assert "GPT-2 and BERT uncased share" in visit.tab("Overlap").said and "1 to 100 of" in visit.said
    first = visit.chips("gpt2")[0]
    (pages,) = [key for key in visit.app.session_state.keys() if key.startswith("page-")]  # noqa: SIM118
    visit.app.session_state[pages] = 2
    assert "101 to 200 of" in visit.run().said and visit.chips("gpt2")[0] != first

    visit.tab("Odd entries").set("Kind", "mojibake")
    assert (
        visit.chips("gpt2")[0] == Visit("vocabulary", **visit.session.address).chips("gpt2")[0] == "ÃÂ" * 32
    )


def test_a_search_answers_for_each_model_first(load):
    load("o200k"), load("bert"), load("claude-5")
    visit = Visit("vocabulary", t=["o200k", "claude-5", "bert"], vocabulary_tab="search", find="café")
    assert (
        "“café” is one token for Claude 5 (reconstructed) and BERT uncased; "
        "one token only after a space for GPT-5."
    ) in visit.said
    assert "Its normalizer makes it “cafe”." in visit.said and "no stored vocabulary to list" in visit.said
    assert "NFC, it is one token only after a space." in visit.set("Search", "cafe\u0301").said
    assert "1 token, with unknown text" in visit.set("Search", "🦊").said
    assert "entries in GPT-5 and" in visit.set("Search", "##ing").said
    assert (
        "one token for Claude 5" in Visit("vocabulary", t="claude-5", vocabulary_tab="search", find="a").said
    )


def test_under_trained_follows_the_chosen_tokenizers_or_says_why_not(load):
    load("bert"), load("t5")
    visit = Visit("vocabulary", t=["llama3", "bert"]).tab("Odd entries")
    assert visit.session.address["model_of"] == ["bert"]
    assert visit.set("Tokenizers", ["t5"]).session.address["model_of"] == ["t5"]
    said = visit.set("Tokenizers", ["llama3"]).said
    assert "This is GPT-2" in said and "no source for those of Llama 3" in said and "·externalToEVA" in said

    linked = Visit("vocabulary", t="bert", vocabulary_tab="under-trained").run().said
    assert "·externalToEVA" in linked and "you can choose BERT uncased" in linked


def test_entries_and_queries_stay_text():
    visit = Visit("vocabulary", t="byt5", vocabulary_tab="search", find=MARKUP)
    assert "“<b>$1·or·$2</b>·**x**" in visit.said
    visit.upload("A tokenizer", ('"><b>x.json', word_tokenizer(["?", f'="{MARKUP}']))).press("Add tokenizer")
    assert visit.chips()[-1] == f' ="{MARKUP}'.replace(" ", "·")
    assert not any(tag in one.proto.body for one in visit.app.get("html") for tag in ("<b>", "<img"))
    (row,) = visit.rows("CSV")
    assert row["piece"] == f"'=\"{MARKUP}" and json.loads(row["piece_json"]) == f'="{MARKUP}'
