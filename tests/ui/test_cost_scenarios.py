"""The Cost page as a product manager fills it in, without a browser."""

import io
import json

from python_calamine import CalamineWorkbook

from tests.support import MARKUP
from tests.ui.visit import Visit

EIGHT = {
    "English": "en",
    "Spanish": "es",
    "German": "de",
    "Japanese": "ja",
    "Hindi": "hi",
    "Tamil": "ta",
    "Thai": "th",
    "Amharic": "am",
}


def test_from_the_home_page_to_exports_of_eight_languages_and_three_models():
    visit = Visit("compare", t="chars", lang=list(EIGHT.values())[:6]).go("cost")
    assert "is cheapest for these 6 languages" in visit.said
    assert "these 8 languages" in visit.set("Languages", list(EIGHT.values())).said
    assert "lang=th&lang=am" in visit.data("address-bar")["query"]

    rows = visit.rows("CSV")
    assert [row["name"] for row in rows] == [*EIGHT, "All languages"] * 3
    cheapest = min(float(row["cost_usd"]) for row in rows if row["language"] == "total")
    assert f"${cheapest:,.0f} a month" in visit.said
    book = CalamineWorkbook.from_filelike(io.BytesIO(visit.download("Excel")))
    assert len(book.get_sheet_by_name("Cost").to_python()) == 1 + len(rows)
    assert "Cost only; quality not measured." in book.get_sheet_by_name("Assumptions").to_python()[-1][0]


def test_a_model_of_ones_own_is_priced_by_hand_and_a_link_restores_it():
    visit = Visit("cost", model=MARKUP, lang="en", system_size=0, prompt_size=1000, reply_size=0)
    assert f"{MARKUP} is not ranked (no input price)" in visit.said
    assert f"{MARKUP} costs an estimated $2,000 to" in visit.enter("prices", MARKUP, "input", 2).said
    assert "an estimated $6.00 to" in visit.set("Requests a month", 3000).said
    assert "$9.00 a month" in visit.enter(f"reported-{MARKUP}", "en", "input", 1500).said
    link = visit.link()
    assert link["priced"][0].startswith("20")
    assert Visit("cost", **link).download("CSV") == visit.download("CSV")
    assert "no input price" in visit.enter("prices", MARKUP, "input", None).said


def test_a_chat_is_edited_and_explained():
    hello = [{"role": "user", "content": "Hello"}]
    visit = Visit("cost", cost_tab="chat", t="llama3")
    visit.type(json.dumps([*hello, {"role": MARKUP[:20], "content": ""}]), "messages")
    assert f"Message 2 has the unknown role '{MARKUP[:20]}'" in visit.said
    assert visit.type(json.dumps({"messages": hello, "tools": [{}]}), "messages").panes("chat") == {
        "llama3": 11
    }
    assert "without the start token" in visit.set("My API reported", 10).said
    assert visit.type("Hello there", "message-0-content").panes("chat") == {"llama3": 12}
    assert "Not counted in this request: tool definitions." in visit.said
    visit.press("Add a message").set("Message 2: role", "system").press("✕")
    assert json.loads(visit.text("messages")) == {
        "messages": [{"role": "system", "content": ""}],
        "tools": [{}],
    }
