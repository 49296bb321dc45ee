"""Compare's Shorten and Two texts views, without a browser."""

from tests.support import MARKUP
from tests.ui.visit import Visit

PROMPT = 'Read   this:\n{\n    "a": 1.50,\n    "b": "c"\n}'


def offered(visit):
    return {row["title"]: row["cells"] for row in visit.data("rewrites")["rows"]}


def test_rewrites_are_applied_in_turn_and_undone():
    visit = Visit("compare", view="shorten", text=PROMPT, t="byt5")
    minified = 'Read   this:\n{"a":1.50,"b":"c"}'
    assert offered(visit)["Minified JSON"] == [f"{len(minified)} (−30%)", "Lossless."]
    assert visit.data("copy-rewrite")["text"] == visit.press("Apply").text() == minified
    assert list(offered(visit)) == ["As it is", "Less blank space"]
    assert visit.press("Apply").data("copy-text")["text"] == minified.replace("   ", " ")
    assert "No further rewrite" in visit.said
    assert visit.press("Undo").press("Undo").text() == PROMPT


def test_the_chosen_rewrite_goes_into_links_and_counts_follow_the_options(load):
    visit = Visit("compare", view="shorten", text=PROMPT, t="llama3", bos_eos=1)
    again = Visit("compare", **visit.send("rewrites", {"name": "blank-space"}).link())
    text = again.data("copy-rewrite")["text"]
    assert text == PROMPT.replace("   this", " this")
    assert offered(again)["Less blank space"][0].startswith(
        f"{load('llama3').encode(text, bos_eos=True).count} ("
    )


def test_a_text_with_nothing_to_save_leads_to_an_example():
    visit = Visit("compare", view="shorten", t="llama3")
    assert "No rewrite saves" in visit.said
    assert "the new workflow was carried out" in visit.press("Copied from a PDF").data("copy-rewrite")["text"]


def test_two_texts_go_into_a_link():
    visit = Visit("compare", view="two-texts", text="one two three", t=["byt5", "claude-5"])
    assert "The two texts are the same." in visit.press("Start from the first").said
    again = Visit("compare", **visit.type("one seven three", "other").link())
    assert "the second text takes 2 more tokens, and the two share their first 4." in again.said
    assert "about 1" in again.said


def test_users_text_stays_text():
    for view in ("shorten", "two-texts"):
        visit = Visit("compare", view=view, text=f"{MARKUP}   a", other=f"a {MARKUP[::-1]}", t="byt5")
        assert "<img src=x" in visit.said and not visit.misread()
