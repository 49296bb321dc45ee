import io
import json
import re
import struct

from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from scripts.harness import settle
from tests.browser.actions import answer, csv_rows, downloaded
from tests.support import MARKUP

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


def pick(page, language, tag):
    page.get_by_role("combobox", name="Languages").fill(f"{language} · ")
    page.get_by_role("option", name=f"{language} · ").first.click()
    expect(page).to_have_url(re.compile(f"lang={tag}"))


def enter(page, label, value, role="spinbutton"):
    page.get_by_role(role, name=label).fill(str(value))
    page.keyboard.press("Enter")


def test_from_the_home_page_to_a_slide_of_eight_languages_and_three_models(visit):
    page = visit(lang=list(EIGHT.values())[:6])
    page.get_by_role("link", name="Cost").click()
    expect(answer(page)).to_contain_text("is cheapest for these 6 languages")
    for language, tag in list(EIGHT.items())[6:]:
        pick(page, language, tag)
    page.keyboard.press("Escape")
    expect(answer(page)).to_contain_text("these 8 languages")
    assert struct.unpack(">II", downloaded(page, "Slide (PNG)")[16:24]) == (1920, 1080)

    rows = csv_rows(downloaded(page, "CSV"))
    assert [row["name"] for row in rows] == [*EIGHT, "All languages"] * 3
    cheapest = min(float(row["cost_usd"]) for row in rows if row["language"] == "total")
    expect(answer(page)).to_contain_text(f"${cheapest:,.0f} a month")
    book = CalamineWorkbook.from_filelike(io.BytesIO(downloaded(page, "Excel")))
    assert len(book.get_sheet_by_name("Cost").to_python()) == 1 + len(rows)
    assert "Cost only; quality not measured." in book.get_sheet_by_name("Assumptions").to_python()[-1][0]

    page.get_by_text("Paste typical English texts").click()
    page.get_by_role("textbox", name="Output", exact=True).fill("It comes tomorrow.")
    pasted = page.get_by_text("output a pasted text of 3 words")
    expect(pasted).to_be_attached()
    page.reload()
    expect(pasted).to_be_attached()


def test_a_model_of_ones_own_is_priced_by_hand_and_a_link_restores_it(visit):
    page = visit("/cost", model=MARKUP, lang="en", system_size=0, prompt_size=1000, reply_size=0)
    expect(page.locator(".tv-warning")).to_contain_text(f"{MARKUP} is not ranked (no input price)")
    enter(page, "Input, $", 2, role="textbox")
    expect(answer(page)).to_contain_text(f"{MARKUP} costs an estimated $2,000 to")
    enter(page, "Requests a month", 3000)
    expect(answer(page)).to_contain_text("an estimated $6.00 to")
    page.get_by_text("Use counts that your provider reported").click()
    enter(page, "Input tokens, English", "1,500", role="textbox")
    expect(answer(page)).to_contain_text("$9.00 a month")
    settle(page)

    page.get_by_role("button", name="Share").click()
    link = page.get_by_role("textbox", name="Link to this view")
    expect(link).to_have_value(re.compile("priced=20"))
    restored = visit("/cost?" + link.input_value().partition("?")[2])
    expect(answer(restored)).to_have_text(answer(page).inner_text())


def test_a_chat_is_edited_explained_and_kept(visit):
    hello = [{"role": "user", "content": "Hello"}]
    page = visit("/cost", cost_tab="chat", t="llama3")
    pane = page.locator("[data-tokenizer=llama3]")
    page.get_by_role("tab", name="JSON").click()
    box = page.get_by_role("textbox", name="Messages as JSON")
    box.fill(json.dumps([*hello, {"role": MARKUP[:20], "content": ""}]))
    expect(page.get_by_role("alert")).to_contain_text(f"Message 2 has the unknown role '{MARKUP[:20]}'")
    box.fill(json.dumps({"messages": hello, "tools": [{}]}))
    expect(pane).to_have_attribute("data-count", "11")
    enter(page, "My API reported", 10)
    expect(page.get_by_text("without the start token")).to_be_visible()

    page.get_by_role("tab", name="Messages").click()
    page.get_by_role("textbox", name="Message 1: content").fill("Hello there")
    page.keyboard.press("Control+Enter")
    expect(pane).to_have_attribute("data-count", "12")
    expect(page.get_by_text("Not counted in this request: tool definitions.")).to_be_visible()
    page.reload()
    expect(pane).to_have_attribute("data-count", "12")
