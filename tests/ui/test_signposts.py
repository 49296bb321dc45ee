"""From the home page to the answer about one's own text."""

import pytest
import tiktoken

from tests.ui.visit import Visit
from tokviz.ui.common import page

HINDI = "मुझे अपना पासवर्ड बदलना है, लेकिन मेरे फ़ोन पर कोई संदेश नहीं आया।"
INVITATION = "Type below to see yours"


@pytest.fixture
def follow(monkeypatch):
    """Press a button, and go where it leads."""
    went = []
    monkeypatch.setattr(page, "go", went.append)
    return lambda visit, label: visit.press(label).go(went.pop())


def test_the_ways_in_are_for_a_first_visit_only():
    visit = Visit("compare")
    assert INVITATION in visit.type("Hello").set("View", "tokens").said
    assert INVITATION not in visit.go("train").go("compare").said
    assert INVITATION not in Visit("compare").press("Hide").run().said
    assert INVITATION not in Visit("compare", v=2, text="Hello").run().said


def test_why_so_many_tokens_is_about_the_text_in_view_even_if_that_is_the_example(follow):
    visit = Visit("compare", t="byt5")
    text = visit.text()
    assert f"needs {len(text.encode())} tokens" in follow(visit, "Why so many").headlines[0]
    assert visit.text() == text


def test_the_text_is_priced_as_it_is_and_a_pasted_request_is_left_alone(follow, load):
    load("o200k")
    request = '{"messages": [{"role": "user", "content": "Mine"}]}'
    edits = '{"openai/gpt-4o":{"input":2,"output":8}}'
    visit = Visit("cost", v=2, t="o200k", model="openai/gpt-4o", edits=edits, messages=request, lang="de")
    follow(visit.go("compare").type(HINDI), "What does it cost").set("Reply", 0)
    sent = len(tiktoken.get_encoding("o200k_base").encode(HINDI)) + 7  # OpenAI's frame of one message
    assert f"costs ${2 * sent}" in visit.headlines[0] and "for this text" in visit.headlines[0]
    assert visit.widget("The text’s language").options[0] == "Hindi (detected)"
    assert visit.set("What you send", "conversation").text("messages") == request
    assert "for German" in visit.headlines[0]


def test_other_languages_scales_the_text_by_the_premiums(follow, load):
    visit = follow(Visit("compare", v=2, t="llama3", lang="de").type(HINDI), "Other languages")
    tokens = load("llama3").encode(HINDI).count
    totals = {
        row["language"]: int(row["tokens"]) for row in Visit("languages", t="llama3", lang="hi").rows("CSV")
    }
    english = tokens * totals["eng_Latn"] / totals["hin_Deva"]
    assert (
        f"takes {tokens} tokens with Llama 3" in visit.said
        and f"about {english:.0f} in English" in visit.said
    )
    assert (
        "in English" not in visit.set("The text’s language", "en").said.partition("would take about")[2][:30]
    )
    assert "would take about" not in visit.press("Hide").said


def test_make_it_shorter_keeps_the_text():
    visit = Visit("compare", t="byt5").type('{\n    "a": 1\n}').press("Make it shorter")
    assert visit.session.address["view"] == ["shorten"] and visit.text() == '{\n    "a": 1\n}'
